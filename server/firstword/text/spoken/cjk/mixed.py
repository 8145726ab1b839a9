"""Mandarin or Japanese as a whole, with the English that both may have inside them."""

import datetime
import functools
import re
from collections.abc import Iterator

from firstword.text.spoken import english
from firstword.text.spoken.cjk.habits import Habits
from firstword.text.spoken.cjk.numbers import dates_and_codes, quantities
from firstword.text.spoken.cjk.symbols import symbols
from firstword.text.spoken.language import Language
from firstword.text.spoken.rules import CONTEXT, Reading, Rules
from firstword.text.spoken.source import Source
from firstword.text.spoken.units import unit_names

_LATIN_RUN = re.compile(r"[A-Za-z][ -~]*")
_LOWER_CASE_WORD = re.compile(
    r"(?<![^ ])(?:[a-z]{2,}|I|It|The|[A-Z][a-z]*'[a-z]+)(?=[,.!?]?(?: |$))"
)
_UNIT_SYMBOLS = unit_names("en").keys() - {"in"} | {"vs"}


def _read_mixed(rules: Rules, source: Source, start: int, end: int) -> Iterator[Reading]:
    """A number inside an English phrase is English. One beside a mere name ("Python 3") is not."""
    text = source.text
    source.doubt(start)  # Any later word may turn a run of letters into such a phrase.
    for run in _LATIN_RUN.finditer(text, max(0, start - CONTEXT), end):
        phrase = run[0]
        common = [word for word in _LOWER_CASE_WORD.findall(phrase) if word not in _UNIT_SYMBOLS]
        if len(common) < 2 and not (common and len(re.findall("[A-Za-z]{2,}", phrase)) > 2):
            continue
        stop = run.end()
        if text[stop : stop + 1].isalpha():  # A last number counts what follows it: "a test 3次".
            stop = run.start() + len(phrase.rstrip("0123456789 ,%$-~"))
        yield from rules.read(source, start, run.start())
        yield from english.read(Source(text), max(start, run.start()), stop)
        start = max(start, stop)
    yield from rules.read(source, start, end)


def language_of(habits: Habits, first: Rules, last: Rules, ordinal: str) -> Language:
    """The language's own rules come before and after those for quantities."""
    rules = Rules(dates_and_codes(habits), first, quantities(habits), last, symbols(habits))

    def spell(characters: str) -> str:
        if characters.isdigit():
            return habits.digits(characters)
        return " ".join(habits.digits(c) if c.isdigit() else c.upper() for c in characters)

    def write_date(date: datetime.date, fields: str) -> str:
        parts = {"y": f"{date.year}年", "m": f"{date.month}月", "d": f"{date.day}日"}
        return "".join(part for field, part in parts.items() if field in fields)

    return Language(
        functools.partial(_read_mixed, rules),
        lambda written: habits.cardinal(re.sub(r"\.(?=.*\.)", "", written)),
        lambda value: ordinal.format(habits.cardinal(str(value)).replace("两", "二")),
        spell,
        habits.names,
        "ymd",
        write_date,
        comma="，",
        letter_pause="，",
    )
