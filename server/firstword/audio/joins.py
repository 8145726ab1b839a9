"""The ends of a segment: no silence before it, a bounded one after it, and no click at either."""

import functools

import numpy as np

from firstword.audio import NO_AUDIO, Floats

AUDIBLE = 0.01  # Of full scale. An end quieter than this makes no click, and needs no fade.
QUIET = 0.004  # The decay of a last sound is kept down to here.
FADE_SECONDS = 0.0005
SEARCH_SAMPLES = 2048
TAIL_SECONDS = 0.5  # How near the end quiet audio is held back in case nothing follows it.


@functools.lru_cache(maxsize=64)
def ramp(samples: int) -> Floats:
    """From 0 to 1. It is shared, so it must not be changed."""
    return np.linspace(0, 1, samples, dtype=np.float32)


class Trimmer:
    """Takes one segment's audio in pieces. The result does not depend on where they were cut."""

    def __init__(self, rate: int, lead_in: float, longest_tail: float) -> None:
        self._rate, self._lead_in = rate, round(lead_in * rate)
        self.bound_tail(longest_tail)
        self._fade = ramp(max(2, round(FADE_SECONDS * rate)))
        self._hold_from = round(TAIL_SECONDS * rate)
        self._held = NO_AUDIO
        self._started = False
        self.skipped = 0  # Samples dropped before the first that was kept.
        self.tail = 0  # Quiet samples at the end of what has been given out.
        self.inaudible_tail = 0  # Those, and the decay before them.

    def bound_tail(self, seconds: float) -> None:
        """For a segment whose ending was not known when it began."""
        self._longest_tail = round(seconds * self._rate)

    def push(self, audio: Floats, remaining: int) -> Floats:
        """`remaining` is how many samples are still to come."""
        audio = np.concatenate([self._held, audio])
        if not self._started and not len(audio := self._skip_silence(audio)):
            return NO_AUDIO
        sound_ends = _end_of_sound(audio, QUIET) or -self.tail
        earliest_cut = len(audio) + remaining - self._hold_from
        stop = min(len(audio), max(sound_ends + self._longest_tail, earliest_cut))
        stop = max(0, stop - len(self._fade) if remaining else stop)
        audio, self._held = audio[:stop], audio[stop:]
        self.tail = stop - sound_ends
        self.inaudible_tail = stop - (_end_of_sound(audio, AUDIBLE) or -self.inaudible_tail)
        if not remaining and stop and abs(audio[-1]) > AUDIBLE:
            fade = self._fade[::-1][len(self._fade) - min(stop, len(self._fade)) :]
            audio[stop - len(fade) :] *= fade
        return audio

    def _skip_silence(self, audio: Floats) -> Floats:
        audible = _end_of_sound(audio[::-1], AUDIBLE)
        start = max(0, len(audio) - audible - self._lead_in)
        self.skipped += start
        audio = audio[start:]
        if not audible or len(audio) < len(self._fade):
            self._held = audio
            return NO_AUDIO
        self._started = True
        if abs(audio[0]) > AUDIBLE:
            audio[: len(self._fade)] *= self._fade
        return audio


def _end_of_sound(audio: Floats, level: float) -> int:
    """Just after the last sample above the level, or 0. That is nearly always near the end."""
    for stop in range(len(audio), 0, -SEARCH_SAMPLES):
        start = max(0, stop - SEARCH_SAMPLES)
        if len(loud := np.flatnonzero(np.abs(audio[start:stop]) > level)):
            return start + int(loud[-1]) + 1
    return 0
