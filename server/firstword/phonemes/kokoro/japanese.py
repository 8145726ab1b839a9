"""Kokoro's phonemes for Japanese: IPA with no pitch accent."""

from firstword.languages import LATIN_WORDS
from firstword.phonemes import espeak, kana
from firstword.phonemes.kokoro.mixed import fill_in
from firstword.phonemes.misaki import MARKS, Piece
from firstword.text.segments import Segment


def read(segment: Segment) -> list[Piece]:
    text = espeak.as_plain_text(segment.spoken_form)
    # OpenJTalk sees the English words too: it needs them to read the particles after them.
    native = [
        None if character in MARKS and not (sound or "").strip() else sound
        for character, sound in zip(text, kana.read(text), strict=True)
    ]
    for english in LATIN_WORDS.finditer(text):
        native[english.start() : english.end()] = [None] * len(english[0])
    return fill_in(segment, native)
