"""Finds the stretches of a text that are in a script that its voice does not read."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from firstword.languages import LATIN_WORDS, ScriptRun, script_runs

CJK = frozenset(("Hani", "Hira", "Kana", "Bopo"))
_LOOKALIKES = str.maketrans(
    "аеорсухіјѕһԁԛԝАВЕКМНОРСТУХІЈЅοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "aeopcyxijshdqwABEKMHOPCTYXIJSoABEZHIKMNOPTYX"
)
_MIXED_WORD = regex.compile(r"(?<!\p{L})(?=\p{L}*\p{Latin})[\p{Latin}\p{Cyrillic}\p{Greek}]+")
_TOKEN = regex.compile(r"\S+")
_FACE_PART = r"[_\\^¯´`°￣︵‿◕•\p{Block=Box_Drawing}]"
_FACE = regex.compile(rf"{_FACE_PART}.*{_FACE_PART}|(\p{{L}})[_\p{{Han}}]\1(?!\p{{L}})")
_ASCII_WORD = regex.compile(r"[A-Za-z0-9]+")
_LETTER_OR_MARK = regex.compile(r"[\p{M}\p{Lm}]*")


class Stretch(NamedTuple):
    """Runs of one script, or of Chinese and Japanese ones, with no Latin letter between them."""

    start: int
    end: int
    runs: Sequence[ScriptRun]


def mend_lookalikes(text: str) -> str:
    """Reads a Latin word with a stray Cyrillic or Greek twin of a letter as it looks."""

    def mend(word: regex.Match[str]) -> str:
        mended = word[0].translate(_LOOKALIKES)
        return mended if LATIN_WORDS.fullmatch(mended) and _mostly_latin(word[0]) else word[0]

    return _MIXED_WORD.sub(mend, text)


def faces(text: str) -> list[tuple[int, int]]:
    """Drawings such as ¯\\_(ツ)_/¯, whose letters are no words."""
    words = [(run.start, run.end) for run in script_runs(text) if run.end - run.start > 1]
    text = blank(text, words + [word.span() for word in _ASCII_WORD.finditer(text)])
    return [
        token.span()
        for token in _TOKEN.finditer(text)
        if _FACE.search(token[0]) and any(run.script != "Hani" for run in script_runs(token[0]))
    ]


def blank(text: str, ranges: Iterable[tuple[int, int]]) -> str:
    for start, end in ranges:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def stretches(text: str) -> list[Stretch]:
    groups: list[list[ScriptRun]] = []
    for run in script_runs(text):
        last = groups[-1][-1] if groups else None
        alike = last and (last.script == run.script or {last.script, run.script} <= CJK)
        if last and alike and not LATIN_WORDS.search(text, last.end, run.start):
            groups[-1].append(run)
        else:
            groups.append([run])
    return [stretch_of(text, group) for group in groups]


def stretch_of(text: str, runs: Sequence[ScriptRun]) -> Stretch:
    """With the vowel signs and length marks that follow its last letter."""
    marks = _LETTER_OR_MARK.match(text, runs[-1].end)
    return Stretch(runs[0].start, marks.end() if marks else runs[-1].end, runs)


def count_words(text: str, runs: Iterable[ScriptRun]) -> float:
    """Roughly. Two Chinese or Japanese characters make a word."""
    return sum(
        (run.end - run.start) / 2
        if run.script in CJK
        else not unicodedata.category(text[max(run.start - 1, 0)]).startswith("M")
        for run in runs
    )


def _mostly_latin(word: str) -> bool:
    return 2 * sum(map(len, LATIN_WORDS.findall(word))) >= len(word)
