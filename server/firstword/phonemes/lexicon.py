"""Say a word by the phonemes that a lexicon gives for it."""

import unicodedata
from collections.abc import Callable, Collection, Sequence

from firstword.errors import FirstwordError
from firstword.phonemes.ownership import GAPS
from firstword.phonemes.transcription import NO_WORD
from firstword.text.segments import Word

# IPA as dictionaries print it and keyboards type it, to IPA as the voices learnt it.
_AS_LEARNT = str.maketrans({"'": "ˈ", ":": "ː", "g": "ɡ", "ɝ": "ɜː", "ɫ": "l"})
_UNSPOKEN = str.maketrans("", "", "/[].\u0361\u035c‿")


def tidy_ipa(phonemes: str) -> str:
    ipa = unicodedata.normalize("NFD", phonemes).translate(_UNSPOKEN).translate(_AS_LEARNT)
    return " ".join(ipa.split())


def split_symbols(phonemes: str, alphabet: Collection[str]) -> list[str]:
    """Split into the alphabet's symbols, longest first."""
    longest = max(map(len, alphabet))
    symbols, start = [], 0
    while start < len(phonemes):
        candidates = (phonemes[start : start + size] for size in range(longest, 0, -1))
        symbol = next((candidate for candidate in candidates if candidate in alphabet), None)
        if symbol is None:
            raise FirstwordError(
                f"A lexicon entry has the phoneme U+{ord(phonemes[start]):04X}, which this voice "
                "lacks. Use a phoneme close to it, or a respelling."
            )
        symbols.append(symbol)
        start += len(symbol)
    return symbols


def apply_lexicon(
    words: Sequence[Word], symbols: list[str], owners: list[int], spell: Callable[[str], list[str]]
) -> None:
    """Replace the sounds of each word that has phonemes of its own. Punctuation stays."""
    for index, word in enumerate(words):
        if not word.phonemes:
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
        symbols[start:end] = said = spell(word.phonemes)
        owners[start:end] = [index] * len(said)
