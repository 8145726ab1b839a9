"""English. The region decides the order of a numeric date and the "and" after "hundred"."""

import re
from collections.abc import Iterator

from firstword.text.spoken.addresses import address_rules
from firstword.text.spoken.english import abbreviations, codes, dates, quantities, symbols
from firstword.text.spoken.english.numbers import COMMONWEALTH, label, spell
from firstword.text.spoken.rules import Reading, Rules, table
from firstword.text.spoken.source import Source

_MARKS = table(r".=dot; /=slash; \=backslash; @=at; -=dash; _=underscore; :=colon; +=plus")
_RULES = Rules(
    codes.FIRST_RULES,
    abbreviations.RULES,
    address_rules(_MARKS | {"~": "tilde"}, label, spell),
    dates.RULES,
    codes.RULES,
    quantities.RULES,
    codes.LAST_RULES,
    symbols.RULES,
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
