"""What a delivery and its words' tags ask of each of a model's input ids."""

import numpy as np

from firstword.audio import Floats
from firstword.engines.engine import Delivery
from firstword.phonemes.transcription import Transcription
from firstword.text.segments import Segment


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


def _for_each_id(values: list[float], transcription: Transcription) -> Floats:
    """An id of no word goes with the word before it, or else with the first."""
    words = np.maximum.accumulate(np.clip(transcription.owners, 0, len(values) - 1))
    return np.array(values, np.float32)[words]
