"""Pinyin in IPA, as misaki writes it."""

import functools

from pypinyin.contrib.tone_convert import to_finals, to_initials

from firstword.phonemes.misaki import ordinary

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


@functools.cache
def in_ipa(sound: str, tone: int) -> str:
    """An arrow after the vowel gives the tone."""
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


def of_part(before: str, part: str) -> str:
    """An initial, or the final after one, in ordinary IPA."""
    if part[0] not in "aeiouv":
        return ordinary(_INITIALS.get(part, {"y": "j", "Ø": ""}.get(part, part)))
    initial = before if before.isascii() and before.isalpha() else ""
    return ordinary(in_ipa(initial + part, 5)).removeprefix(of_part("", initial) if initial else "")
