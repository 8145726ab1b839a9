"""A server's life: listen, load, serve, reload, drain."""

import asyncio
import contextlib
import logging
import signal
from collections.abc import Awaitable, Callable

from firstword.core.health import Health
from firstword.core.service import Service
from firstword.errors import FirstwordError
from firstword.logs import log_loop_error
from firstword.settings import Settings
from firstword.telemetry import Telemetry
from firstword.transports import Transport
from firstword.transports.grpc.server import GrpcTransport
from firstword.transports.health_file import HealthFile
from firstword.transports.limits import raise_open_files
from firstword.transports.security import Security, Tls
from firstword.transports.tasks import first_to_end
from firstword.voice_loader import VoiceLoader

log = logging.getLogger(__name__)

HEALTH_CHECK_SECONDS = 1.0
LAST_STEP_SECONDS = 0.5  # How long a worker gets to notice that its step is no longer wanted.


async def serve(settings: Settings) -> None:
    """Runs until SIGTERM or SIGINT. Threads that cannot be stopped may be left running."""
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(log_loop_error)
    raise_open_files()
    server = Server(settings)
    loop.add_signal_handler(signal.SIGTERM, server.stop.set)
    loop.add_signal_handler(signal.SIGINT, server.interrupt)
    loop.add_signal_handler(signal.SIGHUP, server.reload.set)
    await server.run()


class Server:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._security = settings, _security(settings)
        self.service = Service(
            settings.cache_mb << 20,
            rate_limit=settings.rate_limit,
            share_cache=settings.share_cache,
            memory_bytes=settings.request_memory_mb and settings.request_memory_mb << 20,
        )
        self._telemetry = Telemetry(self.service, prometheus=bool(settings.metrics))
        self._health = Health(self.service)
        self._loader = VoiceLoader(self.service, settings)
        self._fetcher = None
        if settings.fetch_voices:
            from firstword.voice_fetcher import VoiceFetcher

            self._fetcher = VoiceFetcher(self.service, settings, self._loader)
        self.transports = self._bind()
        self.stop, self.reload, self._hurry = asyncio.Event(), asyncio.Event(), asyncio.Event()

    def interrupt(self) -> None:
        """A second Ctrl-C does not wait for speech."""
        (self._hurry if self.stop.is_set() else self.stop).set()

    async def run(self) -> None:
        try:
            await self._on_every_transport(lambda transport: transport.start())
            await first_to_end(self._load_and_serve(), _until(self.stop))
            log.info("draining", extra={"fields": {"streams": len(self.service.streams)}})
            await self._set_serving(False)
            drain = self.service.drain(self._settings.drain_seconds)
            await first_to_end(drain, _until(self._hurry))
        finally:
            await self._on_every_transport(lambda transport: transport.stop())
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.service.close(), LAST_STEP_SECONDS)
            await asyncio.sleep(0)  # The last utterances are reported.
            self._telemetry.close()

    def _bind(self) -> dict[str, Transport]:
        """By the log field that gives each one's address. Only those asked for are imported."""
        service, settings, security = self.service, self._settings, self._security
        if (settings.zeroconf or settings.fetch_voices) and not settings.wyoming:
            flag = "--zeroconf" if settings.zeroconf else "--fetch-voices"
            raise FirstwordError(f"{flag} is for Home Assistant: give --wyoming as well")
        bound: dict[str, Transport] = {"address": GrpcTransport(service, settings.listen, security)}
        if settings.wyoming:
            from firstword.transports.wyoming.server import WyomingTransport

            bound["wyoming"] = WyomingTransport(
                service, settings.wyoming, settings.zeroconf, security, self._fetcher
            )
        if settings.http:
            from firstword.transports.http.server import HttpTransport

            bound["http"] = HttpTransport(
                service, settings.http, settings.allowed_origins, security, settings.public_lists
            )
        if settings.metrics and (metrics := self._telemetry.metrics):
            from firstword.transports.metrics_server import MetricsTransport

            bound["metrics"] = MetricsTransport(
                service, settings.metrics, metrics.registry, security
            )
        if settings.health_file:
            bound["health_file"] = HealthFile(settings.health_file)
        return bound

    async def _load_and_serve(self) -> None:
        await self._load()
        await self._set_serving(True)
        addresses = {name: transport.address for name, transport in self.transports.items()}
        if "http" in addresses and not addresses["http"].startswith("unix:"):
            addresses["playground"] = _url(addresses["http"], tls=bool(self._security.tls))
        fields = {**addresses, "voices": [voice.name for voice in self.service.voices.listing]}
        log.info("serving", extra={"fields": fields})
        await first_to_end(self._watch_health(), self._reload_when_asked())

    async def _load(self) -> list[str]:
        if self._fetcher:
            await self._fetcher.read_catalogue()
        return await self._loader.load()

    async def _watch_health(self) -> None:
        while True:
            await asyncio.sleep(HEALTH_CHECK_SECONDS)
            before, self.service.fault = self.service.fault, await self._health.find_fault()
            if self.service.fault and not before:
                log.error("unhealthy", extra={"fields": {"cause": self.service.fault}})
                await self._set_serving(False)
            elif before and not self.service.fault:
                log.info("healthy")
                await self._set_serving(True)

    async def _reload_when_asked(self) -> None:
        """A signal that comes during a load asks for one more."""
        while await self.reload.wait():
            self.reload.clear()
            try:
                if self._security.tls:
                    self._security.tls.reload()
                changed = await self._load()
            except FirstwordError as error:
                log.error("reload failed", extra={"fields": {"cause": str(error)}})
            except Exception:  # Whatever a new file does, the voices in service go on.
                log.exception("reload failed")
            else:
                log.info("reloaded", extra={"fields": {"changed": changed}})

    async def _set_serving(self, serving: bool) -> None:
        await self._on_every_transport(lambda transport: transport.set_serving(serving))

    async def _on_every_transport(self, action: Callable[[Transport], Awaitable[None]]) -> None:
        await asyncio.gather(*map(action, self.transports.values()))


def _security(settings: Settings) -> Security:
    tls = None
    if settings.tls_cert and settings.tls_key:
        tls = Tls(settings.tls_cert, settings.tls_key, settings.tls_client_ca)
    elif settings.tls_cert or settings.tls_key or settings.tls_client_ca:
        raise FirstwordError("TLS needs both --tls-cert and --tls-key: give the missing one")
    return Security(settings.token, tls, settings.allow_unauthenticated)


def _url(address: str, *, tls: bool) -> str:
    """One that a browser on this machine can open."""
    host, _, port = address.rpartition(":")
    host = "localhost" if host in ("0.0.0.0", "[::]") else host
    return f"{'https' if tls else 'http'}://{host}:{port}/"


async def _until(event: asyncio.Event) -> None:
    await event.wait()
