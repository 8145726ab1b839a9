"""The sounds of one English word, where nothing around it matters."""

import re
import unicodedata
from collections.abc import Iterator
from importlib import resources
from typing import NamedTuple

from hibari.g2p import Context
from hibari.g2p.lexicon import Lexicon, apply_stress
from hibari.g2p.oov import ASSETS, OOV

from firstword.phonemes.english import tables
from firstword.phonemes.english.accents import from_arpabet, in_accent


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Capitals that spell a word, but are said as letters.
_INITIALISMS = word_set(
    "ABS ADA AKA AMP APR AVE BAC BAU CAD CEO CIS COO CPS DEF DIY DOB DOE EDT EOD ERA ESP EST ETA "
    "EVA GOP GSM HOA IRA ISO IST LED LOL MBA NIT OPT OTA PSI ROI SOP SOS UAE USA WHO YOY"
)
_SHORT_WORDS = word_set("AN AS AT BE BY DO GO HE HI IF IN IS ME MY NO OF OH ON OR SO TO UP WE")
_ONSET = "(?:[BCFGP][LR]|[DT][RW]|[CSTW]H|S[CKLMNPTW]|S[CPT]R|QU|[B-DF-HJ-NP-TV-Z])"
_CODA = "(?:[LNRS][DKT]|[CST]H|CK|MP|N[GX]|R[MNP]|[BDFGKLMNPRSTXZC])"
_SAYABLE = re.compile(
    f"(?:[AEIO]{_CODA}?(?=.{{4}}))?(?:{_ONSET}(?:[AEIOUY]|EE|OO|EA|AI){_CODA}?)+S?"
)
_PIECES = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ENDINGS = re.compile(r"(.{3,}?)(?:e?s|ed|ing)")
_CLITICS = {"ll": "ᵊl", "d": "d", "ve": "əv", "re": "əɹ"}
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}")
_UNACCENTED = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th", "ı": "i"}
    | {"Æ": "Ae", "Œ": "Oe", "Ø": "O", "Ł": "L", "Đ": "D", "Þ": "Th", "ə": "a", "ħ": "h"}
)
_LONGEST_NUMBER = 15


class Pronunciation(NamedTuple):
    phonemes: str  # Empty: it has none.
    special: bool = False  # A name, an acronym or a noise, which espeak-ng would likely misread.


def rows(name: str) -> Iterator[list[str]]:
    for line in (resources.files(__package__) / name).read_text("utf-8").splitlines():
        if not line.startswith("#"):
            yield line.split("\t")


