"""Judges whether a dot belongs to the word before it: an abbreviation, a unit or an ordinal."""

import regex

from firstword.text.boundaries import vocabulary
from firstword.text.boundaries.verdict import NoCut, Verdict
from firstword.text.markup.syntax import UNSPACED
from firstword.text.segments import Ending
from firstword.text.spoken.habits import abbreviations

_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_DOTTED = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}")
# What may be a unit with a dot of its own, as in "12 in. wide".
_UNIT = regex.compile(
    r"(?r)[\d\p{No}][ -]?(?:(?:sq|cu|fl)\.? )?(?:\p{Ll}{1,2}|[^\W\daeiouy]{3,4})"
    r"(?<!\d(?:st|nd|rd|th))"
)
_SHORT_WORD = regex.compile(r"(?r)[\d\p{No}] ?\p{L}{1,4}")
AFTER_UNIT = regex.compile(r"[\p{Ll}\p{Sc}\d]")
_LISTED_LANGUAGES = ("en", "zh", "ja")  # Those whose abbreviations are nearly all known.


def leads(word: str, language: str) -> bool:
    return word.lower() in vocabulary.LEADING or word.lower() in abbreviations(language)


def may_be_ordinal(word: str, language: str) -> bool:
    return language in vocabulary.ORDINAL_DOT_LANGUAGES and word.isdigit() and len(word) < 3


def is_unit(text: str, at: int, language: str) -> bool:
    return bool((_UNIT if language in _LISTED_LANGUAGES else _SHORT_WORD).match(text, 0, at))


def is_abbreviation(word: str) -> bool:
    initial = len(word) == 1 and (word.isupper() or word.islower())
    return initial or word.lower() in vocabulary.ABBREVIATIONS or bool(_DOTTED.fullmatch(word))


def judge(word: str, following: regex.Match[str], language: str) -> Verdict | None:
    """The verdict on a dot that may belong to its word. None if it is an ordinary full stop."""
    lower, after, then = word.lower(), following["word"], following["then"]
    first = (after or then)[:1]
    if not (may_be_ordinal(word, language) or is_abbreviation(word)):
        # The lists lack most other languages' abbreviations, which only lower case gives away.
        return None if first or language in _LISTED_LANGUAGES else NoCut.WAIT
    if not first:
        return NoCut.WAIT
    if not first.isupper():
        return Ending.SENTENCE if _UNSPACED.match(first) else NoCut.NEVER
    if not then:
        return NoCut.WAIT
    if lower in vocabulary.BEFORE_NUMBER:
        ends = not regex.fullmatch(r"[IVX]{2,}", after)
    elif lower in vocabulary.TRAILING:
        zone = (after.isupper() and len(after) > 1) or after.lower() in vocabulary.TIME_ZONES
        day = after.lower() in vocabulary.MONTHS or (after.endswith("day") and after != "Today")
        ends = not (zone or day)
    else:
        ends = after.lower() in vocabulary.SENTENCE_STARTERS and then != "."
    return Ending.SENTENCE if ends else NoCut.NEVER
