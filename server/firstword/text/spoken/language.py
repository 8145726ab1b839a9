"""What each language offers to the code that all of them share."""

import datetime
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from firstword.text.spoken.rules import Reading
from firstword.text.spoken.source import Source

CODE_RATE = 0.9  # At which letters are spelt, so that they survive a telephone line.


@dataclass(frozen=True, slots=True)
class Language:
    read: Callable[[Source, int, int], Iterator[Reading]]
    cardinal: Callable[[str], str]  # Of digits, perhaps with the language's marks among them.
    ordinal: Callable[[int], str]
    spell: Callable[[str], str]  # Letters and digits, one by one.
    # Of symbols, and of the roles that a symbol can have. It may lack any of them.
    names: Mapping[str, str]
    date_order: str  # Such as "dmy".
    write_date: Callable[[datetime.date, str], str]  # With only those of its fields that are named.
    comma: str = ", "