class Words:
    def __init__(self, british: bool) -> None:
        accent = "gb" if british else "us"
        self.british = british
        self.gold = tables.lexicon(f"{accent}_gold")
        self._lexicon = Lexicon(self.gold, tables.lexicon(f"{accent}_silver"), british)
        self._names = tables.cmudict()
        self._own = {word: in_accent(sounds, british) for word, sounds in rows("words.tsv")}
        self._network = OOV(f"{ASSETS}/oov{'_gb' if british else ''}.onnx")
        self._network("warm")

    def knows(self, word: str) -> bool:
        return word.lower() in self._own or word in self._lexicon.golds

    def plural(self, phonemes: str) -> str:
        return self._lexicon._s(phonemes) or ""

    def letters(self, word: str) -> str:
        return self._lexicon.get_NNP(word)[0] or ""

    def number(self, digits: str) -> str:
        """Only a respelling, or text among another language's, still has digits."""
        digits = "".join(str(unicodedata.decimal(digit)) for digit in digits)
        whole = len(digits) <= _LONGEST_NUMBER and digits[0] != "0"
        parts = [digits] if whole else list(digits)
        return " ".join(self._lexicon.get_number(part, None, True)[0] for part in parts)

    def say(self, word: str) -> Pronunciation:
        """For letters, with any apostrophes among them."""
        if own := self._own.get(word) or self._own.get(word.lower()):
            return Pronunciation(own, special=True)
        if not word.isascii():
            plain = _unaccented(word)
            if known := self._lexicon.golds.get(word):
                return Pronunciation(known if isinstance(known, str) else known["DEFAULT"])
            return self.say(plain) if plain else Pronunciation("")
        if len(word) == 1:
            return Pronunciation(self.letters(word))
        stem, _, ending = word.rpartition("'")
        if stem and not (self.knows(word) or self.knows(word.lower())):
            return self._with_ending(stem, ending)
        if word.isupper():
            return self._capitals(word)
        if word.islower() or word == word.capitalize():
            return self._ordinary(word)
        if isinstance(known := self.gold.get(word), str):
            return Pronunciation(known)
        if word[:-1].isupper() and word[-1] == "s":
            return self._with_ending(word[:-1], "s")
        pieces = [self.say(piece) for piece in _PIECES.findall(word)]
        return Pronunciation(" ".join(piece.phonemes for piece in pieces))

    def _with_ending(self, stem: str, ending: str) -> Pronunciation:
        if ending.lower() != "s" and ending.lower() not in _CLITICS:  # As in "O'Neill".
            listed = self._name(f"{stem}'{ending}")
            return Pronunciation(listed) if listed else self.say((stem + ending).replace("'", ""))
        said, special = self.say(stem.replace("'", ""))
        if ending.lower() == "s":
            return Pronunciation(self.plural(said), special)
        return Pronunciation(said + in_accent(_CLITICS[ending.lower()], self.british), special)

    def _capitals(self, word: str) -> Pronunciation:
        """A word that is shouted or an acronym, or else letters."""
        listed, lower = self.gold.get(word), word.lower()
        if word in _INITIALISMS:
            return Pronunciation(self.letters(word), special=True)
        if isinstance(listed, str) and word not in _SHORT_WORDS:
            return Pronunciation(listed, special=True)
        if len(word) == 2:
            is_word = word in _SHORT_WORDS
        else:
            longer = len(word) > 3 and (self._inflects(lower) or _SAYABLE.fullmatch(word))
            is_word = bool(longer or self.gold.get(lower) or self.gold.get(word.capitalize()))
            is_word |= len(word) > 5 and bool(self._name(word))
        if is_word:
            return Pronunciation(apply_stress(self._ordinary(lower).phonemes, 2), special=True)
        return Pronunciation(self.letters(word), special=True)

    def _ordinary(self, word: str) -> Pronunciation:
        lower = word.lower()
        for repeats in (r"\1\1", r"\1"):
            short = _DRAWN_OUT.sub(repeats, lower)
            if short != lower and len(short) > 1 and self.knows(short):
                return Pronunciation(self.say(short).phonemes, special=True)
        if lower[-1] == "s" and lower[:-1] in self._own and not self.knows(word):
            return self._with_ending(lower[:-1], "s")
        # The lesser lexicon and the suffix rules know little of names.
        doubtful = word != lower and not (self.knows(word) or self._inflects(lower))
        if doubtful and (name := self._name(word)):
            return Pronunciation(name, special=True)
        tag = "VB" if lower.endswith(("ed", "ing")) and not self.knows(word) else "XX"
        stress = None if word == lower else 0.5
        found = self._lexicon.get_word(word, tag, stress, Context(future_vowel=False))[0]
        is_name = word != lower and word.isalpha() and self.knows(word) and not self.gold.get(lower)
        return Pronunciation(found or self._name(word) or self._guess(word), special=is_name)

    def _inflects(self, word: str) -> bool:
        found = _ENDINGS.fullmatch(word)
        stems = (found[1], found[1] + "e", found[1][:-1], found[1][:-1] + "y") if found else ()
        return any(map(self.gold.get, stems))

    def _name(self, word: str) -> str:
        return in_accent(from_arpabet(self._names.rest_of(word.lower() + " ")), self.british)

    def _guess(self, word: str) -> str:
        if not re.search("[aeiouy]", word.lower()):
            return self.letters(word)
        size = self._network.maxlen
        parts = (word[start : start + size] for start in range(0, len(word), size))
        return " ".join(self._network(part) or self.letters(part) for part in parts)


def _unaccented(word: str) -> str:
    return (
        unicodedata.normalize("NFKD", word)
        .translate(_UNACCENTED)
        .encode("ascii", "ignore")
        .decode()
    )
