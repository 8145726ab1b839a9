"""Between the ways of writing English sounds: misaki's two, CMUdict's and espeak-ng's."""

import re

from firstword.phonemes.misaki import Rewrite

VOWELS = "AIOQWYaiuæɑɒɔəɛɜɪʊʌᵻᵊ"

# Any other phone is its own letter in lower case.
_ARPABET = {"AA": "ɑ", "AE": "æ", "AH": "ʌ", "AH0": "ə", "AO": "ɔ", "AW": "W", "AY": "I", "EH": "ɛ"}
_ARPABET |= {"ER": "ɜɹ", "ER0": "əɹ", "EY": "A", "IH": "ɪ", "IY": "i", "OW": "O", "OY": "Y"}
_ARPABET |= {"UH": "ʊ", "UW": "u", "CH": "ʧ", "DH": "ð", "G": "ɡ", "HH": "h", "JH": "ʤ", "NG": "ŋ"}
_ARPABET |= {"R": "ɹ", "SH": "ʃ", "TH": "θ", "Y": "j", "ZH": "ʒ"}
_FLAPPED = re.compile(f"(?<=[{VOWELS}ɹ])t(?=[əɪi])")
_BRITISH = Rewrite(
    {"O": "Q", "æ": "a", "T": "t", "ᵻ": "ɪ", "ɑ": "ɒ", "ɔ": "ɔː", "u": "uː", "ˈi": "ˈiː"}
    | {"ˌi": "ˌiː", "ɑɹ": "ɑːɹ", "ɜɹ": "ɜːɹ", "ɛɹ": "ɛːɹ", "ɪɹ": "ɪəɹ", "ɑː": "ɑː"}
)
_SILENT_R = re.compile(f"ɹ(?![ˈˌ]?[{VOWELS}])")
_AS_ESPEAK = {"A": "eɪ", "I": "aɪ", "W": "aʊ", "Y": "ɔɪ", "ʧ": "tʃ", "ʤ": "dʒ", "ᵊ": "ə"}
_ESPEAK = {
    False: Rewrite(
        _AS_ESPEAK
        | {"O": "oʊ", "T": "ɾ", "əɹ": "ɚ", "ɜɹ": "ɜː", "ɑ": "ɑː", "ɔ": "ɔː", "u": "uː"}
        | {"ˈi": "ˈiː", "ˌi": "ˌiː"}
    ),
    True: Rewrite(_AS_ESPEAK | {"Q": "əʊ", "ɛː": "eə", "ɪə": "iə"}),
}


def from_arpabet(phones: str) -> str:
    sounds = []
    for phone in phones.partition("#")[0].split():
        bare = phone.rstrip("012")
        stress = {"1": "ˈ", "2": "ˌ"}.get(phone[-1], "")
        sounds.append(stress + _ARPABET.get(phone, _ARPABET.get(bare, bare.lower())))
    return _FLAPPED.sub("T", "".join(sounds))


def in_accent(american: str, british: bool) -> str:
    """An American "ɑː" marks the vowel of "father", which British English tells from "lot"'s."""
    return _SILENT_R.sub("", _BRITISH(american)) if british else american.replace("ː", "")


def as_espeak(phonemes: str, british: bool) -> str:
    return _ESPEAK[british](phonemes)
