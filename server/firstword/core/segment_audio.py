"""From an engine's samples to those that are sent: trimmed, at their volume, and resampled."""

from collections.abc import Sequence

import numpy as np

from firstword.audio import NO_AUDIO, Floats
from firstword.audio.joins import Trimmer, ramp
from firstword.audio.level import limit
from firstword.audio.resampling import Resampler
from firstword.engines.engine import Span

RAMP_SECONDS = 0.005  # Of a change of volume, and of the fade where text runs out in a clause.
UNENDED = 10**9  # The samples that remain of a segment whose end has not arrived.


class SegmentAudio:
    def __init__(self, voice_rate: int, rate: int, lead_in: float) -> None:
        self._voice_rate = voice_rate
        self.trimmer = Trimmer(voice_rate, lead_in, 0.0)
        self._resampler = Resampler(voice_rate, rate)
        self._fade_in = ramp(round(RAMP_SECONDS * rate))
        self._kept = 0
        self._held = NO_AUDIO  # The end of an open segment's audio, in case it has to be faded.
        self._faded = False

    @property
    def holding(self) -> bool:
        return bool(len(self._held))

    def push(
        self, audio: Floats, remaining: int, spans: Sequence[Span], volumes: Sequence[float]
    ) -> Floats:
        audio = self.trimmer.push(audio, remaining)
        if any(volume != 1 for volume in volumes):
            audio = audio * self._gains(len(audio), spans, volumes)
        self._kept += len(audio)
        audio = limit(self._resampler.push(audio, last=not remaining))
        if self._faded and len(audio):
            fade, self._faded = self._fade_in[: len(audio)], False
            audio = np.concatenate([audio[: len(fade)] * fade, audio[len(fade) :]])
        if self.holding:
            audio = np.concatenate([self._held, audio])
        stop = max(0, len(audio) - len(self._fade_in)) if remaining == UNENDED else len(audio)
        self._held = audio[stop:]
        return audio[:stop]

    def fade_out(self) -> Floats:
        """What was held back, for a player that is about to run dry. The next audio fades in."""
        held, self._held, self._faded = self._held, NO_AUDIO, True
        return held * self._fade_in[: len(held)][::-1]

    def _gains(self, count: int, spans: Sequence[Span], volumes: Sequence[float]) -> Floats:
        """Each word's volume holds until the next one starts."""
        width, first = RAMP_SECONDS * self._voice_rate, self.trimmer.skipped + self._kept
        edges = np.array([(start - width, start) for start, _ in spans]).ravel()[1:]
        edges = np.maximum.accumulate(edges)
        gains = np.interp(np.arange(first, first + count), edges, np.repeat(volumes, 2)[:-1])
        return np.asarray(gains, np.float32)
