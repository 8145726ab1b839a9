"""When the model sounds each id, and which of its frames have any sound."""

from dataclasses import replace

import numpy as np

from firstword.audio import Floats
from firstword.audio.joins import AUDIBLE
from firstword.engines.hibari.frames import HOP
from firstword.engines.prosody import Steps
from firstword.phonemes.misaki import IDS
from firstword.phonemes.transcription import NO_WORD, Transcription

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


def sounding(energy: Floats, steps: Steps, slack: int = 0) -> range:
    """The frames to make. The model puts a third of a second of silence at each end.

    `slack` is how many more frames a voice needs at each end than `heart` does.
    """
    low, height = energy.min(), np.ptp(energy)
    onset = int(np.argmax(energy >= low + ONSET_SHARE * height)) - 1
    end = len(energy) - int(np.argmax(energy[::-1] >= low + END_SHARE * height)) + 1 + slack
    start = max(min(onset, 2 * int(steps[0]) - LEAD_FRAMES) - slack, EDGE_FRAMES)
    return range(start, max(start, min(end, len(energy) - EDGE_FRAMES)))


def slack_needed(audio: Floats, frames: range) -> int:
    """Twice as far as a whole segment's audible samples reach beyond those frames."""
    inner = np.abs(audio.reshape(-1, HOP)[EDGE_FRAMES:-EDGE_FRAMES]).max(axis=1)
    audible = np.flatnonzero(inner > AUDIBLE) + EDGE_FRAMES
    return 2 * int(max(0, frames.start - audible[0], audible[-1] + 1 - frames.stop))
