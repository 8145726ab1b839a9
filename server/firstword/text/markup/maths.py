"""Finds LaTeX, and hands it on whole as it was written. What does not close is read as prose."""

import regex

from firstword.text.markup import syntax
from firstword.text.markup.scanner import Scanner

_LONGEST = 1000
_LONGEST_ARGUMENT = 300
_MOST_ARGUMENTS = 4
_TEXT = r"\\(?:text[a-z]{0,2}|mathrm|mbox|operatorname) ?\{[^{}\n]*+\}"
_PROSE = (
    rf"\p{{L}}{{2,}}+,? \p{{L}}{{2,}}+,? \p{{L}}{{3}}|[.!?] \p{{Lu}}\p{{Ll}}"
    rf"|[。！？]|{syntax.BLANK_LINE}"
)


def _between(opener: str, closer: str, *, never: str = "") -> regex.Pattern[str]:
    piece = rf"{_TEXT}|\\[A-Za-z]++|\\[\s\S]|(?!{_PROSE})(?:\p{{L}}++|[^\\{never}])"
    return regex.compile(rf"{opener}((?:(?!{opener}|{closer})(?:{piece}))++){closer}")


_DELIMITED = {
    "(": _between(r"\\\(", r"\\\)"),
    "[": _between(r"\\\[", r"\\\]"),
    "$$": _between(r"\$\$", r"\$\$"),
    "$": _between(r"\$", r"\$(?=[^A-Za-z\d]|th)", never=r"$\n"),
}
_ENVIRONMENT = regex.compile(r"\\begin\{([a-zA-Z]{1,20}+\*?)\}[\s\S]*?\\end\{\1\}")
_DOLLARS = regex.compile(r"\${1,2}+(?=[\s\S])")
# Most prices must not wait for a closing sign.
_STARTS_FORMULA = regex.compile(
    r"(?<!\d)\$(?:[\\\p{Latin}\p{Greek}(\[{|+-]| (?:\\[a-z]|[A-Za-z\d]{1,3}+ ?[=^_+(\\])"
    r"|[\d.,]{1,12}+(?:[a-z]{0,3}+(?:[$(!_]| ?[-+=<>*/^\\])))"
)
_WORDS = regex.compile(r"[\p{L}\s,.'’]*\p{L}{4}[\p{L}\s,.'’]*")
_CONTROL = regex.compile(r"[\s\p{C}]")

_SYMBOLS = (
    "times|cdot|div|pm|mp|approx|neq?|leq?|geq?|infty|circ|[lc]?dots|to|(?:[Rr]ight|[Ll]eft)arrow|"
    "implies|iff|equiv|propto|sum|prod|int|lim|log|ln|sin|cos|tan|sqrt|in|cup|cap|subset(?:eq)?|"
    "angle|partial|left|right|q?quad|alpha|beta|[Gg]amma|[Dd]elta|epsilon|[Tt]heta|[Ll]ambda|mu|"
    "[Pp]i|rho|[Ss]igma|tau|[Pp]hi|[Oo]mega"
)
# Outside a formula. Not so in the path "C:\temp\text".
_COMMAND = regex.compile(
    rf"(?<![A-Za-z:]{{2}})\\(?:(?:{_SYMBOLS})(?=[^A-Za-z])|[A-Za-z]{{2,16}}+(?=\{{))"
)
_ARGUMENT = regex.compile(r"[_^]?(\{(?:[^{}\n]++|(?1))*+\})|(?<=sqrt)\[\w{1,3}\]|[_^]\w")


def dollar(scan: Scanner) -> None:
    dollars = scan.peek(_DOLLARS)
    assert dollars
    if dollars[0] == "$$":
        if not delimited(scan, "$$"):
            scan.drop(dollars.end())
    elif not (scan.peek(_STARTS_FORMULA) and delimited(scan, "$")):
        scan.keep()


def delimited(scan: Scanner, kind: str) -> bool:
    formula = None if scan.in_whole else scan.peek(_DELIMITED[kind], reach=_LONGEST)
    if not formula or _WORDS.fullmatch(formula[1]):
        return False
    if kind == "$" and formula[1][-1].isspace() != formula[1][0].isspace():
        return False  # As in "$5 - $x".
    scan.out.note_opener(scan.position)
    _write(scan, *formula.span(1))
    scan.at = formula.end()
    scan.out.note_closer(scan.position)
    return True


def command(scan: Scanner) -> bool:
    found = None if scan.in_whole else scan.peek(_ENVIRONMENT, reach=_LONGEST)
    found = found or scan.peek(_COMMAND)
    if not found or scan.in_whole:
        return False
    for _ in range(_MOST_ARGUMENTS):
        if not (argument := scan.peek(_ARGUMENT, found.end(), reach=_LONGEST_ARGUMENT)):
            break
        found = argument
    _write(scan, scan.at, found.end())
    scan.at = found.end()
    return True


def _write(scan: Scanner, start: int, end: int) -> None:
    source = _CONTROL.sub(" ", scan.text[start:end])
    if not source.strip():
        return
    annotations = scan.out.annotations
    style = annotations.style
    annotations.set_style(style._replace(say_as="math"))
    scan.out.write(source.strip(), scan.base + end - len(source.lstrip()))
    annotations.set_style(style)
