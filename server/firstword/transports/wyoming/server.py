"""The Wyoming transport, for Home Assistant. A connection is a stream, and an error ends it."""

import asyncio
import contextlib
from collections import deque

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, async_write_event
from wyoming.ping import Pong
from wyoming.tts import SynthesizeStopped

from firstword.core import limits
from firstword.core.events import Audio, Ended, Started
from firstword.core.requests import Finish, Request
from firstword.core.service import Service
from firstword.core.stream import Stream
from firstword.errors import FirstwordError
from firstword.transports import sockets
from firstword.transports.json_fields import string_field
from firstword.transports.tasks import first_to_end
from firstword.transports.wyoming.messages import describe, read_event, read_start

SILENT_RATE = 16_000  # For a reply with nothing to say.
FAREWELL_SECONDS = 1.0


class Connection:
    def __init__(
        self,
        service: Service,
        stream: Stream,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self._service, self._stream, self._reader, self._writer = service, stream, reader, writer
        self._opened = 0
        self._streamed: deque[bool] = deque()  # For each open utterance; they end in order.
        self._streaming = self._has_chunks = self._audible = False

    async def read(self) -> None:
        while True:
            await self._handle(await read_event(self._reader))
            await asyncio.sleep(0)  # Reading what is buffered never yields to other streams.

    async def _handle(self, event: Event) -> None:
        match event.type:
            case "describe":
                self._service.check_health()
                await self._write(describe(self._service.voices))
            case "ping":
                await self._write(Pong(string_field(event.data, "text", "") or None).event())
            case "synthesize-start":
                await self._finish()
                await self._open(event, streaming=True)
            case "synthesize" if not self._streaming:
                await self._open(event, streaming=False)
                await self._send(string_field(event.data, "text"))
                await self._send(Finish())
            case "synthesize":  # The whole text once more, for servers that take no chunks.
                if not self._has_chunks:
                    await self._send(string_field(event.data, "text"))
            case "synthesize-chunk" | "synthesize-stop" if not self._streaming:
                raise FirstwordError(
                    f"`{event.type}` came out of turn: send synthesize-start first"
                )
            case "synthesize-chunk":
                text = string_field(event.data, "text")
                self._has_chunks |= bool(text)
                await self._send(text)
            case "synthesize-stop":
                await self._finish()

    async def _open(self, event: Event, *, streaming: bool) -> None:
        self._opened += 1
        self._streamed.append(streaming)
        self._streaming, self._has_chunks = streaming, False
        await self._send(read_start(event.data, self._service.voices))

    async def _finish(self) -> None:
        if self._streaming:
            self._streaming = False
            await self._send(Finish())

    async def _send(self, request: Request) -> None:
        await self._stream.send(str(self._opened), request)

    async def speak(self) -> None:
        rate = 0
        async for _, event in self._stream:
            match event:
                case Started():
                    rate = event.sample_rate_hz
                    await self._write(AudioStart(rate, 2, 1).event())
                case Audio():
                    await self._write(AudioChunk(rate, 2, 1, event.data).event())
                    self._audible = True
                case Ended(error=FirstwordError() as error):
                    raise error
                case Ended():
                    await self._end(rate)
                    rate = 0

    async def _end(self, rate: int) -> None:
        if not rate:
            rate = SILENT_RATE
            await self._write(AudioStart(rate, 2, 1).event())
        if not self._audible:  # Home Assistant makes its WAV header from the first chunk.
            await self._write(AudioChunk(rate, 2, 1, bytes(2 * (rate // 100))).event())
        self._audible = False
        await self._write(AudioStop().event())
        if self._streamed.popleft():
            await self._write(SynthesizeStopped().event())

    async def _write(self, event: Event) -> None:
        await async_write_event(event, self._writer)


async def _converse(
    service: Service, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    farewell = None
    try:
        with service.open_stream() as stream:
            connection = Connection(service, stream, reader, writer)
            await first_to_end(connection.read(), connection.speak())
    except EOFError:
        pass
    except FirstwordError as error:
        farewell = Error(str(error), error.status.name).event()
    # Home Assistant ignores an error event, and would wait for ever if we did not hang up.
    async with asyncio.timeout(FAREWELL_SECONDS):
        if farewell:
            await async_write_event(farewell, writer)
        writer.write_eof()
        while await reader.read(1 << 16):  # Closing with input unread could lose our last words.
            pass


class WyomingTransport:
    def __init__(self, service: Service, address: str, zeroconf: bool = False) -> None:
        self._service = service
        self._listener = sockets.bind(address, "--wyoming")
        self.address = sockets.address_of(self._listener)
        self._server: asyncio.Server | None = None
        self._connections: set[asyncio.Task[None]] = set()
        self._announcer = None
        if zeroconf:
            from firstword.transports.wyoming.discovery import Announcer

            self._announcer = Announcer(*self._listener.getsockname()[:2])

    async def start(self) -> None:
        self._server = await asyncio.start_server(
            self._accept, sock=self._listener, limit=limits.MESSAGE_BYTES
        )

    async def set_serving(self, serving: bool) -> None:
        if self._announcer:
            await (self._announcer.announce() if serving else self._announcer.withdraw())

    async def stop(self) -> None:
        await self.set_serving(False)
        (self._server or self._listener).close()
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
                await _converse(self._service, reader, writer)
        finally:
            writer.transport.abort()
