"""A cursor over streaming text that stops wherever the next characters could change its mind."""

from collections.abc import Callable

import regex

from firstword.text.markup import syntax
from firstword.text.markup.transcript import Transcript

LOOK_BEHIND = 80  # The longest closer of a silent stretch, and the most that a pattern looks back.
_LONE_RETURN = regex.compile(r"\r(?!\n)")


class UndecidedError(Exception):
    """The text stops in the middle of something that may match."""


class Scanner:
    """Runs one step after another. A step that has to wait is run again, so it peeks first."""

    def __init__(self, out: Transcript, usual_step: Callable[[], None]) -> None:
        self.out = out
        self.text = ""
        self.base = 0  # The raw offset of `text[0]`.
        self.at = 0
        self.final = False  # Whether to decide without the text that is to come.
        self.step: Callable[[], None] | None = None  # Takes the place of the usual one.
        self.open: set[str] = set()  # This line's unclosed marks.
        self._usual_step = usual_step
        self._held_return = ""

    @property
    def position(self) -> int:
        """The raw offset up to which the text is understood."""
        return self.base + self.at

    @property
    def behind(self) -> str:
        return self.text[self.at - 1] if self.at else " "

    @property
    def in_whole(self) -> bool:
        """Whether a tag has said how to read this text."""
        return self.out.annotations.in_whole

    def feed(self, text: str, *, final: bool = False) -> None:
        """Reads on. With `final`, nothing is left undecided, though more may be fed later."""
        done = max(0, self.at - LOOK_BEHIND)
        self.base += done
        self.at -= done
        self.text = self.text[done:] + self._mend_line_ends(text, final=final)
        self._read_to(len(self.text), final=final)

    def read_content(self, end: int) -> None:
        """Reads up to `end` as if the text stopped there, so that nothing in it can run past."""
        final = self.final
        self._read_to(end, final=True)
        self.final, self.step = final, None

    def peek(
        self, pattern: regex.Pattern[str], at: int | None = None, *, reach: int | None = None
    ) -> regex.Match[str] | None:
        """Matches at the cursor. A pattern with no bound of its own sees `reach` characters."""
        start = self.at if at is None else at
        end = None if reach is None else start + reach
        settled = self.final or (end is not None and end <= len(self.text))
        match = pattern.match(self.text, start, end, partial=not settled)
        if match and match.partial:
            raise UndecidedError
        return match

    def skip(self, pattern: regex.Pattern[str]) -> regex.Match[str] | None:
        if match := self.peek(pattern):
            self.at = match.end()
        return match

    def keep(self, length: int = 1) -> None:
        self.out.write(self.text[self.at : self.at + length], self.position)
        self.at += length

    def replace(self, end: int, text: str) -> None:
        self.out.substitute(syntax.UNREADABLE.sub(" ", text), self.position, self.base + end)
        self.at = end

    def drop(self, end: int) -> None:
        """Passes over something silent that parts the words on either side."""
        self.out.separate()
        self.at = end

    def toggle(self, mark: str, length: int = 1) -> None:
        if mark in self.open:
            self.out.note_closer(self.position + length)
        else:
            self.out.note_opener(self.position)
        self.open ^= {mark}
        self.at += length

    def end_line(self) -> None:
        if self.in_whole:
            self.out.space(self.position)
        else:
            self.out.end_line(self.position)
            self.open.clear()

    def _read_to(self, end: int, *, final: bool) -> None:
        known = self.text
        # A line end that is only looked at settles every pattern.
        self.text, self.final = known[:end] + "\n" * final, final
        try:
            while self.at < end:
                (self.step or self._usual_step)()
        except UndecidedError:
            pass
        self.text, self.at = known, min(self.at, end)

    def _mend_line_ends(self, text: str, *, final: bool) -> str:
        """Makes a line feed of each carriage return that stands alone."""
        text, self._held_return = self._held_return + text, ""
        if "\r" not in text:
            return text
        if text[-1] == "\r" and not final:
            text, self._held_return = text[:-1], "\r"
        return _LONE_RETURN.sub("\n", text)
