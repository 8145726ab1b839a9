"""What Mandarin and Japanese each supply to the rules that they share."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from firstword.text.spoken.rules import Found

END = r"(?![\d%]|[.,:/]\d)"
DASH = r" ?(?:[-–~]|—(?!—)) ?"


@dataclass(frozen=True)
class Habits:
    code: str
    cardinal: Callable[[str], str]
    digits: Callable[[str], str]
    count: Callable[[str], str]  # A number before a unit.
    # The reading of an amount, or of a range of amounts, in a unit and perhaps per another.
    measure: Callable[[Found, str, str, str], str]
    names: dict[str, str]  # Of symbols, and of the roles that a symbol can have.
    code_cue: re.Pattern[str]  # Before a number that is read digit by digit.
    counter: re.Pattern[str]  # After a number that counts.
    score_cue: re.Pattern[str]  # Near a score or a ratio.

    def is_score(self, found: Found) -> bool:
        start, end = found.match.span()
        return bool(self.score_cue.search(found.match.string, max(0, start - 12), end + 8))

    def label(self, written: str) -> str:
        """A number that names something: short or round ones are said whole."""
        whole = re.fullmatch(r"\d\d?|[1-9]0{2,3}", written)
        return self.cardinal(written) if whole else self.digits(written)
