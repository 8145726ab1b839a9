"""A text as a server spoke it, with the places where it went on from an earlier plan."""

import asyncio
import functools
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from time import perf_counter

import numpy as np

from firstword.audio import Floats
from firstword_bench.acoustics import HOP_S, band_levels, pitch_track
from firstword_client import AsyncClient, Segment, Word
from firstword_harness.corpus import Script

AT_ONCE = 6  # Few enough that a server is nowhere near giving up early starts.
NEAR = 3  # Hops each way, around a boundary.


@dataclass
class Take:
    text: str
    audio: Floats
    rate: int
    segments: Sequence[Segment]

    @functools.cached_property
    def words(self) -> list[Word]:
        return [word for segment in self.segments for word in segment.words]

    @functools.cached_property
    def boundaries(self) -> list[int]:
        """The words that follow another with no mark between."""
        return [i for i, word in enumerate(self.words[:-1], 1) if word.text[-1].isalnum()]

    @functools.cached_property
    def joins(self) -> list[int]:
        """Those of them that begin a `Segment` event."""
        firsts = {segment.words[0].text_start for segment in self.segments if segment.words}
        return [index for index in self.boundaries if self.words[index].text_start in firsts]

    @property
    def committed(self) -> list[int]:
        """The words that were spoken before the end of their clause had come."""
        starts = [0, *np.cumsum([len(segment.words) for segment in self.segments])]
        return [
            i for first, end in pairwise(starts) if end in self.joins for i in range(first, end)
        ]

    def length_ms(self, word: int) -> float:
        return self.words[word].end_ms - self.words[word].start_ms

    def pitch(self, word: int) -> float:
        """NaN if too little of it is voiced."""
        track = self._pitches[_hop(self.words[word].start_ms) : _hop(self.words[word].end_ms)]
        voiced = track[np.isfinite(track)]
        return float(np.median(voiced)) if len(voiced) > NEAR else np.nan

    def spectral_change(self, word: int) -> float:
        """The fastest around its start: decibels in 10 ms, as a mean over the bands."""
        near = self._near(self._levels, word)
        return float(np.abs(near[2:] - near[:-2]).mean(axis=1).max())

    def pitch_step(self, word: int) -> float:
        """Semitones across its start. NaN unless it is voiced throughout."""
        return float(np.ptp(self._near(self._pitches, word)))

    def _near(self, track: Floats, word: int) -> Floats:
        middle = int(np.clip(_hop(self.words[word].start_ms), NEAR, len(track) - NEAR))
        return track[middle - NEAR : middle + NEAR + 1]

    @functools.cached_property
    def _pitches(self) -> Floats:
        return pitch_track(self.audio, self.rate)

    @functools.cached_property
    def _levels(self) -> Floats:
        return band_levels(self.audio, self.rate)


async def record(address: str, texts: Sequence[str], pace: Callable[[str], Script]) -> list[Take]:
    turns = asyncio.Semaphore(AT_ONCE)

    async def take(client: AsyncClient, text: str) -> Take:
        async with turns:
            script = pace(text)
            whole = len(script.deltas) == 1
            utterance = client.speak(_deltas(script), encoding="pcm_f32le", wait_for_clause=whole)
            audio = np.frombuffer(b"".join([chunk async for chunk in utterance]), "<f4")
        return Take(text, audio, utterance.format.sample_rate_hz, utterance.segments)

    async with AsyncClient(address) as client:
        return await asyncio.gather(*(take(client, text) for text in texts))


async def _deltas(script: Script) -> AsyncIterator[str]:
    start = perf_counter()
    for delta, due_s in zip(script.deltas, script.due_s, strict=True):
        await asyncio.sleep(start + due_s - perf_counter())
        yield delta


def _hop(milliseconds: int) -> int:
    return round(milliseconds / 1000 / HOP_S)
