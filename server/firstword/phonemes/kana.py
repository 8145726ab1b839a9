"""Japanese text to IPA, character by character, from OpenJTalk's readings."""

import re

import pyopenjtalk

from firstword.languages import HAN

_VOWELS = "aiɯeo"
_ROWS = {
    "アイウエオ": "",
    "ァィゥェォ": "",
    "カキクケコ": "k",
    "ガギグゲゴ": "ɡ",
    "サシスセソ": "s",
    "ザジズゼゾ": "ʣ",
    "タチツテト": "t",
    "ダヂヅデド": "d",
    "ナニヌネノ": "n",
    "ハヒフヘホ": "h",
    "バビブベボ": "b",
    "パピプペポ": "p",
    "マミムメモ": "m",
    "ラリルレロ": "ɾ",
}
_IPA = {
    kana: consonant + ("ʲ" if consonant and vowel == "i" else "") + vowel
    for row, consonant in _ROWS.items()
    for kana, vowel in zip(row, _VOWELS, strict=True)
}
_IPA |= {"シ": "ɕi", "ジ": "ʥi", "ヂ": "ʥi", "チ": "ʨi", "ニ": "ɲi", "ヒ": "çi", "フ": "ɸɯ"}
_IPA |= {"ス": "sɨ", "ズ": "zɨ", "ヅ": "zɨ", "ツ": "ʦɨ", "ヴ": "vɯ", "ッ": "ʔ", "ー": "ː"}
_IPA |= {"ヤ": "ja", "ユ": "jɯ", "ヨ": "jo", "ワ": "βa", "ヰ": "i", "ヱ": "e", "ヲ": "o", "ン": "ɴ"}
_IPA |= {"ャ": "ja", "ュ": "jɯ", "ョ": "jo", "ヮ": "βa", "ヵ": "ka", "ヶ": "ke"}
# A small kana replaces the vowel of the kana before it.
_SMALL = {"ャ": "a", "ュ": "ɨ", "ョ": "o", "ァ": "a", "ィ": "i", "ゥ": "ɯ", "ェ": "e", "ォ": "o"}
_GLIDES = {"イ": "j", "ウ": "β", "ク": "kᵝ", "グ": "ɡᵝ"}
# ン takes the place of the consonant after it.
_NASALS = {"m": "mpb", "ŋ": "kɡ", "ɲ": "ɲʨʥ", "n": "ntdɾz"}
# Endings that Kokoro's training text joins to the verb before them.
_ENDINGS = frozenset({"た", "て", "で", "ない", "ば", "たら", "たい", "う", "ん"})
_KANA = re.compile("[ぁ-ゖァ-ヺー]")


def read(text: str) -> list[str | None]:
    """Each character's share of its word's IPA, or None if unknown. A word starts with a space."""
    said: list[tuple[int, str]] = []  # Each kana of the reading, or a space, with its offset.
    unread: list[int] = []
    number = False
    for word in pyopenjtalk.g2p_mapping(text):
        start, end = word["char_span"]
        reading = [kana for kana in word["pron"] if kana in _IPA]
        reading = reading or list("マル" * text.count("〇", start, end))
        if not reading:
            unread += (p for run in HAN.finditer(text, start, end) for p in range(*run.span()))
            said.append((start, " "))
            continue
        if start == end:  # A word that OpenJTalk put in, such as 十 in "23".
            start = said[-1][0] if said else 0
            end = start + 1
        bound = number or word["pos_group1"] == "接尾" or word["surface"] in _ENDINGS
        bound = bound and (word["pos"] != "助詞" or word["pos_group1"] == "接続助詞")
        bound = bound and reading[0] not in "アイウエオ"
        if not (bound or reading[0] in "ーッン" or (said and said[-1][1] == "ッ")):
            said.append((start, " "))
        number = word["pos_group1"] == "数"
        said += zip(
            (start + i for i in _spread(text[start:end], len(reading))), reading, strict=True
        )

    sounds = [""] * len(text)
    for (offset, _), ipa in zip(said, _in_ipa([kana for _, kana in said]), strict=True):
        sounds[min(offset, len(text) - 1)] += ipa
    return [None if offset in unread else sound for offset, sound in enumerate(sounds)]


def _spread(written: str, length: int) -> list[int]:
    """For each kana of a reading, its character: a kana has one, and kanji share the rest."""
    kanji = sum(not _KANA.match(character) for character in written)
    spare = length - len(written)
    if not kanji or spare < 0:
        return [index * len(written) // length for index in range(length)]
    places: list[int] = []
    for index, character in enumerate(written):
        extra = 0
        if not _KANA.match(character):
            extra = -(-spare // kanji)
            spare, kanji = spare - extra, kanji - 1
        places += [index] * (1 + extra)
    return places


def _in_ipa(reading: list[str]) -> list[str]:
    sounds = [_IPA.get(kana, " ") for kana in reading]
    for index in range(1, len(reading)):
        kana, before = reading[index], reading[index - 1]
        if kana in _SMALL and before not in " ーッン" and before not in _SMALL:
            onset = _GLIDES.get(before, sounds[index - 1][:-1])
            if kana in "ャュョィ" and onset and onset[-1] not in "ʲɕʥʨɲçjβᵝ":
                onset += "ʲ"
            if onset:
                sounds[index - 1 : index + 1] = onset, _SMALL[kana]
        elif kana == "イ" and sounds[index - 1].endswith("i"):
            sounds[index] = "ː"
        elif before == "ン":
            matches = (nasal for nasal, places in _NASALS.items() if sounds[index][0] in places)
            sounds[index - 1] = next(matches, "ɴ")
    return sounds
