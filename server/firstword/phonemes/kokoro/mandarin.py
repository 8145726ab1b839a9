"""Kokoro's phonemes for Mandarin."""

from firstword.phonemes import loanwords, pinyin
from firstword.phonemes.kokoro.mixed import fill_in
from firstword.phonemes.misaki import Piece
from firstword.phonemes.pinyin_ipa import in_ipa
from firstword.text.segments import Segment


def read(segment: Segment) -> list[Piece]:
    text = segment.spoken_form
    native: list[str | None] = [None] * len(text)
    for word in pinyin.read(text):
        for syllable in word:
            gap = " " if syllable is word[0] else ""
            native[syllable.offset] = gap + in_ipa(syllable.sound, syllable.tone)
    return fill_in(segment, native, loanwords.with_accent)
