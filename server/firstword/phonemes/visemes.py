"""The mouth shape of each IPA sound, among the 15 that avatar toolkits share."""

import functools
import unicodedata

SILENCE = "sil"
_SOUNDS = {
    "PP": "pbmɓʙʘ",
    "FF": "fvʋɸβɱⱱ",
    "TH": "θð",
    "DD": "tdʈɖɗɾɽǀǃ",
    "kk": "Xkɡgqɢɠʛcɟʄxɣχhɦɧħʜʕʢʔʡŋɴɰǂ",
    "CH": "ʃʒʂʐɕʑçʝ",
    "SS": "sz",
    "nn": "nlɲɳɭʎʟɫɬɮɺǁ",
    "RR": "rɹɻʀʁɚɝ",
    "aa": "aɑæɐʌɶ",
    "E": "eɛεəɘɜɤᵊ",
    "ih": "iɪɨᵻɯj",
    "oh": "oɔɒøœɵɞ",
    "ou": "uʊʉyʏwɥʍᵿ",
}
_VISEMES = {sound: viseme for viseme, sounds in _SOUNDS.items() for sound in sounds}
VISEMES = (SILENCE, *_SOUNDS)
VOWELS = frozenset("aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻᵊᵿ")


@functools.cache
def viseme(sound: str) -> str:
    """An affricate looks like its second half, and anything else like its first."""
    whole = unicodedata.normalize("NFC", sound)
    letters = (c if c in _VISEMES else unicodedata.normalize("NFD", c)[0] for c in whole)
    shapes = [_VISEMES[letter] for letter in letters if letter in _VISEMES]
    if shapes[:2] in (["DD", "CH"], ["DD", "SS"]):
        return shapes[1]
    return shapes[0] if shapes else SILENCE
