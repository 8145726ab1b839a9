"""English for a Mandarin voice, in the sounds that it learnt."""

import re

from firstword.phonemes.english import accents
from firstword.phonemes.misaki import Rewrite
from firstword.phonemes.ownership import GAPS
from firstword.phonemes.visemes import VOWELS

_FINALS = {"aɪ": "ai", "aʊ": "ao", "eɪ": "ei", "oʊ": "ou", "ɔɪ": "ui", "ɔ": "ao", "ɛ": "ai"}
_FINALS |= dict.fromkeys("æɑʌa", "a") | dict.fromkeys("iɪᵻ", "i") | dict.fromkeys("uʊ", "u")
_INITIALS = {"tʃ": "ch", "dʒ": "zh", "ʃ": "sh", "ʒ": "r", "ɹ": "r", "θ": "s", "ð": "z", "v": "w"}
_INITIALS |= {"ɡ": "g", "j": "y", "ŋ": "n", "ɾ": "t", "ʔ": "t"} | {c: c for c in "bpmfdtnlkhszw"}
_VOWEL = "|".join(["aɪ", "aʊ", "eɪ", "oʊ", "ɔɪ", *sorted(VOWELS)])
_SYLLABLE = re.compile(f"({'|'.join(_INITIALS)})?([ˈˌ]?)({_VOWEL})?")


_ACCENT = Rewrite(
    {"A": "ei", "I": "ai", "O": "ou", "W": "au", "Y": "ɔi", "æ": "a", "ɑ": "a", "ʌ": "a", "ɐ": "ə"}
    | {"ɪ": "i", "ᵻ": "i", "ʊ": "u", "ᵊl": "ou", "ᵊ": "ə", "h": "x", "T": "t"}
    | {"p": "pʰ", "t": "tʰ", "k": "kʰ", "sp": "sp", "st": "st", "sk": "sk"}
)
_NUCLEUS = re.compile(f"([ˈˌ]?)([ɜə]ɹ|(?!ᵊ)[{accents.VOWELS}])")
_CLOSING_STOP = re.compile(f"[ptkbdɡ](?![{accents.VOWELS}ɚjwɹl])")


def with_accent(english: str) -> str:
    """misaki's English with Mandarin's vowels, tones and aspiration, but in its own syllables.

    From Kokoro, Whisper understands more of this than of English phonemes or of whole loanwords.
    """

    def with_tone(found: re.Match[str]) -> str:
        return (found[2] if len(found[2]) == 1 else "ɚ") + ("→" if found[1] == "ˈ" else "↘")

    toned = _NUCLEUS.sub(with_tone, english)
    return _ACCENT(
        _CLOSING_STOP.sub(lambda stop: stop[0] + ("u" if stop[0] in "pb" else "ə"), toned)
    )


def in_pinyin(ipa: str) -> str:
    """The closest whole syllables, for a voice that has nothing else."""
    syllables = []
    for consonant, stress, vowel in _SYLLABLE.findall("".join(c for c in ipa if c not in GAPS)):
        initial = _INITIALS.get(consonant, "")
        if vowel:
            syllables.append(initial + _FINALS.get(vowel, "e") + ("1" if stress else "4"))
        elif consonant:
            filler = "i" if initial in ("s", "z", "sh", "ch", "zh") else "e"
            syllables.append(initial + ("u" if initial in tuple("bpmfw") else filler) + "5")
    return " ".join(syllables)
