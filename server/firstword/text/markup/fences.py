"""Fenced code blocks, and the same marks where they fence nothing."""

from functools import lru_cache

import regex

from firstword.text.markup import syntax
from firstword.text.markup.scanner import Scanner
from firstword.text.markup.silence import Doubt, Silence

_LANGUAGE = r"([\w+#.-]{0,20}+)[ \r]{0,3}+(?=\n)"
_FENCE = regex.compile(r"(?:`{3,64}+|~{3,64}+)(?=[\s\S])")
_FENCE_AFTER_TEXT = regex.compile(rf"(`{{3,64}}+){_LANGUAGE}")
_ONLY_LANGUAGE = regex.compile(rf" ?+{_LANGUAGE}")
_OPTIONS = regex.compile(r" ?+(?:\{|[\w+#-]{1,20}+ (?:\{|\w{1,20}+=))")
_WORDS = regex.compile(rf" \p{{L}}{{1,20}}+,? \p{{L}}| ?[{syntax.CJK}]")
_ONE_LINE = regex.compile(r"[^`\n]{1,300}+`{3,64}+(?=[^`])")


@lru_cache(maxsize=64)
def _closer(fence: str) -> regex.Pattern[str]:
    """Models also close a block after its last line of code, or write straight on after it."""
    return regex.compile(
        rf"(?<=\n[ \t>]{{0,8}}){fence}++(?=[\s\p{{Lu}}{syntax.CJK}])"
        rf"|(?<=\S){fence}++(?= )|{fence}++(?=[ \r]{{0,3}}\n)"
    )


def at_line_start(scan: Scanner) -> bool:
    fence = scan.peek(_FENCE)
    if not fence:
        return False
    mark, end = fence[0], fence.end()
    if language := scan.peek(_ONLY_LANGUAGE, end):
        _open(scan, mark, language.end(), named=bool(language[1]))
    elif scan.peek(_OPTIONS, end):
        _open(scan, mark, end, named=True)
    elif mark[0] == "~" or scan.peek(_WORDS, end):
        scan.at = end  # An ornament, or a sentence about the mark.
    elif block := scan.peek(_ONE_LINE, end):
        scan.at = block.end()
    else:
        _open(scan, mark, end, named=False)
    return True


def after_text(scan: Scanner) -> bool:
    if fence := scan.peek(_FENCE_AFTER_TEXT):
        scan.end_line()
        _open(scan, fence[1], fence.end(), named=bool(fence[2]))
    return bool(fence)


def _open(scan: Scanner, mark: str, start: int, *, named: bool) -> None:
    doubt = Doubt.SLIGHT if named else Doubt.SOME if mark[0] == "`" else Doubt.MUCH
    scan.at = start
    scan.step = Silence(scan, _closer(mark), doubt)
