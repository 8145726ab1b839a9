"""Kokoro's phonemes for the languages that espeak-ng reads."""

import itertools
import re

from firstword.phonemes import espeak
from firstword.phonemes.misaki import JOINED, MARKS, Piece, Rewrite
from firstword.phonemes.ownership import GAPS, find_owners, word_at_each_offset
from firstword.phonemes.transcription import NO_WORD
from firstword.text.segments import Segment

VOICES = {"es": "es", "fr": "fr", "hi": "hi", "it": "it", "pt": "pt-br"}

_OTHER = JOINED | {"c\u0327": "ç", "g": "ɡ"}
_REWRITES = {
    "fr": Rewrite({"c\u0327": "ç", "ʲ": ""}),
    "it": Rewrite(_OTHER | {"ts": "ʦ", "dz": "ʣ", "ss": "S", "aʊ": "aʊ"}),
    "pt-br": Rewrite(_OTHER | {"oʊ": "ow", "ʲ": ""}),
}
_REWRITE_OTHER = Rewrite(_OTHER)

_MARK = re.escape("".join(MARKS))
# A gap, a mark, or a word with the marks inside it, as in "3,5" and "example.com".
_TOKEN = re.compile(rf"\s+|[{_MARK}]|(?:[^\s{_MARK}]|[.,:](?=\w)|(?<=\d)–(?=\d))+")
# espeak-ng reads some marks aloud, and ends a clause at others, which would stress an "a" before.
_FOR_ESPEAK = {mark: mark + " " for mark in ".!?"} | dict.fromkeys(",:;—…", ", ")
_RUN_OF_MARKS = re.compile(r"([,.!?]) [ ,.!?]*")


def in_alphabet(voice: str, ipa: str) -> str:
    """IPA in the symbols that Kokoro learnt for this language."""
    return _REWRITES.get(voice, _REWRITE_OTHER)(ipa)


def read(voice: str, segment: Segment) -> list[Piece]:
    segment, foreign = espeak.in_own_script(segment, voice)
    return [*_read(voice, segment), *((None, word) for word in foreign)]


def _read(voice: str, segment: Segment) -> list[Piece]:
    text, word_at = espeak.as_plain_text(segment.spoken_form), word_at_each_offset(segment)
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

    sounds: list[Piece] = []
    for (token, word), reading in zip(tokens, readings, strict=True):
        if reading:
            sounds.append((in_alphabet(voice, " ".join(reading.split())), word))
        elif any(map(str.isalnum, token)):
            sounds.append((None, word))
        else:
            sounds.append((MARKS.get(token, " "), NO_WORD))
    return sounds
