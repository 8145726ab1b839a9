"""Kokoro's phonemes for Mandarin: IPA, with an arrow for the tone after each vowel."""

import functools
from collections.abc import Sequence

from pypinyin.contrib.tone_convert import to_finals, to_initials

from firstword.phonemes import pinyin
from firstword.phonemes.kokoro.mixed import fill_in
from firstword.phonemes.misaki import Sound

_TONES = {1: "→", 2: "↗", 3: "↓", 4: "↘", 5: ""}
# The initials that IPA writes differently.
_INITIALS = {"b": "p", "p": "pʰ", "d": "t", "t": "tʰ", "g": "k", "k": "kʰ", "h": "x"}
_INITIALS |= {"j": "ʨ", "q": "ʨʰ", "x": "ɕ", "z": "ʦ", "c": "ʦʰ"}
_INITIALS |= {"zh": "ꭧ", "ch": "ꭧʰ", "sh": "ʂ", "r": "ɻ"}
_GLIDES = {"i": "j", "u": "w", "v": "ɥ"}
# The finals whose vowel is not the sum of their letters, and syllables with no vowel.
_FINALS = {"e": "ɤ", "en": "ən", "eng": "əŋ", "ong": "ʊŋ", "ao": "au", "er": "ɚ", "ê": "ɛ"}
_FINALS |= {"ie": "je", "ve": "ɥe", "ian": "jɛn", "van": "ɥɛn", "v": "y", "vn": "yn"}
_WHOLE = {"o": "ɔ", "yo": "jɔ", "n": "ən", "ng": "ən", "m": "m", "hm": "hm", "hng": "xəŋ"}


def read(text: str, word_at: Sequence[int]) -> list[Sound]:
    native: list[str | None] = [None] * len(text)
    for word in pinyin.read(text):
        for syllable in word:
            gap = " " if syllable is word[0] else ""
            native[syllable.offset] = gap + in_ipa(syllable.sound, syllable.tone)
    return fill_in(text, word_at, native)


@functools.cache
def in_ipa(sound: str, tone: int) -> str:
    initial, final = to_initials(sound, strict=True), to_finals(sound, strict=True)
    if sound in _WHOLE:
        ipa = _WHOLE[sound]
    elif final == "i" and initial in ("z", "c", "s", "zh", "ch", "sh", "r"):
        ipa = _INITIALS.get(initial, initial) + "ɨ"
    else:
        ipa = _INITIALS.get(initial, initial) + _final_in_ipa("uo" if final == "o" else final)
    nucleus = ipa.rstrip("nŋ")
    return nucleus + _TONES[tone] + ipa[len(nucleus) :]


def _final_in_ipa(final: str) -> str:
    if final in _FINALS:
        return _FINALS[final]
    if final[:1] in _GLIDES and final[1:2] in ("a", "e", "o"):
        return _GLIDES[final[0]] + _final_in_ipa(final[1:])
    return final.replace("ng", "ŋ")
