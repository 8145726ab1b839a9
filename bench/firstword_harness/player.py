"""What a listener hears: a player with no jitter buffer, fed as the audio arrives."""

import numpy as np

from firstword.audio import Floats
from firstword_harness.targets import Audio

AUDIBLE = 0.01  # Of full scale.
FRAME_S = 0.02


class Player:
    def __init__(self) -> None:
        self.first_audio_at: float | None = None  # When the first audible sample plays.
        self.empty_at = -np.inf  # When all that has arrived will have been played.
        self.stall_s = 0.0
        self.audio_s = 0.0

    def feed(self, audio: Audio, now: float) -> None:
        self.wait_until(now)
        if self.first_audio_at is None:
            audible = np.flatnonzero(np.abs(audio.samples()) > AUDIBLE)
            if audible.size:
                self.first_audio_at = self.empty_at + int(audible[0]) / audio.rate
        self.empty_at += audio.seconds
        self.audio_s += audio.seconds

    def wait_until(self, now: float) -> None:
        """More audio was owed up to `now`, so any time spent empty was a stall."""
        if now > self.empty_at:
            if self.first_audio_at is not None:
                self.stall_s += now - self.empty_at
            self.empty_at = now


def speech_seconds(samples: Floats, rate: int) -> float:
    """The audio that is not silence, judged against its own peak so that level does not count."""
    size = round(FRAME_S * rate)
    peaks = np.abs(samples[: len(samples) // size * size]).reshape(-1, size).max(axis=1)
    return int((peaks > AUDIBLE * peaks.max(initial=0)).sum()) * size / rate
