"""Judges whether the words on each side of a gap read the same without the other."""

from collections.abc import Iterator

import regex

from firstword.text.boundaries import marks, vocabulary
from firstword.text.boundaries.verdict import NoCut, Verdict
from firstword.text.markup.syntax import UNSPACED
from firstword.text.markup.transcript import CELL, WHOLE
from firstword.text.segments import Ending

# Without a dictionary, these are the only places known to lie between Chinese or Japanese words.
_CJK_GAP = (
    r"(?<=\p{Han})(?=但是|而且|所以|因为|如果|或者|于是|然后|并且|以及|虽然|我们|你们|他们|可以|已经)"
    r"|(?<=之后|以后|的时候|[^目]的(?![确士时话])|[^不]了(?![解不得]))(?=\p{Han})"
    r"|(?<=[はがをにでとへもて]|から|まで)(?=[\p{Han}\p{Katakana}])"
)
GAP = regex.compile(rf" |{_CJK_GAP}")
LONGEST_CJK_WORD = 2

_SPAN = 60  # How far a judgement looks to either side.
_CJK_SPAN = 6
_NUMERIC = regex.compile(rf"[\p{{N}}\p{{S}}%#&@/*{WHOLE}]")
# Numerals, variables and dashes are read by their neighbours.
_BOUND = regex.compile(r"(?:[IVXLC]{2,}|[A-HJ-Zb-z]|[-–])\p{P}*")
_PLAIN = regex.compile(r"[\p{Lu}\p{Ll}]\p{Ll}|[\p{Lo}\p{M}]{2}")
_PUNCTUATION = ".,:;()\"'"
_FOREIGN = regex.compile(rf"[\p{{N}}\p{{S}}%A-Za-z{WHOLE}]")
_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_CHARACTER = regex.compile(r"\X")
_SPACES = regex.compile(r"(?r) ")
_UNFINISHED = regex.compile(
    rf"(?r)\d[^\w\s%!?。！？]?|\p{{Sc}}\.?|(?![{UNSPACED}])[\p{{L}}\p{{M}}]['’-]?"
)
_CLOSED = regex.compile(rf"(?r)(?:[\p{{Sentence_Terminal}}…，、；：\n]\p{{P}}*|{WHOLE}) ?")
_LONGEST_REACH = max(vocabulary.NUMBER_CUES.values())


def judge(text: str, at: int) -> Verdict:
    if text[at] != " " or _UNSPACED.match(text, at - 1):
        if _FOREIGN.search(text, max(0, at - _CJK_SPAN), at + _CJK_SPAN):
            return NoCut.NEVER
        return Ending.WORD if at + _CJK_SPAN <= len(text) else NoCut.WAIT
    behind = text[max(0, at - _SPAN) : at].split()[::-1][:_LONGEST_REACH]
    bare = [word.strip(_PUNCTUATION).lower() for word in behind]
    if not behind or _holds_on(behind, bare[0]):
        return NoCut.NEVER

    # So many words ahead must be seen to hold no number.
    reach = max(1, *(vocabulary.NUMBER_CUES.get(word, 0) - n for n, word in enumerate(bare)))
    ahead = text[at + 1 : at + 1 + _SPAN].split(" ")
    if any(_NUMERIC.search(word) for word in ahead[:reach]):
        return NoCut.NEVER
    if behind[0][0].isupper() and behind[0][-1].isalpha() and ahead[0][:1].isupper():
        return NoCut.NEVER  # A name, or "Henry VIII".
    if len(ahead) > reach or at + _SPAN < len(text):
        return NoCut.NEVER if _BOUND.fullmatch(ahead[0]) else Ending.WORD
    return Ending.WORD if len(ahead) == reach and _PLAIN.match(ahead[-1]) else NoCut.WAIT


def is_finished(text: str, language: str) -> bool:
    """Whether text that has stopped coming would read the same if it went on."""
    if marks.leads_on(text, language) or _UNFINISHED.match(text):
        return False
    if _CLOSED.match(text):
        return True
    if _UNSPACED.match(text.rstrip()[-1]):
        return not _FOREIGN.search(text, max(0, len(text) - _CJK_SPAN))
    return _ends_freely(text, len(text))


def free_gaps(text: str, start: int, settled: int) -> Iterator[int]:
    """The gaps, last first, that leave the words before them as they are, whatever follows."""
    for gap in _SPACES.finditer(text, max(start, settled)):
        # A number sounds best with the word that leads into it, unless that is already being said.
        numeric = _NUMERIC.search(text[gap.end() :].partition(" ")[0])
        if _ends_freely(text, gap.start()) and (gap.start() == settled or not numeric):
            yield gap.start()


def _ends_freely(text: str, at: int) -> bool:
    behind = text[max(0, at - _SPAN) : at].split()[::-1]
    return bool(behind) and not _holds_on(behind, "")


def _holds_on(behind: list[str], last: str) -> bool:
    """Whether the words before a gap, nearest first, need the one after it."""
    if _NUMERIC.search(behind[0]) or behind[0].endswith((".", "-", "–")):
        return True
    if behind[0].endswith((",", ";", CELL)):
        return False
    if last in vocabulary.DANGLING or _BOUND.fullmatch(behind[0]):
        return True
    # "2.7 billion dollars", "3 sq ft", "i.e. one bag".
    return any(_NUMERIC.search(word) or word.endswith(".") for word in behind[1:2])


def starts_phrase(text: str, gap: int, end: int) -> bool:
    """Whether a cut at this gap would sound natural, by the text before `end`."""
    word, space, _ = text[gap + 1 : end + 1].partition(" ")
    return text[gap] != " " or (bool(space) and word in vocabulary.PHRASE_STARTERS)


def last_resort(text: str, start: int, end: int) -> int:
    """Where to cut, after `start` and by `end`, text that has no safe gap."""
    for gap in (", ", " "):
        if (at := text.rfind(gap, start + 1, end + 1)) > 0:
            return at + len(gap) - 1
    starts = [found.start() for found in _CHARACTER.finditer(text, 0, end + 1)][1:]
    clear = [
        at
        for at in starts
        if at > max(start, end // 2) and not _FOREIGN.search(text, at - 1, at + 1)
    ]
    return (clear or starts or [end])[-1]
