"""Chinese or Japanese with the marks and English words between its characters."""

import itertools
from collections.abc import Sequence

from firstword.phonemes.kokoro import alphabetic
from firstword.phonemes.misaki import Sound
from firstword.phonemes.transcription import NO_WORD

_OPENING, _CLOSING = frozenset("(“"), frozenset(",.!?:;)”…—")
_SEPARATORS = str.maketrans("·・･‧", "    ")


def fill_in(text: str, word_at: Sequence[int], native: Sequence[str | None]) -> list[Sound]:
    """`native` has each character's phonemes, or None where English is to read it."""
    sounds: list[Sound] = []
    for foreign, group in itertools.groupby(range(len(text)), lambda i: native[i] is None):
        places = list(group)
        if not foreign:
            sounds += [(native[place] or "", word_at[place]) for place in places]
            continue
        run = slice(places[0], places[-1] + 1)
        spaced = not sounds
        plain = text[run].translate(_SEPARATORS)
        for sound, word in alphabetic.read(alphabetic.AMERICAN, plain, word_at[run]):
            if sound != " ":
                sounds.append((sound if spaced or sound in _CLOSING else " " + sound, word))
                spaced = sound in _OPENING
        if not spaced:
            sounds.append((" ", NO_WORD))
    # A word's leading space is not wanted after an opening mark.
    return [
        (sound.lstrip() if before.strip() in _OPENING else sound, word)
        for (before, _), (sound, word) in itertools.pairwise([("", NO_WORD), *sounds])
    ]
