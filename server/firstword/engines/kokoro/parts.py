"""Cuts a transcription that is longer than the model can take."""

from collections.abc import Iterator

from firstword.engines.kokoro.catalogue import MOST_PHONEMES
from firstword.phonemes.misaki import BOUNDARY_ID, IDS
from firstword.phonemes.transcription import NO_WORD, Transcription

# How good a cut after each id is.
CUTS = {IDS[mark]: rank for rank, marks in enumerate((" ", ",;:—", ".!?…"), 1) for mark in marks}


def split(whole: Transcription) -> Iterator[Transcription]:
    """Parts of like length, each cut at the best mark or gap near where it should end."""
    ids, owners = whole.ids[1:-1], whole.owners[1:-1]
    start, slack = 0, MOST_PHONEMES // 5
    while left := len(ids) - start:
        stop = len(ids)
        if left > MOST_PHONEMES:
            even = start + left // -(-left // MOST_PHONEMES)
            near = range(even - slack, min(even + slack, start + MOST_PHONEMES) + 1)
            stop = max(near, key=lambda cut: (CUTS.get(ids[cut - 1], 0), -abs(cut - even)))
        yield Transcription(
            (BOUNDARY_ID, *ids[start:stop], BOUNDARY_ID), (NO_WORD, *owners[start:stop], NO_WORD)
        )
        start = stop
