"""Say a word by the phonemes that a lexicon gives for it."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

from firstword.phonemes.ownership import GAPS
from firstword.phonemes.transcription import NO_WORD
from firstword.phonemes.visemes import VOWELS
from firstword.text.segments import Word

# IPA as dictionaries print it and keyboards type it, to IPA as the voices learnt it.
_AS_LEARNT = str.maketrans({"'": "ˈ", ":": "ː", "g": "ɡ", "ɝ": "ɜː", "ɫ": "l"})
_UNSPOKEN = str.maketrans("", "", "/[].\u0361\u035c‿")
# Dictionaries mark stress before the syllable, and the voices learnt it before the vowel.
_STRESS_AND_ONSET = re.compile(f"([ˈˌ])([^ ˈˌ{''.join(sorted(VOWELS))}AIOQWY]+)(?=[^ ˈˌ])")


def tidy_ipa(phonemes: str) -> str:
    ipa = unicodedata.normalize("NFD", phonemes).translate(_UNSPOKEN).translate(_AS_LEARNT)
    return _STRESS_AND_ONSET.sub(r"\2\1", " ".join(ipa.split()))


def split_symbols(phonemes: str, alphabet: Collection[str]) -> list[str]:
    """Split into the alphabet's symbols, longest first. Empty if it lacks one."""
    longest = max(map(len, alphabet))
    symbols, start = [], 0
    while start < len(phonemes):
        candidates = (phonemes[start : start + size] for size in range(longest, 0, -1))
        symbol = next((candidate for candidate in candidates if candidate in alphabet), None)
        if symbol is None:
            return []
        symbols.append(symbol)
        start += len(symbol)
    return symbols


def given_symbols(
    words: Sequence[Word], spell: Callable[[str], list[str]]
) -> tuple[list[list[str]], tuple[int, ...]]:
    """The symbols that each word was given, if any, and the words whose phonemes have none."""
    given = [spell(word.phonemes) if word.phonemes else [] for word in words]
    return given, tuple(i for i, word in enumerate(words) if word.phonemes and not given[i])


def replace_sounds(given: Sequence[list[str]], symbols: list[str], owners: list[int]) -> None:
    """Of each owner that is given symbols. Punctuation stays."""
    for index, said in enumerate(given):
        if not said:
            continue
        places = [place for place, owner in enumerate(owners) if owner == index]
        if places:
            start, end = places[0], places[-1] + 1
        else:  # Its letters made no sound, so it goes before the next word or the closing marks.
            start = next((p for p, owner in enumerate(owners) if owner > index), len(owners))
            if start == len(owners):
                while start and symbols[start - 1] in GAPS:
                    start -= 1
            for side in (start, start - 1):
                if 0 <= side < len(symbols) and symbols[side] not in GAPS:
                    symbols.insert(start, " ")
                    owners.insert(start, NO_WORD)
                    start += side < start
            end = start
        symbols[start:end] = said
        owners[start:end] = [index] * len(said)
