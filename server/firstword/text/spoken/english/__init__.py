"""English. The region decides the order of a numeric date and the "and" after "hundred"."""

import datetime
import re
from collections.abc import Iterator

from firstword.text.spoken.addresses import address_rules
from firstword.text.spoken.answers import answer_rules
from firstword.text.spoken.english import (
    abbreviations,
    algebra,
    codes,
    dates,
    labels,
    money,
    operators,
    quantities,
    roman,
    symbols,
)
from firstword.text.spoken.english.numbers import (
    AMONG_DIGITS,
    COMMONWEALTH,
    cardinal,
    label,
    ordinal,
    spell,
    spell_code,
    year,
)
from firstword.text.spoken.language import Language
from firstword.text.spoken.rules import Reading, Rules, table
from firstword.text.spoken.source import Source

_MARKS = table(r".=dot; /=slash; \=backslash; @=at; -=dash; _=underscore; :=colon; +=plus; ~=tilde")
_NAMES = symbols.NAMES | {f"address{mark}": name for mark, name in _MARKS.items()}
_NAMES |= table(
    r"""+=plus; minus negative=minus; ×=times; ==equals; <=is less than; >=is greater than;
    ≤=is less than or equal to; ≥=is greater than or equal to; ≈=is approximately; ratio →=to;
    mixed=and; approaches=approaches; ⇒=, so; of=of; ^2=squared; ^3=cubed; ^=to the power of {};
    _=sub; !=factorial; '=prime; …=and so on; ||=the absolute value of {}; \frac={} over {};
    \frac,={}, all over {}; ∛=the cube root of {}; \sqrt=root {1} of {0}; \binom={} choose {};
    \sum=the sum of; \sum_=the sum over {} of; \sum_^=the sum from {} to {} of;
    \prod=the product of; \prod_^=the product from {} to {} of; \int=the integral of;
    \int_^=the integral from {} to {} of; \lim=the limit of; \lim_=the limit as {} of;
    \log_=log base {} of; \ln=natural log; \sin=sine; \cos=cosine; \tan=tangent; \vec=vector {};
    \bar={} bar; \hat={} hat; \dot={} dot; ∂=partial; ∠=angle; △=triangle; ∪=union; ∩=intersect;
    ⊂ ⊆=is a subset of; ∉=is not in; ∝=is proportional to; ⊥=is perpendicular to; ∀=for all;
    ∥=is parallel to; ∃=there exists; ∇=del; \mid=given; address#=hash; address*=star;
    address!=exclamation mark; address?=question mark; address$=dollar sign; ✓=yes; ✗=no;
    star=one star; stars={} stars; stars_of={} out of {} stars"""
)
_RULES = Rules(
    codes.FIRST_RULES,
    abbreviations.RULES,
    address_rules(_MARKS, label, spell),
    dates.RULES,
    codes.RULES,
    labels.RULES,
    roman.RULES,
    money.RULES,
    quantities.RULES,
    algebra.RULES,
    codes.LAST_RULES,
    operators.RULES,
    symbols.RULES,
    answer_rules(_NAMES, cardinal),
)
_TENS = r"(?:one|tw|thr|thi|fo|fi|six|sev|eigh|nin|ten|elev|second)[a-z-]*+"
_BEFORE_TENS = re.compile(
    rf"(hundred(?= {_TENS})|(?:thousand|illion)(?= {_TENS}(?! hundred| thousand| [mb]illion)))"
)


def read(source: Source, start: int, end: int) -> Iterator[Reading]:
    for reading in _RULES.read(source, start, end):
        if source.region in COMMONWEALTH:
            reading = reading._replace(spoken=_BEFORE_TENS.sub(r"\1 and", reading.spoken))
        yield reading


def load(language: str, region: str) -> Language:
    day_first = region in COMMONWEALTH

    def write_date(date: datetime.date, fields: str) -> str:
        month = dates.MONTHS[date.month - 1] if "m" in fields else ""
        day = str(date.day) if "d" in fields else ""
        said = f"{day} {month}" if day_first else f"{month} {day}"
        return f"{said.strip()}{',' * bool(day)} {year(str(date.year))}" if "y" in fields else said

    return Language(
        read,
        lambda written: cardinal(re.sub(r"\.(?=.*\.)", "", written)),
        ordinal,
        spell_code,
        _NAMES,
        "dmy" if day_first else "mdy",
        write_date,
        AMONG_DIGITS,
    )
