"""Who may speak on one device without making others stall. No clock."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

from firstword.core import limits
from firstword.core.costs import Costs
from firstword.core.scheduler import LONG_SECONDS, long_workers
from firstword.runtimes import Device

# The rest of the workers' time goes to transports, bursts, and the error in the costs.
USABLE_SHARE = 0.7
SENTENCE_CHARACTERS = 100
PAUSE_SECONDS = 5.0  # How long after its audio ran out a paused stream still counts as load.
REFRESH_SECONDS = 0.05  # Adding up every listener for every message would be quadratic.


@dataclass(frozen=True, slots=True)
class Pressure:
    """How busy a device is, as one stream sees it."""

    shared: bool = False  # Whether it may have to wait for others.
    load: float = 0.0  # The share of capacity that the listeners take.

    @property
    def utilisation(self) -> float:
        """The share of the workers' time that they take. Past 1, none of them can be kept fed."""
        return self.load * USABLE_SHARE


class Admission:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._listeners: dict[Hashable, dict[Costs, float]] = {}  # Until when each voice counts.
        self._background: set[Hashable] = set()
        self._load, self._load_at = 0.0, -math.inf

    def load(self, now: float) -> float:
        """The share of the device's capacity that listeners take."""
        return self._share(self._speaking(now), now)

    def pressure(self, stream: Hashable, now: float) -> Pressure:
        if len(self._listeners) <= (stream in self._listeners):
            return Pressure(shared=len(self._background) > (stream in self._background))
        if now > self._load_at + REFRESH_SECONDS:
            self._load, self._load_at = self.load(now), now
        return Pressure(shared=True, load=self._load)

    def admits(self, stream: Hashable, costs: Costs, now: float) -> bool:
        """A stream speaks with one voice at a time, so more of the same adds no load."""
        if self._listeners.get(stream, {}).get(costs, -math.inf) > now:
            return True
        others = self._speaking(now, without=stream)
        if not others or others.total() >= self._device.streams:
            return not others
        others[costs] += 1
        return self._share(others, now, long_plans=_plans_long(costs, now)) <= 1

    def admits_background(self, stream: Hashable) -> bool:
        """It takes only the time that listeners leave, so it is bounded by number alone."""
        return stream in self._background or len(self._background) < limits.BACKGROUND_REQUESTS

    def hold(self, stream: Hashable, costs: Costs, until: float) -> None:
        """Counts a listener of this voice as load until a while after its audio runs out."""
        self._listeners.setdefault(stream, {})[costs] = until + PAUSE_SECONDS

    def hold_background(self, stream: Hashable) -> None:
        self._background.add(stream)

    def release(self, stream: Hashable) -> None:
        self._listeners.pop(stream, None)
        self._background.discard(stream)

    def _speaking(self, now: float, without: Hashable = None) -> Counter[Costs]:
        """Each listener counts once, with the dearest of its voices."""
        counts: Counter[Costs] = Counter()
        # Copies, because a metrics exporter asks for the load from its own thread.
        for stream, voices in list(self._listeners.items()):
            held = [costs for costs, until in list(voices.items()) if until > now]
            if held and stream is not without:
                counts[max(held, key=lambda costs: costs.load(now)) if held[1:] else held[0]] += 1
        return counts

    def _share(self, voices: Counter[Costs], now: float, *, long_plans: bool = True) -> float:
        share = sum(costs.load(now) * n for costs, n in voices.items()) / self._device.workers
        if long_plans:
            plans = sum(c.plan_load.at(now) * n for c, n in voices.items() if _plans_long(c, now))
            share = max(share, plans / long_workers(self._device))
        return share / USABLE_SHARE


def _plans_long(costs: Costs, now: float) -> bool:
    return costs.plan_seconds(SENTENCE_CHARACTERS, now) > LONG_SECONDS
