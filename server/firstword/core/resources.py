"""What all streams share: voices, workers, the phrase cache, the budget, and who may use them."""

import asyncio
import enum
import time
from collections.abc import Callable, Hashable, Sequence

from firstword.core import limits
from firstword.core.budget import Budget
from firstword.core.cache import PhraseCache
from firstword.core.events import Report
from firstword.core.voices import LoadedVoice, Voices
from firstword.core.workers import Workers
from firstword.errors import FirstwordError, Status
from firstword.runtimes import Device

Observer = Callable[[Report], None]
SHUTTING_DOWN = "the server is shutting down: retry on a new stream"


class Refusal(enum.StrEnum):
    CAPACITY = enum.auto()
    RATE_LIMIT = enum.auto()
    STREAMS = enum.auto()
    MEMORY = enum.auto()
    DRAINING = enum.auto()
    UNAUTHENTICATED = enum.auto()


class Resources:
    def __init__(
        self,
        cache_bytes: int,
        observers: Sequence[Observer],
        rate_limit: float,
        memory_bytes: int | None,
    ) -> None:
        self.cache = PhraseCache(cache_bytes)
        self.refusals = dict.fromkeys(Refusal, 0)
        self.budget = Budget(memory_bytes, lambda: self._count(Refusal.MEMORY))
        self.observers = list(observers)
        self.workers: dict[Device, Workers] = {}
        self.draining = False
        self._rate_limit = limits.RateLimit(rate_limit) if rate_limit else None
        self._voices: Voices | None = None

    @property
    def voices(self) -> Voices:
        if self._voices is None:
            raise FirstwordError(
                "the server is still loading its voices: retry once its health is SERVING",
                Status.UNAVAILABLE,
            )
        return self._voices

    @voices.setter
    def voices(self, voices: Voices) -> None:
        """Utterances that are open keep the voices that they have."""
        self._voices = voices

    def check_open(self) -> None:
        """Called before each new utterance."""
        if self.draining:
            self._count(Refusal.DRAINING)
            raise FirstwordError(SHUTTING_DOWN, Status.UNAVAILABLE)
        if self._rate_limit and not self._rate_limit.allows(time.monotonic()):
            self._count(Refusal.RATE_LIMIT)
            raise FirstwordError(
                f"the rate limit is {self._rate_limit.per_second:g} new utterances a second: "
                "retry shortly, or raise --rate-limit",
                Status.RESOURCE_EXHAUSTED,
            )

    def capacity_refusal(
        self, stream: Hashable, voice: LoadedVoice, now: float, *, background: bool
    ) -> FirstwordError | None:
        """Asked at an utterance's first speakable text, and when it turns to another voice."""
        admission = self.workers_for(voice).admission
        if background and not admission.admits_background(stream):
            cause = f"the limit on requests that wait their turn is {limits.BACKGROUND_REQUESTS}"
        elif not background and not admission.admits(stream, voice.costs, now):
            cause = "the server is at capacity, and more speech would make its listeners stall"
        else:
            return None
        message = f"{cause}: retry shortly, or on another replica"
        return FirstwordError(message, Status.RESOURCE_EXHAUSTED)

    def workers_for(self, voice: LoadedVoice) -> Workers:
        device = voice.engine.device
        if not (workers := self.workers.get(device)):
            workers = self.workers[device] = Workers(device)
        return workers

    def report(self, report: Report) -> None:
        for observer in self.observers:  # Later, so that the client hears of the end first.
            asyncio.get_running_loop().call_soon(observer, report)

    def _count(self, refusal: Refusal) -> None:
        self.refusals[refusal] += 1
