"""How long each id lasts, and which frames have any sound."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import numpy.typing as npt

from firstword.audio import Floats
from firstword.phonemes.misaki import IDS
from firstword.phonemes.transcription import NO_WORD, Transcription

Steps = npt.NDArray[np.int64]

LONGEST_ID_STEPS = 100  # Bounds what a freak duration can cost.
PAUSE_STEPS = 8  # An id as long as this is mostly silence.
LEAD_FRAMES = 4  # The model sounds each id this much before its durations say.
# Of the range of a segment's energy. Sound starts after it passes the first, and has died away
# by when it falls below the second.
ONSET_SHARE, END_SHARE = 0.3, 0.25
EDGE_FRAMES = 2  # The published model tapers these, at each end.


def with_gaps_owned(transcription: Transcription) -> Transcription:
    """The model sounds the start of a word in the space before it, unless that follows a mark."""
    ids, owners = transcription.ids, list(transcription.owners)
    for index in range(1, len(ids) - 1):
        if ids[index] == IDS[" "] and owners[index - 1] != NO_WORD:
            owners[index] = owners[index + 1]
    return replace(transcription, owners=tuple(owners))


def whole_steps(durations: Floats, rates: Floats | None) -> Steps:
    """At the voice's own rate, they are rounded as the published model rounds them.

    At another, each run of ids keeps its total. Most ids last a step or two, so rounding them one
    by one would miss it by far. Where a step each is already too long, some get none.
    """
    steps = np.clip(np.rint(durations), 1, LONGEST_ID_STEPS).astype(np.int64)
    if rates is None:
        return steps
    edges = [0, *np.flatnonzero(np.diff(rates)) + 1, len(steps)]
    for start, stop in pairwise(edges):
        if rates[start] != 1:
            wanted = steps[start:stop] / rates[start]
            sounds = steps[start:stop] < PAUSE_STEPS
            if len(short := wanted[sounds]):
                # Those that have more than one step pay for those that have less, if they can.
                least = min(1, short.mean())
                spare = np.maximum(short - least, 0)
                wanted[sounds] = least + spare * (short.mean() - least) / max(spare.mean(), 1e-9)
            steps[start:stop] = np.diff(np.floor(np.cumsum(wanted) + 0.5), prepend=0)
    return steps


def sounding(energy: Floats, steps: Steps) -> range:
    """The frames to make. The model puts a third of a second of silence at each end."""
    low, height = energy.min(), np.ptp(energy)
    onset = int(np.argmax(energy >= low + ONSET_SHARE * height)) - 1
    end = len(energy) - int(np.argmax(energy[::-1] >= low + END_SHARE * height)) + 1
    start = max(min(onset, 2 * int(steps[0]) - LEAD_FRAMES), EDGE_FRAMES)
    return range(start, max(start, min(end, len(energy) - EDGE_FRAMES)))
