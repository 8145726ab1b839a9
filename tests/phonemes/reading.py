"""Segments to feed a phonemiser, and its ids as text again."""

import re

from firstword.phonemes.transcription import NO_WORD
from firstword.text.segments import Ending, Segment, Word

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}][，。？！、：]*|[^\s{_CJK}]+")


def segment(text, **lexicon):
    words = tuple(
        Word(word[0], *word.span(), *word.span(), lexicon.get(word[0].strip('.,!?"，。'), ""))
        for word in _WORD.finditer(text)
    )
    return Segment(0, len(text), text, words, Ending.SENTENCE)


def spelt(transcription, symbols, owner=None):
    pairs = zip(transcription.ids, transcription.owners, strict=True)
    return "".join(symbols.get(id_, "") for id_, own in pairs if owner in (None, own))


def by_word(transcription, symbols):
    return [spelt(transcription, symbols, word) for word in range(max(transcription.owners) + 1)]


def assert_well_formed(transcription, word_count):
    assert len(transcription.ids) == len(transcription.owners)
    owned = [owner for owner in transcription.owners if owner != NO_WORD]
    assert owned == sorted(owned)
    assert all(0 <= owner < word_count for owner in owned)
    if transcription.ids:
        assert transcription.owners[0] == transcription.owners[-1] == NO_WORD
