"""What a delivery and its words' tags ask of each of a model's input ids."""

from itertools import pairwise

import numpy as np
import numpy.typing as npt

from firstword.audio import Floats
from firstword.engines.engine import Delivery
from firstword.phonemes.transcription import Transcription
from firstword.text.segments import Segment

Steps = npt.NDArray[np.int64]

# For Kokoro and hibari, whose step is 25 ms.
LONGEST_ID_STEPS = 100  # Bounds what a freak duration can cost.
PAUSE_STEPS = 8  # An id as long as this is mostly silence.


def id_rates(segment: Segment, transcription: Transcription, delivery: Delivery) -> Floats | None:
    """None if all are 1."""
    rates = [delivery.speed * word.prosody.rate for word in segment.words]
    return _for_each_id(rates, transcription) if any(rate != 1 for rate in rates) else None


def id_semitones(
    segment: Segment, transcription: Transcription, delivery: Delivery
) -> Floats | None:
    """None if all are 0."""
    shifts = [delivery.pitch_semitones + word.prosody.pitch_semitones for word in segment.words]
    return _for_each_id(shifts, transcription) if any(shifts) else None


def whole_steps(durations: Floats, rates: Floats | None, longest: int = LONGEST_ID_STEPS) -> Steps:
    """At the voice's own rate, they are rounded as the published model rounds them.

    At another, each run of ids keeps its total. Most ids last a step or two, so rounding them one
    by one would miss it by far. Where a step each is already too long, some get none.
    """
    steps = np.clip(np.rint(durations), 1, longest).astype(np.int64)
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


def _for_each_id(values: list[float], transcription: Transcription) -> Floats:
    """An id of no word goes with the word before it, or else with the first."""
    words = np.maximum.accumulate(np.clip(transcription.owners, 0, len(values) - 1))
    return np.array(values, np.float32)[words]
