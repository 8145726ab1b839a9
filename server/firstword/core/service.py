"""The server without its transports: the open streams, and what they share."""

import asyncio
import contextlib
from collections.abc import Hashable, Mapping, Sequence

from firstword.core import limits
from firstword.core.cache import SHARED, CacheScope
from firstword.core.resources import SHUTTING_DOWN, Observer, Refusal, Resources
from firstword.core.stream import Stream
from firstword.core.voices import Voices
from firstword.errors import FirstwordError, Status

__all__ = ["Refusal", "Service"]


class Service(Resources):
    def __init__(
        self,
        cache_bytes: int = 0,
        observers: Sequence[Observer] = (),
        rate_limit: float = 0,
        *,
        share_cache: bool = False,
        memory_bytes: int | None = None,
    ) -> None:
        """Without `memory_bytes`, the budget grows with the cores."""
        super().__init__(cache_bytes, observers, rate_limit, memory_bytes)
        self.streams: set[Stream] = set()
        self.fault: str | None = None  # Why health is red although the voices are loaded.
        self._share_cache = share_cache
        self._no_streams = asyncio.Event()
        self._no_streams.set()

    @property
    def serving(self) -> bool:
        return self._voices is not None and not self.draining and not self.fault

    def open_stream(
        self, trace_context: Mapping[str, str] | None = None, *, background: bool = False
    ) -> Stream:
        """Nobody hears a `background` stream in real time, so it waits behind those who do."""
        if len(self.streams) >= limits.STREAMS:
            self._count(Refusal.STREAMS)
            raise FirstwordError(
                f"the limit on streams is {limits.STREAMS:,}: close idle ones, or add a replica",
                Status.RESOURCE_EXHAUSTED,
            )
        cache = CacheScope(self.cache, SHARED if self._share_cache else object())
        return self._add(Stream(self, cache, self._forget, trace_context, background=background))

    def open_own_stream(self, voices: Voices, cache_scope: Hashable | None = None) -> Stream:
        """For the server's own use, with voices not yet in service. Never refused or reported."""
        cache = CacheScope(self.cache, cache_scope or object())
        return self._add(Stream(self, cache, self._forget, own_voices=voices))

    def check_health(self) -> None:
        """For a protocol that has no health check of its own."""
        if self.draining:
            raise FirstwordError(SHUTTING_DOWN, Status.UNAVAILABLE)
        if self.fault:
            raise FirstwordError(f"{self.fault}: restart the server", Status.UNAVAILABLE)

    async def drain(self, seconds: float) -> None:
        """Refuses new utterances, gives those under way this long, and fails what is left."""
        self.draining = True
        for spare_admitted, wait in ((True, seconds), (False, 1.0)):
            for stream in list(self.streams):
                stream.shut_down(spare_admitted=spare_admitted)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._no_streams.wait(), wait)

    async def close(self) -> None:
        for workers in self.workers.values():
            await workers.close()

    def _add(self, stream: Stream) -> Stream:
        self.streams.add(stream)
        self._no_streams.clear()
        return stream

    def _forget(self, stream: Stream) -> None:
        self.streams.discard(stream)
        if not self.streams:
            self._no_streams.set()
