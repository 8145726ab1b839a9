"""Reads Markdown without waiting for closing marks, and hands other markup to its own reader.

What is written to the transcript depends only on the text, never on how it was fed.
"""

import html
from collections.abc import Callable
from functools import partial

from firstword.text.markup import elements, fences, maths, syntax
from firstword.text.markup.pictures import Pictures
from firstword.text.markup.scanner import Scanner
from firstword.text.markup.speech_tags import SpeechTags
from firstword.text.markup.transcript import Transcript

_SHORTEST_WRAPPED_LINE = 45
_UNDECIDED_SHOWN = 20
_CODE, _LABEL = "`", "["


class MarkupReader:
    def __init__(self, transcript: Transcript, *, plain: bool) -> None:
        self._scan = Scanner(transcript, self._read)
        self._out = transcript
        self._plain = plain
        self._speech = SpeechTags(self._scan)
        self._pictures = Pictures(self._scan)
        self._marked_line = self._in_row = False  # How this line began.

    @property
    def position(self) -> int:
        """The raw offset up to which the text is understood."""
        return self._scan.position

    @property
    def undecided(self) -> str:
        """The start of the text after `position`, unless that is being passed over."""
        scan = self._scan
        return "" if scan.step else scan.text[scan.at : scan.at + _UNDECIDED_SHOWN]

    @property
    def enclosed(self) -> bool:
        """Whether a closing mark is expected."""
        return bool(self._scan.open)

    def feed(self, text: str, *, final: bool = False) -> None:
        """Reads on. With `final`, nothing is left undecided, though more may be fed later."""
        self._scan.feed(text, final=final)

    def finish(self) -> None:
        """Reports the tags that are still open when the text has ended."""
        self._speech.finish()

    def _read(self) -> None:
        scan = self._scan
        text, at = scan.text, scan.at
        char = text[at]
        literal = self._plain or _CODE in scan.open
        if char in "\n\u2028\u2029":
            self._line_break()
        elif blank := syntax.BLANK.match(text, at):
            self._out.space(scan.position)
            scan.at = blank.end()
        elif not (self._out.line_length or literal or char.isalpha()) and self._line_mark():
            self._marked_line = True
        elif char == ">" and elements.ANGLE in scan.open:
            scan.toggle(elements.ANGLE)
        elif char == "=" and scan.behind == "!" and text[at - 2 : at - 1].isalpha():
            scan.replace(at + 1, "≠")  # The "!" may have ended a passage already.
        elif prose := syntax.PROSE.match(text, at):
            scan.keep(1 if elements.ANGLE in scan.open else prose.end() - at)
        elif char in syntax.SIGNS:
            scan.replace(at + 1, syntax.SIGNS[char])
        elif char == syntax.KEYCAP:
            self._out.end_item_number(scan.position)
            scan.at += 1
        elif syntax.PICTURE.match(char):
            self._pictures.read(in_row=self._in_row)
        elif syntax.INVISIBLE.match(char):
            if not scan.skip(syntax.TERMINAL_CODE):
                scan.at += 1
        elif self._plain or (literal and char != "`"):
            self._literal()
        else:
            _INLINE[char](self)

    def _literal(self) -> None:
        scan = self._scan
        if scan.text[scan.at] in "[]":  # Doubled, these would command the phonemiser.
            scan.drop(scan.at + 1)
        else:
            scan.keep()

    def _line_break(self) -> None:
        scan = self._scan
        in_row = elements.ROW in scan.open and scan.behind != "\n"  # HTML has a cell on each line.
        long = self._out.line_length >= _SHORTEST_WRAPPED_LINE
        in_xml = self._speech.in_document and not (self._marked_line or self._in_row)
        if (
            in_row
            or (long and scan.peek(syntax.WRAPPED_LINE))
            or (in_xml and scan.peek(syntax.UNMARKED_LINE))
        ):
            self._out.space(scan.position)
        else:
            scan.end_line()
            self._marked_line = self._in_row = False
        scan.at += 1

    def _line_mark(self) -> bool:
        scan = self._scan
        if scan.in_whole:
            return False
        if fences.at_line_start(scan):
            pass
        elif scan.skip(syntax.LINK_DEFINITION):
            scan.step = self._definition
        elif item := scan.peek(syntax.ITEM_NUMBER):
            scan.keep(len(item[1]))
            self._out.end_item_number(scan.position)
            scan.at = item.end()
        else:
            return any(scan.skip(mark) for mark in syntax.LINE_MARKS)
        return True

    def _emphasis(self) -> None:
        scan = self._scan
        run = scan.peek(syntax.RUN)
        assert run
        mark, after = run[1], run[2]
        closes = mark in scan.open
        if mark == "~~" and not closes and (struck := scan.peek(syntax.STRUCK)):
            scan.drop(struck.end())
        elif self._is_sign(mark, after, closes=closes):
            scan.keep(len(mark))
        elif closes or not after.isspace():
            scan.toggle(mark, len(mark))
        else:
            scan.at += len(mark)

    def _is_sign(self, mark: str, after: str, *, closes: bool) -> bool:
        """Whether what could be emphasis is part of a sum, a name or a number."""
        scan = self._scan
        view = scan.text, scan.at, scan.at + len(mark) + 1
        if mark[0] == "~":
            return mark == "~" or (scan.behind.isdigit() and after.isdigit())
        if mark[0] == "_":
            return bool(syntax.INSIDE_WORD.match(*view)) or (self._out.in_address and not closes)
        if self._out.line_length and syntax.PRODUCT.match(*view):
            return not closes or after in " \t"
        if closes or mark != "*" or not scan.peek(syntax.STAR):
            return False
        return after in " #" or not scan.peek(syntax.EMPHASISED)

    def _backticks(self) -> None:
        scan = self._scan
        if (_CODE in scan.open or not fences.after_text(scan)) and (run := scan.peek(syntax.RUN)):
            scan.toggle(_CODE, len(run[1]))

    def _bang(self) -> None:
        if not self._scan.skip(syntax.IMAGE):
            self._scan.keep()

    def _open_bracket(self) -> None:
        scan = self._scan
        if scan.skip(syntax.CITATION) or self._speech.read_pause():
            return
        if scan.peek(syntax.INTERVAL_START):
            scan.replace(scan.at + 1, "〈")  # A square bracket never reaches a phonemiser.
            return
        if scan.text[scan.at] == "[":
            self._out.note_opener(scan.position)
            scan.open.add(_LABEL)
        self._literal()

    def _close_bracket(self) -> None:
        scan = self._scan
        if scan.skip(syntax.LINK_ADDRESS):
            scan.step = partial(self._address, 1)
        elif not (scan.skip(syntax.LINK_TARGET) or scan.skip(syntax.CDATA_END)):
            if scan.peek(syntax.INTERVAL_END):
                scan.replace(scan.at + 1, "〉")
                return
            scan.at += 1
        self._out.separate()
        scan.open.discard(_LABEL)

    def _address(self, depth: int) -> None:
        """A link's address, which ends at a space if its bracket never closes."""
        scan = self._scan
        char = scan.text[scan.at]
        if part := syntax.ADDRESS_PART.match(scan.text, scan.at):
            scan.at = part.end()
        elif char in "()":
            scan.at += 1
            depth += 1 if char == "(" else -1
            scan.step = partial(self._address, depth) if depth else None
        else:
            scan.skip(syntax.LINK_TITLE)
            scan.step = None

    def _definition(self) -> None:
        """The address and title of a link that is given by reference."""
        scan = self._scan
        if scan.text[scan.at].isspace():
            scan.skip(syntax.DEFINITION_TITLE)
            scan.step = None
        else:
            scan.at += 1

    def _entity(self) -> None:
        entity = self._scan.peek(syntax.ENTITY)
        if entity and (text := html.unescape(entity[0])) != entity[0]:
            self._scan.replace(entity.end(), text)
        else:
            self._scan.keep()

    def _backslash(self) -> None:
        scan = self._scan
        escape = scan.peek(syntax.ESCAPE)
        if not escape:
            if not maths.command(scan):
                scan.keep()
        elif escape[1] in "([" and maths.delimited(scan, escape[1]):
            pass
        elif escape[1] in "()[],;":
            scan.drop(escape.end())
        else:
            scan.at += 1
            if escape[1] != "\n":
                scan.keep()

    def _pipe(self) -> None:
        scan = self._scan
        if not self._out.line_length:
            self._in_row = not (scan.in_whole or scan.peek(syntax.ABSOLUTE_VALUE))
        divides = self._in_row or (
            not syntax.OPEN_BRACKET.match(self._out.recent) and scan.peek(syntax.SPACED_BAR)
        )
        if divides and not scan.in_whole:
            self._out.end_cell(scan.position)
            scan.at += 1
        else:
            scan.keep()


_INLINE: dict[str, Callable[[MarkupReader], None]] = {
    **dict.fromkeys("*_~", MarkupReader._emphasis),
    **dict.fromkeys("[【", MarkupReader._open_bracket),
    "]": MarkupReader._close_bracket,
    "`": MarkupReader._backticks,
    "!": MarkupReader._bang,
    "<": lambda reader: elements.read_angle(reader._scan, reader._speech),
    "&": MarkupReader._entity,
    "\\": MarkupReader._backslash,
    "$": lambda reader: maths.dollar(reader._scan),
    "|": MarkupReader._pipe,
}
