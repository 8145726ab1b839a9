"""Judges whether a mark ends a clause or a sentence, looking ahead as little as it can."""

import regex

from firstword.text.boundaries import dots, vocabulary
from firstword.text.boundaries.verdict import NoCut, Verdict
from firstword.text.markup.syntax import UNSPACED
from firstword.text.markup.transcript import ITEM, LINE
from firstword.text.segments import Ending

_STOPS = r"\p{Sentence_Terminal}…"
_PAUSES = ",;:，、；：､،؛—―"
MARK = regex.compile(
    rf"\n|(?P<marks>[{_STOPS}{_PAUSES}]+)"
    r"""(?P<closers>(?:[\p{Pe}”’»]|(?<![:：，,])["']|["'](?= )|“(?=[ \n]))*)"""
)
ADDRESS = regex.compile(r"://|^\W?www\b|@|\w\.\w{2,}/|^\W?(?:https?|ftp|mailto)$")

_ENDS_SENTENCE = regex.compile(rf"\n|[{_STOPS}][^{_PAUSES}]*\Z")
_TOKEN_BEFORE = regex.compile(rf"(?r)[^\s\x01\x02{UNSPACED}，。！？、；：]*")
_WORD_BEFORE = regex.compile(r"(?r)(?:[\p{L}\p{M}\d][\p{L}\p{M}\d.'’]*)?")
_NEXT = regex.compile(r""" ?["'“‘(¿¡]{0,3}+(?P<word>[\p{Ll}\p{Lu}]{0,20}+)(?P<then>[\s\S]?)""")
_PLAIN_WORD = regex.compile(r"\p{L}[\p{L}'’]+")
_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_LABEL = regex.compile(r"\W*+(?:\d{1,2}|[A-Ha-h]|[IVX]{2,4}|[一二三四五六七八九十]{1,3})")
_INLINE_ITEM = regex.compile(r"(?r)\D(?:[:：] ?1|[;；，] ?\d{1,2})")
_DATE_NAMES = vocabulary.MONTHS | vocabulary.DAYS
# A unit, a variable or a grade, and so no initial.
_LETTER_AS_WORD = regex.compile(
    r"(?r)(?:\d|° ?|\d (?=[a-zCF])|[+*=] ?)[A-Zgmlsxyn]| [xy]|\b(?:War|Chapter|Part) [IVX]"
    r"|\b(?i:vitamin|plan|option|type|grade|class|an?|letter|point) [A-Z]"
)
_BEFORE_ADDRESS = regex.compile(r"(?r)\b(?i:at|visit|e-?mail|via|open|edit|file) [\w-]+")
_DAY_OR_YEAR = regex.compile(r"\(?(?:\d\d?[-–])?\d{1,4}[a-z]{0,2}")
_NUMBER_BEFORE = regex.compile(r"(?r)\d[a-z%]{0,3} ?")
_FACTORIAL = regex.compile(r"(?r)(?:\d|(?<![\w'’])[knr])\)?")
_OPEN_QUOTE = regex.compile(r"(?<!\w)['‘](?!.*['’](?!\w))")
_OPEN_BRACKET = regex.compile(
    r"(?r)(?:(?<![:;]-?)[(（{《〈【])[^\p{Pe}\n]{0,40}|[「『][^\p{Pe}\n]{0,12}"
)
_PAIRS = dict(zip("(（“「『《【«{｢„", ")）”」』》】»}｣“", strict=True))
_QUOTING_PARTICLES = "とっのをがはにもでや"
_SUFFIXES = frozenset(("com", "org", "net", "io", "edu", "gov", "js", "py", "ai", "co"))


def token_before(text: str, at: int) -> str:
    found = _TOKEN_BEFORE.match(text, 0, at)
    return found[0] if found else ""


def ending_of(marks: str) -> Ending:
    return Ending.SENTENCE if _ENDS_SENTENCE.search(marks) else Ending.CLAUSE


def closes_at_once(text: str, mark: regex.Match[str]) -> bool:
    """Whether a mark is a safe cut whatever follows it."""
    at = mark.start()
    if text[at] not in ",!;，。！？、；｡､" or not text[at - 1].isalpha():
        return False
    token = token_before(text, at)
    if text[at].isascii() and token:
        word = _word_in(token)
        if not _PLAIN_WORD.fullmatch(word) or ADDRESS.search(token) or _binds_number(text, mark):
            return False
    before = text[:at]
    return not (
        any(before.count(left) > before.count(_PAIRS[left]) for left in _PAIRS.keys() & before)
        or before.count('"') % 2
        or _OPEN_QUOTE.search(before)
        or _is_label(text, mark)
    )


