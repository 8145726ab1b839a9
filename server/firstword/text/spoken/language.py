"""What each language offers to the code that all of them share."""

import datetime
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from firstword.text.spoken.rules import Reading
from firstword.text.spoken.source import Source

# Letters are spelt so as to survive a telephone line. After a mere comma, "G, E" runs together.
CODE_RATE, LETTER_PAUSE = 0.9, "..."
_Z_RATE = 0.6  # Any faster, its voicing is lost and it is heard as C.


def spelling_rate(character: str) -> float:
    return _Z_RATE if character in "Zz" else CODE_RATE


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
    among_digits: Mapping[str, str] = field(default_factory=dict)  # Letters that sound like one.
    comma: str = ", "
    letter_pause: str = LETTER_PAUSE
