"""English in the closest Mandarin syllables, as loanwords are."""

import re

from firstword.phonemes.ownership import GAPS
from firstword.phonemes.visemes import VOWELS

_FINALS = {"aɪ": "ai", "aʊ": "ao", "eɪ": "ei", "oʊ": "ou", "ɔɪ": "ui", "ɔ": "ao", "ɛ": "ai"}
_FINALS |= dict.fromkeys("æɑʌa", "a") | dict.fromkeys("iɪᵻ", "i") | dict.fromkeys("uʊ", "u")
_INITIALS = {"tʃ": "ch", "dʒ": "zh", "ʃ": "sh", "ʒ": "r", "ɹ": "r", "θ": "s", "ð": "z", "v": "w"}
_INITIALS |= {"ɡ": "g", "j": "y", "ŋ": "n", "ɾ": "t", "ʔ": "t"} | {c: c for c in "bpmfdtnlkhszw"}
_VOWEL = "|".join(["aɪ", "aʊ", "eɪ", "oʊ", "ɔɪ", *sorted(VOWELS)])
_SYLLABLE = re.compile(f"({'|'.join(_INITIALS)})?([ˈˌ]?)({_VOWEL})?")


def in_pinyin(ipa: str) -> str:
    syllables = []
    for consonant, stress, vowel in _SYLLABLE.findall("".join(c for c in ipa if c not in GAPS)):
        initial = _INITIALS.get(consonant, "")
        if vowel:
            syllables.append(initial + _FINALS.get(vowel, "e") + ("1" if stress else "4"))
        elif consonant:
            filler = "i" if initial in ("s", "z", "sh", "ch", "zh") else "e"
            syllables.append(initial + ("u" if initial in tuple("bpmfw") else filler) + "5")
    return " ".join(syllables)