def judge(text: str, mark: regex.Match[str], language: str, *, hurry: bool) -> Verdict:
    """In a hurry, this waits only for what safety needs, not for what would pick a better cut."""
    at, end = mark.span()
    if mark[0] == LINE:
        if text[at - 2 : at] == ITEM + " ":
            return NoCut.NEVER
        return Ending.SENTENCE if hurry or end < len(text) else NoCut.WAIT
    if end == len(text):
        return NoCut.WAIT
    marks, token = mark["marks"], token_before(text, at)
    following = _NEXT.match(text, end)
    assert following
    first = (following["word"] or following["then"])[:1]  # Empty: it has not come yet.
    if first == LINE or _is_label(text, mark):
        return NoCut.NEVER  # The line's end is the cut; a label stays with its item.
    if _is_bracketed(text, mark):
        return NoCut.NEVER

    glued = text[end] != " "
    latin = not _UNSPACED.match(text[at - 1]) or marks == "."
    if glued and marks.isascii() and latin and not _UNSPACED.match(text[end]):
        return _judge_glued(marks, token, following)
    if marks[0] == "." and dots.leads(_word_in(token), language):
        return NoCut.NEVER
    if _binds_number(text, mark):
        if not first:
            return NoCut.WAIT
        if first.isdigit() or first in "+$€£¥#":
            return NoCut.NEVER
    if marks == "!" and _FACTORIAL.match(text, 0, at):
        if not first:
            return NoCut.WAIT
        if first in "=≈×÷*/+" or first.islower():
            return NoCut.NEVER
    if marks == ".":
        whole = _LETTER_AS_WORD.match(text, 0, at) or ADDRESS.search(token)
        if verdict := dots.judge("" if whole else _word_in(token), following, language):
            return verdict
        if dots.is_unit(text, at, language):
            if not first:
                return NoCut.WAIT
            if dots.AFTER_UNIT.match(first):
                return NoCut.NEVER
    ending = ending_of(marks)
    if ending is Ending.CLAUSE:
        return ending
    if not first:
        return ending if hurry else NoCut.WAIT
    if mark["closers"] and glued and first in _QUOTING_PARTICLES:
        return NoCut.NEVER
    if marks.endswith(("..", "…")):
        return ending if first.isupper() else Ending.CLAUSE
    if first.islower() and not text[:at].islower():
        # `"Why?" she asked`, or an abbreviation that is in no list.
        return NoCut.NEVER if mark[0] == "." else Ending.CLAUSE
    return ending


def judge_last(text: str, mark: regex.Match[str], language: str, *, stalled: bool) -> Verdict:
    """Whether to cut at a mark whose look-ahead has not come, now that audio is short."""
    at, end = mark.span()
    if mark[0] == LINE:
        return Ending.SENTENCE
    marks, token, spaced = mark["marks"], token_before(text, at), end < len(text)
    if text[end:].strip() or _binds_number(text, mark) or _is_label(text, mark):
        return NoCut.WAIT
    if marks == "." and dots.may_be_ordinal(_word_in(token), language):
        return NoCut.WAIT
    if _is_bracketed(text, mark) or (marks == "!" and _FACTORIAL.match(text, 0, at)):
        return NoCut.WAIT
    word = _word_in(token)
    if marks[0] == "." and (
        dots.is_abbreviation(word) or dots.leads(word, language) or dots.is_unit(text, at, language)
    ):
        return NoCut.WAIT
    if not spaced and not stalled and not closes_at_once(text, mark):
        return NoCut.WAIT
    if not spaced and marks.isascii() and not mark["closers"]:
        ordinary = not word or (word[-1].isalpha() and "." not in word)
        address = ADDRESS.search(token) or (marks == "." and _BEFORE_ADDRESS.match(text, 0, at))
        if not ordinary or address or text[at - 1] in " $€£":
            return NoCut.WAIT
    return ending_of(marks)


def leads_on(text: str, language: str) -> bool:
    """Whether the text stops in an address, or after an abbreviation that needs the next word."""
    token = token_before(text, len(text.rstrip(" ")))
    if text[-1] != " " and ADDRESS.search(token.rstrip(":/")):
        return True
    word = _word_in(token[:-1]) if token.endswith(".") else ""
    if (len(word) == 1 and word.islower()) or dots.may_be_ordinal(word, language):
        return True
    return word.lower() in vocabulary.UNFINISHED or dots.leads(word, language)


def _word_in(token: str) -> str:
    found = _WORD_BEFORE.match(token)
    return found[0] if found else ""


def _is_label(text: str, mark: regex.Match[str]) -> bool:
    """Whether the mark follows a list item's number or letter, other than at a line's start."""
    return mark[0] in (".", ".)", "．", "、") and bool(
        _LABEL.fullmatch(text, 0, mark.start()) or _INLINE_ITEM.match(text, 0, mark.start())
    )


def _is_bracketed(text: str, mark: regex.Match[str]) -> bool:
    """Whether the mark is inside a title, or inside an aside that is short so far."""
    opened = _OPEN_BRACKET.match(text, 0, mark.end())
    if not opened or opened[0][0] in "《〈【":
        return bool(opened)
    # Whole sentences in brackets are cut like any others.
    return ending_of(mark[0]) is Ending.CLAUSE or bool(text[: opened.start()].strip())


def _binds_number(text: str, mark: regex.Match[str]) -> bool:
    """Whether a number after the mark would be read by what is before it."""
    if mark[0] == ",":
        token = token_before(text, mark.start())
        return _word_in(token).lower() in _DATE_NAMES or bool(_DAY_OR_YEAR.fullmatch(token))
    if mark[0] in ("，", "．", "—", "―", "——"):
        return bool(_NUMBER_BEFORE.match(text, 0, mark.start()))
    return mark[0] in (":", "：")


def _judge_glued(marks: str, token: str, following: regex.Match[str]) -> Verdict:
    """A mark with no space after it only ends a sentence that is glued to the next."""
    word, then, before = following["word"], following["then"], _word_in(token)
    if marks.endswith("...") and token.isalpha() and word:
        return Ending.CLAUSE
    if not token or ending_of(marks) is Ending.CLAUSE or ADDRESS.search(token):
        return NoCut.NEVER
    if (word and not word.istitle()) or (marks == "." and dots.is_abbreviation(before)):
        return NoCut.NEVER
    if not then:
        return NoCut.WAIT
    if not word or (len(word) == 1 and word not in "AI") or then not in " ,'’!?:.\n":
        return NoCut.NEVER
    # "Console.Write" and "Amazon.Com" are names, but "Node.js.Then" ends one.
    doubtful = marks == "." and (then == "." or "." in before or word.lower() in _SUFFIXES)
    starts = len(word) > 1 and word.lower() in vocabulary.SENTENCE_STARTERS
    return NoCut.NEVER if doubtful and not starts else Ending.SENTENCE
