"""The Wyoming transport, for Home Assistant."""

import asyncio
import contextlib

from firstword.core.service import Service
from firstword.transports.acceptor import Acceptor
from firstword.transports.endpoints import Endpoint
from firstword.transports.security import OPEN, Security
from firstword.transports.wyoming.connection import Connection
from firstword.transports.wyoming.framing import BUFFER_BYTES
from firstword.transports.wyoming.voices import Fetcher, VoiceMenu


class WyomingTransport:
    def __init__(
        self,
        service: Service,
        address: str,
        zeroconf: bool = False,
        security: Security = OPEN,
        fetcher: Fetcher | None = None,
    ) -> None:
        endpoint = Endpoint("--wyoming", address, security, authenticates=False)
        self._service, self._menu = service, VoiceMenu(service, fetcher)
        self._acceptor = Acceptor(endpoint.listen())
        self.address = str(endpoint)
        self._connections: set[asyncio.Task[None]] = set()
        self._announcer = None
        if zeroconf:
            from firstword.transports.wyoming.discovery import Announcer

            self._announcer = Announcer(endpoint)

    async def start(self) -> None:
        self._acceptor.start(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader(BUFFER_BYTES), self._accept)
        )

    async def set_serving(self, serving: bool) -> None:
        if not serving:  # The protocol has no other way to say so.
            self._acceptor.drop_idle()
        if self._announcer:
            await (self._announcer.announce() if serving else self._announcer.withdraw())

    async def stop(self) -> None:
        await self.set_serving(False)
        await self._acceptor.stop()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with contextlib.suppress(OSError):  # The client has gone, or is too slow to go.
                await Connection(self._service, self._menu, self._acceptor, reader, writer).run()
        finally:
            writer.transport.abort()
