"""Kokoro's phonemes for Japanese: IPA with no pitch accent."""

from collections.abc import Sequence

from firstword.languages import LATIN_WORDS
from firstword.phonemes import kana
from firstword.phonemes.kokoro.mixed import fill_in
from firstword.phonemes.misaki import MARKS, Sound


def read(text: str, word_at: Sequence[int]) -> list[Sound]:
    # OpenJTalk sees the English words too: it needs them to read the particles after them.
    native: list[str | None] = [
        None if character in MARKS and not sound.strip() else sound
        for character, sound in zip(text, kana.read(text), strict=True)
    ]
    for english in LATIN_WORDS.finditer(text):
        native[english.start() : english.end()] = [None] * len(english[0])
    return fill_in(text, word_at, native)
