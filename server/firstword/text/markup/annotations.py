"""What tags ask for, by place in the transcript. Places count from its first character."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import regex

from firstword.text.segments import PLAIN_PROSODY, Direction, Mark, Notice, Prosody

# The punctuation after a closing tag stays with the words before it, whose intonation it sets.
_NOT_PUNCTUATION = regex.compile(r"[^\s\x01\x02\p{Terminal_Punctuation}…—\p{Pe}\p{Pf}]")


class Style(NamedTuple):
    """A `Direction` without its place."""

    prosody: Prosody = PLAIN_PROSODY
    say_as: str = ""
    format: str = ""
    alias: str = ""
    phonemes: str = ""

    @property
    def is_whole(self) -> bool:
        """Whether the text cannot be read in parts."""
        return bool(self.say_as or self.alias or self.phonemes)

    def direction(self, start: int, end: int) -> Direction:
        return Direction(start, end, *self)


class Speaker(NamedTuple):
    voice: str = ""
    language: str = ""


class Stop(NamedTuple):
    """A place where a passage has to end: a break, or else a change of speaker."""

    at: int
    speaker: Speaker  # Of the text after it.
    pause: float | None = None
    raw_end: int | None = None  # Of the break's tag.


_PLAIN = Style()


class Annotations:
    def __init__(self) -> None:
        self.style = _PLAIN  # Of the text to be written next.
        self.in_whole = False  # Its `is_whole`, which every write asks for.
        self.speaker = Speaker()  # Of the text up to the first stop.
        self.marks: deque[Mark] = deque()
        self.problems: deque[Notice] = deque()
        self._removed = self._written = 0  # The places kept here count what was removed too.
        self._styles: deque[tuple[int, Style]] = deque([(0, _PLAIN)])
        self._stops: deque[Stop] = deque()
        self._last_speaker = self._next_speaker = self.speaker

    @property
    def has_styles(self) -> bool:
        return len(self._styles) > 1 or self.style != _PLAIN

    @property
    def stop(self) -> Stop | None:
        """The first one."""
        if not self._stops:
            return None
        return self._stops[0]._replace(at=self._stops[0].at - self._removed)

    def set_style(self, style: Style) -> None:
        if style != self.style:
            self.style, self.in_whole = style, style.is_whole
            self._styles.append((self._written, style))

    def set_speaker(self, speaker: Speaker) -> None:
        self._next_speaker = speaker

    def add_break(self, seconds: float, raw_end: int) -> None:
        self._stops.append(Stop(self._written, self._last_speaker, seconds, raw_end))

    def add(self, text: str) -> None:
        """Follows the transcript as it grows."""
        if self._next_speaker != self._last_speaker and (first := _NOT_PUNCTUATION.search(text)):
            self._last_speaker = self._next_speaker
            self._stops.append(Stop(self._written + first.start(), self._last_speaker))
        self._written += len(text)

    def remove(self, length: int) -> None:
        self._removed += length
        while len(self._styles) > 1 and self._styles[1][0] <= self._removed:
            self._styles.popleft()

    def pass_stop(self) -> None:
        self.speaker = self._stops.popleft().speaker

    def styles(self, length: int) -> Iterator[tuple[int, int, Style]]:
        """The stretches within the first `length` characters that are not plain."""
        for (start, style), (end, _) in pairwise(chain(self._styles, [(self._written, _PLAIN)])):
            if start - self._removed >= length:
                return
            if style != _PLAIN:
                yield max(0, start - self._removed), min(length, end - self._removed), style

    def take_before(self, raw_end: int) -> tuple[tuple[Mark, ...], tuple[Notice, ...]]:
        marks, problems = [], []
        while self.marks and self.marks[0].text_offset < raw_end:
            marks.append(self.marks.popleft())
        while self.problems and self.problems[0].text_start < raw_end:
            problems.append(self.problems.popleft())
        return tuple(marks), tuple(problems)
