"""Stretches that are not read out: code, comments and a model's thinking.

Their text is held until the closing mark comes. If it never does, the prose in it is read.
"""

import enum

import regex

from firstword.text.markup.scanner import LOOK_BEHIND, Scanner, UndecidedError

_MOST_HELD = 4096
_LINE = regex.compile(r"[^\n]+")
_CODE_SIGN = regex.compile(r"[{}=<>\\]|;\s*\Z|\w\(|\w_\w|\":")
_PROSE_PER_SIGN = 12  # A line of prose has at least so many characters for each sign of code.
_LETTER = regex.compile(r"\p{L}")
_SENTENCE = regex.compile(
    r"(?![\s#/]|--)(?:\p{Lu}\p{Ll}*,?(?: \p{Ll}+){3}"
    r"""|.*?\p{L}[")*]{0,3}(?:[.!?](?:[\s")*]|\Z)|(?![.!?])\p{Sentence_Terminal}))"""
)


class Doubt(enum.Enum):
    """How likely the opening mark is to be a stray one, which decides what counts as prose."""

    NONE = enum.auto()  # Nothing does.
    SLIGHT = enum.auto()  # A sentence does, near the end of the text.
    SOME = enum.auto()  # A sentence does.
    MUCH = enum.auto()  # Anything but code does.


class Silence:
    """A step of the scanner that passes over everything from its cursor to the end of `closer`."""

    def __init__(self, scan: Scanner, closer: regex.Pattern[str], doubt: Doubt) -> None:
        self._scan = scan
        self._closer = closer
        self._doubt = doubt
        self._unsearched = scan.position

    def __call__(self) -> None:
        scan = self._scan
        limit = scan.at + _MOST_HELD
        start = max(0, self._unsearched - scan.base)
        found = self._closer.search(scan.text, start, limit + LOOK_BEHIND)
        if found and found.start() <= limit:
            scan.at, scan.step = max(scan.at, found.end()), None
            return
        end = min(limit, len(scan.text))
        self._unsearched = scan.base + max(start, end - LOOK_BEHIND)
        if self._doubt is Doubt.NONE:
            scan.at = end
        elif len(scan.text) - scan.final >= limit + LOOK_BEHIND:
            self._give_up_waiting(
                max(scan.text.rfind("\n", limit - _MOST_HELD // 2, limit), 0) or limit
            )
        elif scan.final:
            self._resume(self._prose(len(scan.text)), len(scan.text))
        else:
            raise UndecidedError

    def _give_up_waiting(self, end: int) -> None:
        """The mark may yet close, so only what is mostly prose is read."""
        prose = [] if self._doubt is Doubt.SLIGHT else self._prose(end)
        mostly = sum(len(line[0]) for line in prose) * 2 > end - self._scan.at
        self._resume(prose if mostly else [], end)

    def _resume(self, prose: list[regex.Match[str]], end: int) -> None:
        if prose:
            self._scan.at, self._scan.step = prose[0].start(), None
        else:
            self._scan.at = end

    def _prose(self, end: int) -> list[regex.Match[str]]:
        reads_as_prose = _LETTER.search if self._doubt is Doubt.MUCH else _SENTENCE.match
        return [
            line
            for line in _LINE.finditer(self._scan.text, self._scan.at, end)
            if reads_as_prose(line[0])
            and len(_CODE_SIGN.findall(line[0])) * _PROSE_PER_SIGN <= len(line[0])
        ]
