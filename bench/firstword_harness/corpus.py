"""Replies, and when each piece of one is sent."""

import itertools
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from firstword.errors import FirstwordError

REPLIES_FILE = Path(__file__).with_name("replies.txt")  # Written by a model.
TOKENS_PER_SECOND = 50

# As chat models' tokenisers cut: a common word with its space, and a mark on its own.
TOKEN = re.compile(
    r"""(?x) [\u3040-\u30ff\u3400-\u9fff]
    | ['’](?:s|t|d|m|re|ve|ll)\b
    | \ ?[^\W\d_\u3040-\u30ff\u3400-\u9fff]{1,10}
    | \d{1,3}
    | \ ?[^\w\s]+ | \s | .
    """
)
CLAUSE_MARK = re.compile(r"[,;:.!?…](?=\s|$)|[，、；：。！？]")


@dataclass(frozen=True)
class Script:
    deltas: Sequence[str]
    due_s: Sequence[float]  # When each is sent, counted from the first.

    @classmethod
    def paced(cls, text: str, tokens_per_second: float = TOKENS_PER_SECOND) -> "Script":
        tokens = TOKEN.findall(text)
        return cls(tokens, [index / tokens_per_second for index in range(len(tokens))])

    @classmethod
    def uneven(cls, text: str, tokens_per_second: float = TOKENS_PER_SECOND) -> "Script":
        """The same pace on average. One gap in ten is twice the mean or more, and one a quarter."""
        tokens, chance = TOKEN.findall(text), random.Random(text)
        gaps = (chance.gammavariate(2, 1 / 2 / tokens_per_second) for _ in tokens[1:])
        return cls(tokens, list(itertools.accumulate(gaps, initial=0.0)))

    @classmethod
    def whole(cls, text: str) -> "Script":
        return cls([text], [0.0])

    @property
    def text(self) -> str:
        return "".join(self.deltas)

    def delta_reaching(self, offset: int) -> int:
        """The index of the delta that completes the first `offset` characters."""
        ends = itertools.accumulate(map(len, self.deltas))
        return next(index for index, end in enumerate(ends) if end >= offset)

    def first_clause_delta(self) -> int:
        """The delta with the first clause's closing mark, whatever a server makes of it."""
        mark = CLAUSE_MARK.search(self.text)
        return self.delta_reaching(mark.end() if mark else len(self.text))


PACES = {"paced": Script.paced, "whole": Script.whole}


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise FirstwordError(f"cannot read {path} ({error}): give a UTF-8 text file") from error


def read_replies(path: Path = REPLIES_FILE) -> list[str]:
    if replies := [line.strip() for line in read_lines(path) if line.strip()]:
        return replies
    raise FirstwordError(f"{path} has no text: write one reply on each line")
