"""Text with its markup gone that is not yet in a passage, and where each character came from."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress
from typing import NamedTuple

import regex

from firstword.text.markup import syntax
from firstword.text.markup.annotations import Annotations
from firstword.text.segments import Direction

# Structure is written as control characters, which the text itself can never contain.
LINE = "\n"  # Two of them end a paragraph.
ITEM = "\x01"  # After a list item's number.
CELL = "\x02"  # Between the cells of a row.
WHOLE = "\x03"  # For each character of something that is read as a whole, such as a formula.

SPEAKABLE = regex.compile(rf"[\p{{L}}\p{{N}}{WHOLE}✓✗★☆]")
_RECENT = 200
_ADDRESS = regex.compile(r"(?r)(?:://|www\.)[!-~]*")
_MID_SENTENCE = regex.compile(r"""(?r)(?:[\p{L}\p{N},，、]|[\p{Ps}\p{Pi}]| ["']) ?""")
_LATE_MARKS = regex.compile(r"(?:[\s\x01\x02,;:!?…—，。！？、；：\p{Pe}”’»]|\.\.+|\.(?!\w))*")
_TO_TIDY = regex.compile(r" (?=[,.!?;]+(?:\s|\Z)|[，。！？\x01\x02\n])|\n+|[\x01\x02]")
_PUNCTUATED = regex.compile(r"""(?r)[\p{Terminal_Punctuation}…\x01][\p{Pe}\p{Pf}"' ]*""")
_SPACED_WORDS = regex.compile(rf"(?:{syntax.SPACED_WORD}|[.,;:!?]){syntax.SPACED_WORD}")
_LETTERS = regex.compile(rf"{_SPACED_WORDS.pattern}|\p{{L}}\p{{L}}")
_CJK = regex.compile(rf"[{syntax.CJK}]")


class Excerpt(NamedTuple):
    """The start of a transcript as text to read. The fields are those of `Passage`."""

    clean: str
    origins: tuple[int, ...]
    before: str
    directions: tuple[Direction, ...]
    settled: int


class Transcript:
    def __init__(self, *, item_mark: str = "") -> None:
        self.text = ""  # As the search for cuts sees it.
        self.line_length = 0  # Of the line being written.
        self.annotations = Annotations()
        self._unmasked = ""  # The same, with the characters that WHOLE stands for.
        self._removed = ""  # The end of what came before it.
        self._origins: list[int] = []  # Raw offsets.
        self._raw_end = 0  # Of the last character, with the closing marks after it.
        self._openers: list[int] = []  # Raw offsets of opening marks that were dropped.
        self._item_mark = item_mark
        self._recent = LINE * 2  # The end of all that was written, which outlives a cut.
        self._apart: regex.Pattern[str] | None = None  # Two characters that need a space between.
        self._cell_end: int | None = None  # Only written if another cell follows.

    @property
    def recent(self) -> str:
        """The end of all that was written."""
        return self._recent

    @property
    def in_address(self) -> bool:
        return bool(_ADDRESS.match(self._recent))

    @property
    def mid_sentence(self) -> bool:
        return not self.cell_is_empty and bool(_MID_SENTENCE.match(self._recent))

    @property
    def cell_is_empty(self) -> bool:
        return self._cell_end is not None

    def write(self, text: str, origin: int) -> None:
        """Adds text as it stands in the raw input."""
        self._join(text[0], origin)
        self._add(text, range(origin, origin + len(text)))

    def substitute(self, text: str, start: int, end: int) -> None:
        """Adds text that stands for the raw input from `start` to `end`."""
        for index, char in enumerate(text):
            # A word's span runs from its first character's origin to its last one's.
            ends_word = index == len(text) - 1 and self._recent[-1].isalnum()
            origin = end - 1 if ends_word else start + index
            if char == " ":
                self.space(origin)
            else:
                self.write(char, origin)
        self._raw_end = end

    def space(self, origin: int) -> None:
        if not self._recent[-1].isspace():
            self._add(" ", [origin])

    def end_line(self, origin: int) -> None:
        if not self._recent.endswith(LINE * 2):
            self._add(LINE, [origin])
        self._cell_end, self.line_length = None, 0

    def end_item_number(self, origin: int) -> None:
        self._add(ITEM + " ", [origin, origin])

    def end_cell(self, origin: int) -> None:
        self._cell_end = None if self._recent[-1] == LINE else origin
        self.line_length += 1

    def separate(self, *, unspaced_too: bool = False) -> None:
        """Keeps the words on either side of something silent from running together."""
        self._apart = _LETTERS if unspaced_too else self._apart or _SPACED_WORDS

    def note_opener(self, origin: int) -> None:
        if not self._openers or self._openers[-1] < self._raw_end:
            self._openers.append(origin)

    def note_closer(self, end: int) -> None:
        if not self._openers or self._openers[-1] < self._raw_end:
            self._raw_end = end

    def raw_offset(self, index: int) -> int:
        """Where to cut the raw text before `text[index]`, so that opening marks go with it."""
        offset = self._origins[index] if index < len(self._origins) else self._raw_end
        opener = bisect_left(self._openers, self._origins[index - 1] + 1)
        return min([offset, *self._openers[opener : opener + 1]])

    def excerpt(self, length: int, raw_start: int, settled: int | None = None) -> Excerpt:
        """The first characters, with their offsets from `raw_start`. `settled` if more may come."""
        text, unmasked = self.text[:length], self._unmasked[:length]
        late = _LATE_MARKS.match(text)
        assert late
        start = late.end()
        chars = [""] * start + list(unmasked[start:].rstrip(" " if settled is None else ""))
        for found in _TO_TIDY.finditer(text, start, len(chars)):
            first, end = found.span()
            chars[first:end] = [self._punctuation(text, first)] + [""] * (end - first - 1)
        clean = "".join(chars)
        return Excerpt(
            clean,
            tuple([origin - raw_start for origin in compress(self._origins, chars)]),
            (self._removed + unmasked[:start])[-_RECENT:].replace(ITEM, ",").replace(CELL, ","),
            tuple(self._directions(chars, clean)) if self.annotations.has_styles else (),
            len("".join(chars[: settled or 0]).rstrip()),
        )

    def remove(self, length: int) -> None:
        if length:
            del self._openers[: bisect_left(self._openers, self._origins[length - 1])]
        self._removed = (self._removed + self._unmasked[:length])[-_RECENT:]
        self.text, self._unmasked = self.text[length:], self._unmasked[length:]
        del self._origins[:length]
        self.annotations.remove(length)

    def restore_dot(self, origin: int) -> None:
        """Takes back the last character removed, a dot that has proved to be part of a name."""
        self._removed = self._removed[:-1]
        self.text, self._unmasked = "." + self.text, "." + self._unmasked
        self._origins.insert(0, origin)
        self.annotations.remove(-1)

    def _directions(self, chars: list[str], clean: str) -> Iterator[Direction]:
        offsets = list(accumulate(map(len, chars), initial=0))
        for first, last, style in self.annotations.styles(len(chars)):
            stretch = clean[offsets[first] : offsets[last]]
            if stretch.strip():
                start = offsets[last] - len(stretch.lstrip())
                yield style.direction(start, start + len(stretch.strip()))

    def _punctuation(self, text: str, at: int) -> str:
        """What a structural character is read as."""
        if text[at] == LINE and text[at:].strip():
            return " "
        if text[at] == " " or _PUNCTUATED.match(text, 0, at):
            return ""
        wide = _CJK.search(text, 0, at)
        if text[at] == LINE:
            return "。" if wide else "."
        return (text[at] == ITEM and self._item_mark) or ("，" if wide else ",")

    def _join(self, first: str, origin: int) -> None:
        if self._cell_end is not None:
            self._add(CELL + " ", [max([self._cell_end, *self._origins[-1:]])] * 2)
        elif self._apart and self._apart.match(self._recent[-1] + first):
            self._add(" ", self._origins[-1:] or [origin])
        self._apart = self._cell_end = None

    def _add(self, text: str, origins: Iterable[int]) -> None:
        seen = text
        if self.annotations.in_whole and text[0] not in (LINE, ITEM, CELL):
            seen = text if text == " " and not self.text.endswith(WHOLE) else WHOLE * len(text)
        self.annotations.add(seen)
        self.text += seen
        self._unmasked += text
        self.line_length += len(text)
        self._origins += origins
        self._raw_end = self._origins[-1] + 1
        self._recent = (self._recent + text)[-_RECENT:]
