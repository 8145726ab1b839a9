"""Chinese or Japanese with the marks and English words between its characters."""

import itertools
from collections.abc import Callable, Sequence

from firstword.phonemes import english
from firstword.phonemes.misaki import Piece
from firstword.phonemes.ownership import as_segment, word_at_each_offset
from firstword.phonemes.transcription import NO_WORD
from firstword.text.segments import Segment

_OPENING, _CLOSING = frozenset("(“"), frozenset(",.!?:;)”…—")


def fill_in(
    segment: Segment, native: Sequence[str | None], accent: Callable[[str], str] = str
) -> list[Piece]:
    """`native` has each character's phonemes, or None where English is to read it."""
    text, word_at = segment.spoken_form, word_at_each_offset(segment)
    sounds: list[Piece] = []
    for foreign, group in itertools.groupby(range(len(text)), lambda i: native[i] is None):
        places = list(group)
        if not foreign:
            sounds += [(native[place] or "", word_at[place]) for place in places]
            continue
        run = slice(places[0], places[-1] + 1)
        spaced = not sounds
        tokens = english.reader(False).read(as_segment(text[run], word_at[run]))
        for sound, index in english.pieces(tokens):
            word = word_at[run.start] + index if index != NO_WORD else NO_WORD
            if sound is None:
                sounds.append((None, word))
            elif sound != " ":
                sounds.append(
                    (accent(sound) if spaced or sound in _CLOSING else " " + accent(sound), word)
                )
                spaced = sound in _OPENING
        if not spaced:
            sounds.append((" ", NO_WORD))
    # A word's leading space is not wanted after an opening mark.
    return [
        (sound.lstrip() if sound and (before or "").strip() in _OPENING else sound, word)
        for (before, _), (sound, word) in itertools.pairwise([("", NO_WORD), *sounds])
    ]
