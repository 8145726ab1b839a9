"""Kokoro's phonemes for the languages that espeak-ng reads."""

import itertools
import re
from collections.abc import Sequence

from firstword.phonemes import espeak
from firstword.phonemes.misaki import MARKS, Sound
from firstword.phonemes.ownership import GAPS, find_owners
from firstword.phonemes.transcription import NO_WORD

VOICES = {"es": "es", "fr": "fr", "hi": "hi", "it": "it", "pt": "pt-br"}
AMERICAN, BRITISH = "en-us", "en-gb-x-rp"


class Rewrite:
    """Replaces strings in one pass, the longest first."""

    def __init__(self, table: dict[str, str]) -> None:
        self._table = table
        self._pattern = re.compile("|".join(map(re.escape, sorted(table, key=len, reverse=True))))

    def __call__(self, ipa: str) -> str:
        return self._pattern.sub(lambda found: self._table[found[0]], ipa)


# Kokoro writes diphthongs and affricates as one symbol each.
_JOINED = {"aɪ": "I", "aʊ": "W", "eɪ": "A", "ɔɪ": "Y", "oʊ": "O", "əʊ": "Q", "tʃ": "ʧ", "dʒ": "ʤ"}
_OTHER = _JOINED | {"c\u0327": "ç", "g": "ɡ"}
_ENGLISH = _JOINED | {"r": "ɹ", "x": "k", "c\u0327": "k", "ɬ": "l", "ɐ": "ə", "e": "A", "o": "ɔ"}
_ENGLISH |= {"ʲ": "", "\u0303": "", "n\u0329": "ᵊn", "l\u0329": "ᵊl", "ɚ": "əɹ", "ɚɹ": "əɹ"}
_REWRITES = {
    AMERICAN: Rewrite(
        _ENGLISH
        | {"ː": "", "ɜː": "ɜɹ", "ɜːɹ": "ɜɹ", "ɪə": "iə", "əʊ": "O", "ɾ": "T", "ʔ": "t"}
        | {"ʔn\u0329": "tn", "ʔˌn\u0329": "tn"}
    ),
    BRITISH: Rewrite(_ENGLISH | {"eə": "ɛː", "iə": "ɪə", "oʊ": "Q", "æ": "a", "ɾ": "t"}),
    "fr": Rewrite({"c\u0327": "ç", "ʲ": ""}),
    "it": Rewrite(_OTHER | {"ts": "ʦ", "dz": "ʣ", "ss": "S", "aʊ": "aʊ"}),
    "pt-br": Rewrite(_OTHER | {"oʊ": "ow", "ʲ": ""}),
}
_REWRITE_OTHER = Rewrite(_OTHER)
_SYLLABIC_L = re.compile(r"(?<=[bdfkmnpstvzðɡʃʒʤʧθT])əl(?=[zd]?$)")
_TENSE_I = {AMERICAN: re.compile("ɪ(?=[ˈˌ]?[AOæɑə])"), BRITISH: re.compile("ɪ$")}
_WEAK_WORDS = frozenset({"ɐ", "ɐn", "ɐm"})

_MARK = re.escape("".join(MARKS))
# A gap, a mark, or a word with the marks inside it, as in "3,5" and "example.com".
_TOKEN = re.compile(rf"\s+|[{_MARK}]|(?:[^\s{_MARK}]|[.,:](?=\w)|(?<=\d)–(?=\d))+")
# espeak-ng reads some marks aloud, and ends a clause at others, which would stress an "a" before.
_FOR_ESPEAK = {mark: mark + " " for mark in ".!?"} | dict.fromkeys(",:;—…", ", ")
_RUN_OF_MARKS = re.compile(r"([,.!?]) [ ,.!?]*")


def in_alphabet(ipa: str, voice: str) -> str:
    """One word's IPA in the symbols that Kokoro learnt for this language."""
    if voice not in (AMERICAN, BRITISH):
        return _REWRITES.get(voice, _REWRITE_OTHER)(ipa)
    if ipa in _WEAK_WORDS:
        return ipa
    word = _SYLLABIC_L.sub("ᵊl", _REWRITES[voice](ipa).replace("ɹɹ", "ɹ"))
    return _TENSE_I[voice].sub("i", word)


def read(voice: str, text: str, word_at: Sequence[int]) -> list[Sound]:
    tokens = [
        ("".join(text[place] for place in places), word)
        for found in _TOKEN.finditer(text)
        for word, places in itertools.groupby(range(*found.span()), word_at.__getitem__)
    ]
    plain = "".join(_FOR_ESPEAK.get(MARKS[t], " ") if t in MARKS else t for t, _ in tokens)
    plain = _RUN_OF_MARKS.sub(r"\1 ", plain).lstrip(" ,.!?")
    spoken = [i for i, (token, _) in enumerate(tokens) if token not in MARKS and token.strip()]
    if not spoken:
        return [(MARKS.get(token, " "), NO_WORD) for token, _ in tokens]
    ipa = espeak.read(voice, plain)
    readings = [""] * len(tokens)
    hints = [espeak.read(voice, tokens[index][0]) for index in spoken]
    for symbol, owner in zip(ipa, find_owners(ipa, hints), strict=True):
        if owner != NO_WORD:
            readings[spoken[owner]] += " " if symbol in GAPS else symbol

    sounds: list[Sound] = []
    for (token, word), reading in zip(tokens, readings, strict=True):
        if reading:
            sounds.append((" ".join(in_alphabet(part, voice) for part in reading.split()), word))
        else:
            sounds.append((MARKS.get(token, " "), NO_WORD))
    return sounds
