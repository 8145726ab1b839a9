"""Reads markup without waiting for closing marks, which may never come.

What is written to the transcript depends only on the text, never on how it was fed.
"""

import html
from collections.abc import Callable
from functools import lru_cache, partial

import regex

from firstword.text.markup import syntax
from firstword.text.markup.scanner import Scanner
from firstword.text.markup.transcript import Transcript

_SHORTEST_WRAPPED_LINE = 45
_ANGLE, _CODE, _FORMULA, _LABEL, _ROW, _TAG = "<", "`", "$", "[", "|", "/"


@lru_cache(maxsize=64)
def _fence_end(fence: str) -> regex.Pattern[str]:
    """Models also close a block after its last line of code, or write straight on after it."""
    return regex.compile(
        rf"(?<=\n[ \t>]{{0,8}}){fence}++(?=[\s\p{{Lu}}{syntax.CJK}])"
        rf"|(?<=\S){fence}++(?= )|{fence}++(?=[ \r]{{0,3}}\n)"
    )


@lru_cache(maxsize=64)
def _element_end(name: str) -> regex.Pattern[str]:
    return regex.compile(rf"(?i)</{'think(?:ing)?' if name.startswith('think') else name} ?>")


class MarkupReader(Scanner):
    def __init__(self, transcript: Transcript, *, plain: bool) -> None:
        super().__init__()
        self._out = transcript
        self._plain = plain
        self._open: set[str] = set()  # This line's unclosed marks.

    @property
    def enclosed(self) -> bool:
        """Whether a closing mark is expected."""
        return bool(self._open)

    def finish(self) -> None:
        """Says that the text has ended."""

    def _read(self) -> None:
        text, at = self._text, self._at
        char = text[at]
        literal = self._plain or _CODE in self._open
        if char in "\n\u2028\u2029":
            self._line_break()
        elif blank := syntax.BLANK.match(text, at):
            self._out.space(self.position)
            self._at = blank.end()
        elif not (self._out.line_length or literal or char.isalpha()) and self._line_mark():
            pass
        elif char == ">" and _ANGLE in self._open:
            self._toggle(_ANGLE)
        elif char in "{}" and _FORMULA in self._open:
            self._at += 1
        elif char == "=" and self._behind() == "!" and text[at - 2 : at - 1].isalpha():
            self._replace(at + 1, "≠")  # The "!" may have ended a passage already.
        elif prose := syntax.PROSE.match(text, at):
            self._keep(prose.end() - at if self._open.isdisjoint((_ANGLE, _FORMULA)) else 1)
        elif char in syntax.SIGNS:
            self._replace(at + 1, syntax.SIGNS[char])
        elif char == syntax.KEYCAP:
            self._out.end_item_number(self.position)
            self._at += 1
        elif pictures := syntax.PICTURES.match(text, at):
            self._out.separate(unspaced_too=True)
            self._at = pictures.end()
        elif syntax.INVISIBLE.match(char):
            self._at += 1
        elif self._plain or (literal and char != "`"):
            self._literal()
        else:
            _INLINE[char](self)

    def _keep(self, length: int = 1) -> None:
        self._out.write(self._text[self._at : self._at + length], self.position)
        self._at += length

    def _replace(self, end: int, text: str) -> None:
        self._out.substitute(syntax.UNREADABLE.sub(" ", text), self.position, self._base + end)
        self._at = end

    def _toggle(self, mark: str, length: int = 1) -> None:
        if mark in self._open:
            self._out.note_closer(self.position + length)
        else:
            self._out.note_opener(self.position)
        self._open ^= {mark}
        self._at += length

    def _literal(self) -> None:
        if self._text[self._at] in "[]":  # Doubled, these would command the phonemiser.
            self._out.separate()
            self._at += 1
        else:
            self._keep()

    def _end_line(self) -> None:
        self._out.end_line(self.position)
        self._open.clear()

    def _line_break(self) -> None:
        in_row = _ROW in self._open and self._behind() != "\n"  # HTML has a cell on each line.
        long = self._out.line_length >= _SHORTEST_WRAPPED_LINE
        if in_row or (long and self._peek(syntax.WRAPPED_LINE)):
            self._out.space(self.position)
        else:
            self._end_line()
        self._at += 1

    def _line_mark(self) -> bool:
        if fence := self._skip(syntax.FENCE):
            self._step = partial(self._fence_line, fence[1])
        elif self._skip(syntax.LINK_DEFINITION):
            self._skip_until(syntax.LINE_END)
        elif item := self._peek(syntax.ITEM_NUMBER):
            self._keep(len(item[1]))
            self._out.end_item_number(self.position)
            self._at += 1
        else:
            return any(self._skip(mark) for mark in syntax.LINE_MARKS)
        return True

    def _fence_line(self, fence: str) -> None:
        """The rest of an opening fence's line, where a one-line block also ends."""
        if self._text[self._at] == "\n":
            self._skip_until(_fence_end(fence))
        elif self._text[self._at] != fence[0]:
            self._at += 1
        elif (run := self._skip(syntax.RUN)) and len(run[1]) >= len(fence):
            self._step = self._read

    def _emphasis(self) -> None:
        run = self._peek(syntax.RUN)
        assert run
        mark, before, after = run[1], self._behind(), run[2]
        closes = mark in self._open
        if mark[0] == "~":
            literal = mark == "~" or (before.isdigit() and after.isdigit())
        elif mark[0] == "_":
            inside = syntax.INSIDE_WORD.match(self._text, self._at, run.end() + 1)
            literal = bool(inside) or (self._out.in_address and not closes)
        else:
            product = syntax.PRODUCT.match(self._text, self._at, run.end() + 1)
            literal = bool(product) and self._out.line_length > 0 and (not closes or after in " \t")
        if literal:
            self._keep(len(mark))
        elif closes or not after.isspace():
            self._toggle(mark, len(mark))
        else:
            self._at += len(mark)

    def _backticks(self) -> None:
        if _CODE not in self._open and (fence := self._peek(syntax.FENCE_AFTER_TEXT)):
            self._end_line()
            self._at = fence.end()
            self._skip_until(_fence_end(fence[1]))
        elif run := self._peek(syntax.RUN):
            self._toggle(_CODE, len(run[1]))

    def _bang(self) -> None:
        if not self._skip(syntax.IMAGE):
            self._keep()

    def _open_bracket(self) -> None:
        if self._skip(syntax.CITATION):
            return
        if self._text[self._at] == "[":
            self._out.note_opener(self.position)
            self._open.add(_LABEL)
        self._literal()

    def _close_bracket(self) -> None:
        if self._skip(syntax.LINK_ADDRESS):
            self._step = partial(self._address, 1)
        elif not self._skip(syntax.LINK_TARGET):
            self._at += 1
        self._out.separate()
        self._open.discard(_LABEL)

    def _address(self, depth: int) -> None:
        """A link's address, which ends at a space if its bracket never closes."""
        char = self._text[self._at]
        if part := syntax.ADDRESS_PART.match(self._text, self._at):
            self._at = part.end()
        elif char in "()":
            self._at += 1
            depth += 1 if char == "(" else -1
            self._step = partial(self._address, depth) if depth else self._read
        else:
            self._skip(syntax.LINK_TITLE)
            self._step = self._read

    def _angle(self) -> None:
        if power := self._peek(syntax.SUPERSCRIPT):
            self._replace(power.end(), "^")
        elif tag := self._peek(syntax.TAG):
            self._tag(tag)
        elif self._skip(syntax.COMMENT):
            self._skip_until(syntax.COMMENT_END)
        elif self._skip(syntax.DECLARATION):
            self._out.separate()
        elif self._peek(syntax.ANGLED):
            self._read_inside_angles()
        elif not (self._final and self._skip(syntax.CUT_OFF_TAG)):
            self._keep()

    def _read_inside_angles(self) -> None:
        self._out.separate()
        self._open.discard(_ANGLE)
        self._toggle(_ANGLE)

    def _tag(self, tag: regex.Match[str]) -> None:
        name, opens = tag[1].lower(), tag[0][1] != "/" and tag[0][-2] != "/"
        # "Press <Enter>" and "the <script> tag" speak of the word in the brackets.
        blank = name not in syntax.ELEMENTS and syntax.IN_SENTENCE.match(self._text, self._at)
        if blank or self._peek(syntax.NAMED_TAG):
            self._read_inside_angles()
            return
        if name in syntax.BLOCK_ELEMENTS:
            if self._out.line_length:
                self._end_line()
            if name == "tr" and opens:
                self._open.add(_ROW)
        elif name in syntax.CELL_ELEMENTS:
            self._out.end_cell(self.position + 1)
        elif name in syntax.SILENT_ELEMENTS or name not in syntax.ELEMENTS:
            self._out.separate()
        elif opens != (_TAG in self._open):
            self._toggle(_TAG, len(tag[0]))
        self._at = tag.end()
        if opens and name in syntax.SILENT_ELEMENTS:
            self._skip_until(_element_end(name))

    def _entity(self) -> None:
        entity = self._peek(syntax.ENTITY)
        if entity and (text := html.unescape(entity[0])) != entity[0]:
            self._replace(entity.end(), text)
        else:
            self._keep()

    def _backslash(self) -> None:
        if escape := self._peek(syntax.ESCAPE):
            if escape[1] in "()[]" and (escape[1] in "([") != (_FORMULA in self._open):
                self._toggle(_FORMULA, 0)
            self._at += 1
            if escape[1] in "()[],;":
                self._out.separate()
                self._at += 1
            elif escape[1] != "\n":
                self._keep()
        elif fraction := self._peek(syntax.FRACTION):
            self._out.separate()
            self._replace(fraction.end(), f"{fraction[1]}/{fraction[2]}")
        elif (command := self._peek(syntax.COMMAND)) and command[1] in syntax.COMMANDS:
            self._replace(command.end(), syntax.COMMANDS[command[1]])
            self._open.add(_FORMULA)
        elif _FORMULA in self._open:
            self._out.separate()
            self._at += 1
        else:
            self._keep()

    def _dollar(self) -> None:
        run = self._peek(syntax.RUN)
        assert run
        closes = _FORMULA in self._open and not run[2].isdigit()
        if closes or run[1] == "$$" or self._peek(syntax.FORMULA):
            self._toggle(_FORMULA, len(run[1]))
        else:
            self._keep()

    def _pipe(self) -> None:
        self._out.end_cell(self.position)
        self._at += 1


_INLINE: dict[str, Callable[[MarkupReader], None]] = {
    **dict.fromkeys("*_~", MarkupReader._emphasis),
    **dict.fromkeys("[【", MarkupReader._open_bracket),
    "]": MarkupReader._close_bracket,
    "`": MarkupReader._backticks,
    "!": MarkupReader._bang,
    "<": MarkupReader._angle,
    "&": MarkupReader._entity,
    "\\": MarkupReader._backslash,
    "$": MarkupReader._dollar,
    "|": MarkupReader._pipe,
}
