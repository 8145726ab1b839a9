"""Published voices that are downloaded and loaded when a client first asks for one."""

import asyncio
import logging
from collections.abc import Sequence

from firstword import catalogue
from firstword.core.events import Report
from firstword.core.service import Service
from firstword.engines.engine import Voice
from firstword.errors import FirstwordError, Status
from firstword.settings import Settings
from firstword.voice_loader import VoiceLoader

log = logging.getLogger(__name__)

MOST_WAITING = 8  # Voices. They are fetched one at a time.


class VoiceFetcher:
    def __init__(self, service: Service, settings: Settings, loader: VoiceLoader) -> None:
        self._service, self._settings, self._loader = service, settings, loader
        self.offered: Sequence[Voice] = ()
        self._names: dict[str, str] = {}  # By name or former name.
        self._fetches: dict[str, asyncio.Task[None]] = {}
        self._one_at_a_time = asyncio.Lock()
        self._used_at: dict[str, float] = {}
        service.observers.append(self._observe)

    async def read_catalogue(self) -> None:
        cache_dir = self._settings.engines.cache_dir
        try:
            voices = await asyncio.to_thread(catalogue.all_voices, cache_dir)
        except FirstwordError as error:
            log.warning("only some voices are offered until SIGHUP: %s", error)
            voices = [*catalogue.pinned_voices(cache_dir), *catalogue.voices_here(cache_dir)]
        self.offered = [Voice(v.name, v.engine, (v.language,), 0, "", v.speakers) for v in voices]
        self._names = {name: v.name for v in voices for name in (v.name, *v.aliases)}

    async def fetch(self, name: str) -> None:
        """A client that gives up does not stop it, so its next request finds the voice ready."""
        listed = {voice.name for voice in self._service.voices.listing}
        published = self._names.get(name)
        if published is None or not listed.isdisjoint((name, published)):
            return
        if published not in self._fetches:
            if len(self._fetches) >= MOST_WAITING:
                raise FirstwordError(
                    f"{MOST_WAITING} voices are being fetched already: retry when they are ready",
                    Status.RESOURCE_EXHAUSTED,
                )
            self._fetches[published] = asyncio.create_task(self._fetch(published))
        await asyncio.shield(self._fetches[published])

    async def _fetch(self, name: str) -> None:
        try:
            async with self._one_at_a_time:
                by_use = sorted(self._loader.fetched, key=lambda each: -self._used_at.get(each, 0))
                dropped = by_use[self._settings.fetch_voices - 1 :]
                await self._loader.fetch(name, dropped)
            self._used_at[name] = asyncio.get_running_loop().time()
            log.info("fetched", extra={"fields": {"voice": name, "unloaded": dropped}})
        except FirstwordError as error:
            log.error("fetch failed", extra={"fields": {"voice": name, "cause": str(error)}})
            raise
        except Exception:  # Whatever a new voice does, those in service go on.
            log.exception("fetch failed", extra={"fields": {"voice": name}})
            raise FirstwordError(
                f"the voice {name} could not be loaded: see the server's log", Status.INTERNAL
            ) from None
        finally:
            del self._fetches[name]

    def _observe(self, report: Report) -> None:
        for voice in report.work:
            self._used_at[voice.name] = asyncio.get_running_loop().time()
