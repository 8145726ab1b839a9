"""The symbols of Piper's pinyin voices: an initial, a final and a tone for each syllable."""

import itertools
import re

from firstword.phonemes import english, loanwords, pinyin, pinyin_ipa
from firstword.phonemes.english.accents import as_espeak
from firstword.phonemes.lexicon import replace_sounds, tidy_ipa
from firstword.phonemes.ownership import GAPS, as_segment, word_at_each_offset
from firstword.phonemes.piper_readers import Reading
from firstword.phonemes.transcription import NO_WORD
from firstword.text.segments import Segment

_NO_INITIAL = "Ø"
_SYLLABLE = re.compile("([zcs]h|[b-df-hj-np-tw-z])?([aeiouv][a-z]*)([1-5])")
_MARKS = frozenset("。.？?！!—…、，,：:；;")
# Interjections with no final that the voices have.
_NEAREST = {"n": "en", "ng": "en", "m": "mu", "hm": "hen", "hng": "heng", "ê": "ei"}


def read(segment: Segment, given: list[list[str]]) -> Reading:
    text, word_at = segment.spoken_form, word_at_each_offset(segment)
    # The voices learnt the dictionary's tones, and change them as a speaker does.
    said = {
        syllable.offset: _NEAREST.get(syllable.sound, syllable.sound) + str(syllable.tone)
        for word in pinyin.read(text, sandhi=False)
        for syllable in word
    }
    rest = "".join(" " if offset in said else character for offset, character in enumerate(text))
    unread = set()
    for token in english.reader(False).read(as_segment(rest, word_at)):
        if token.phonemes:
            said[token.start] = loanwords.in_pinyin(as_espeak(token.phonemes, british=False))
        elif token.text.isalnum():
            unread.add(word_at[token.start])

    symbols, owners = [], []
    for offset, character in enumerate(text):
        sounds = _split(said[offset]) if offset in said else [character] * (character in _MARKS)
        symbols += sounds
        owners += [word_at[offset] if offset in said else NO_WORD] * len(sounds)
    replace_sounds(given, symbols, owners)
    return Reading(symbols, owners, unread, in_ipa=_in_ipa(symbols))


def tidy(phonemes: str) -> str:
    """A lexicon's pinyin, or its IPA as the nearest pinyin, with no spaces."""
    if not re.search("[1-5]", phonemes):
        phonemes = loanwords.in_pinyin(tidy_ipa(phonemes))
    syllables = (re.sub("^(?=[aeo])", _NO_INITIAL, syllable) for syllable in phonemes.split())
    return "".join(syllables).replace("ü", "v")


def _split(syllables: str) -> list[str]:
    found = _SYLLABLE.findall(syllables)
    return [part for initial, *rest in found for part in (initial or _NO_INITIAL, *rest)]


def _in_ipa(symbols: list[str]) -> list[str]:
    sounds = []
    for before, symbol in itertools.pairwise(["", *symbols]):
        if symbol in GAPS or symbol.isdigit():
            sounds.append(symbol if symbol in GAPS else "")
        else:
            sounds.append(pinyin_ipa.of_part(before, symbol))
    return sounds
