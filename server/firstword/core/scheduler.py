"""Who runs next on one device. No tensors, no threads and no clock.

Streams run in order of when their listeners would run dry. A new utterance's first step goes ahead
of them all, provided that every one of them can still be served in time. Background work follows
the same rules among itself, behind every listener who is not far ahead.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from firstword.core.costs import Costs
from firstword.runtimes import Device

STEP_SECONDS = 0.010  # How long a step keeps a worker, give or take one window.
LONG_SECONDS = 0.050  # Work that cannot be cut shorter than this never holds every worker.
SAFETY_SECONDS = 0.080  # Covers the steps now running, the transport, and a noisy host.
LEAD_SHARE = 0.3  # How much of its listener's lead a stream may spend before it has more audio.
SHARED_AUDIO_SECONDS = 0.25  # Asking for less at a time wastes work that others need.
FAR_AHEAD_SECONDS = 5.0  # With this much in hand, a listener no longer outranks background work.

Stream = TypeVar("Stream")


@dataclass(frozen=True, slots=True)
class Demand:
    """A stream's wish for a step."""

    costs: Costs  # Its voice's.
    due: float  # When its listener runs dry; for first audio, since when it has waited.
    seconds: float  # From the start of the step until it has more audio.
    plan_seconds: float  # The part of that which cannot be cut short.
    first_audio: bool
    background: bool
    voice: object  # Only streams with the same voice and costs can share a batch.

    @classmethod
    def estimate(
        cls,
        costs: Costs,
        due: float,
        now: float,
        characters: int = 0,
        *,
        first_audio: bool = False,
        background: bool = False,
        voice: object = None,
    ) -> "Demand":
        """`characters` are those of a segment that has to be planned first."""
        seconds = costs.next_audio_seconds(characters, now)
        plan_seconds = costs.plan_seconds(characters, now)
        return cls(costs, due, seconds, plan_seconds, first_audio, background, voice)

    @property
    def long(self) -> bool:
        return self.plan_seconds > LONG_SECONDS


@dataclass(frozen=True, eq=False)
class Batch(Generic[Stream]):
    """The streams of one step, and how it is to run."""

    streams: tuple[Stream, ...]
    costs: Costs
    audio_seconds: float  # How much to ask for. The more, the larger and cheaper the windows.
    all_cores: bool
    long: bool


def long_workers(device: Device) -> int:
    """How many workers long steps may hold at once."""
    return max(1, device.workers - 1)


class Scheduler(Generic[Stream]):
    def __init__(self, device: Device) -> None:
        self.device = device
        self._waiting: dict[Stream, Demand] = {}

    @property
    def queue_depth(self) -> int:
        return len(self._waiting)

    def want(self, stream: Stream, demand: Demand | None) -> None:
        if demand:
            self._waiting[stream] = demand
        else:
            self._waiting.pop(stream, None)

    def next_batch(self, now: float, running: Sequence[Batch[Stream]]) -> Batch[Stream] | None:
        if len(running) >= self.device.workers:
            return None
        waiting = list(self._waiting.items())
        if sum(batch.long for batch in running) >= long_workers(self.device):
            waiting = [pair for pair in waiting if not pair[1].long]
        pressing = [
            pair
            for pair in waiting
            if not pair[1].background and pair[1].due - pair[1].seconds < now + FAR_AHEAD_SECONDS
        ]
        if any(demand.background for _, demand in waiting):
            waiting = pressing or waiting
        if not (order := self._order(waiting, now)):
            return None
        costs, voice = order[0][1].costs, order[0][1].voice
        alike = (pair for pair in order if pair[1].costs is costs and pair[1].voice is voice)
        chosen = list(itertools.islice(alike, self.device.batch))
        for stream, _ in chosen:
            del self._waiting[stream]
        alone = not running and not self._waiting
        audio = min(self._audio_seconds(demand, now, alone=alone) for _, demand in chosen)
        long = any(demand.long for _, demand in chosen)
        return Batch(tuple(stream for stream, _ in chosen), costs, audio, alone, long)

    def _order(
        self, waiting: list[tuple[Stream, Demand]], now: float
    ) -> list[tuple[Stream, Demand]]:
        waiting.sort(key=lambda pair: pair[1].due - (0 if pair[1].first_audio else pair[1].seconds))
        newcomers = [pair for pair in waiting if pair[1].first_audio]
        if not newcomers:
            return waiting
        listeners = [pair for pair in waiting if not pair[1].first_audio]
        # Listeners go first up to the last one that a newcomer would make late.
        backlog, urgent = newcomers[0][1].seconds, 0
        for place, (_, demand) in enumerate(listeners, 1):
            wait = backlog / (self.device.workers * self.device.batch)
            if now + SAFETY_SECONDS + wait + demand.seconds > demand.due:
                urgent = place
            backlog += demand.seconds
        return listeners[:urgent] + newcomers + listeners[urgent:]

    def _audio_seconds(self, demand: Demand, now: float, *, alone: bool) -> float:
        if demand.first_audio and not self._waiting:  # With a queue, small windows are a waste.
            return 0.0
        time = LEAD_SHARE * (demand.due - now - demand.plan_seconds)
        audio = max(time, STEP_SECONDS) / max(demand.costs.pace.at(now), 1e-4)
        return audio if alone else max(audio, SHARED_AUDIO_SECONDS)
