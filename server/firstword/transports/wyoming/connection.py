"""One Wyoming client. It has a stream only while a reply is under way, and an error ends it."""

import asyncio
import contextlib

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event
from wyoming.ping import Pong
from wyoming.tts import SynthesizeStopped

from firstword.core.events import Audio, Ended, Started
from firstword.core.service import Service
from firstword.core.stream import Stream
from firstword.errors import FirstwordError
from firstword.transports import limits
from firstword.transports.acceptor import Acceptor
from firstword.transports.json_fields import notice_fields, string_field
from firstword.transports.tasks import first_to_end
from firstword.transports.wyoming.framing import BUFFER_BYTES, read_event, write_event
from firstword.transports.wyoming.voices import VoiceMenu

UTTERANCE = "reply"
SILENT_RATE = 16_000  # For a reply with nothing to say.
FAREWELL_SECONDS = 1.0


class Connection:
    def __init__(
        self,
        service: Service,
        menu: VoiceMenu,
        acceptor: Acceptor,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self._service, self._menu, self._acceptor = service, menu, acceptor
        self._reader, self._writer = reader, writer
        self._reply = contextlib.ExitStack()  # What the reply under way holds.
        self._to_speak: asyncio.Queue[tuple[Stream, bool]] = asyncio.Queue()
        self._streaming: Stream | None = None  # While its chunks are still coming.
        self._has_chunks = False

    async def run(self) -> None:
        farewell = None
        try:
            with self._reply:
                await first_to_end(self._read(), self._speak())
        except EOFError:
            pass
        except FirstwordError as error:
            farewell = Error(str(error), error.status.name).event()
        # Older Home Assistants ignore an error event, and would wait for ever.
        async with asyncio.timeout(FAREWELL_SECONDS):
            if farewell:
                await self._write(farewell)
            self._writer.write_eof()
            while await self._reader.read(BUFFER_BYTES):  # Unread input could lose our last words.
                pass

    async def _read(self) -> None:
        budget = self._service.budget
        while True:
            seconds = limits.SILENT_SECONDS if self._streaming else None
            with contextlib.ExitStack() as held:
                await self._handle(await read_event(self._reader, budget, held, seconds))
            await asyncio.sleep(0)  # Reading what is buffered never yields to other streams.

    async def _handle(self, event: Event) -> None:
        if not self._streaming:
            self._acceptor.admit(self._writer.transport)
        match event.type, self._streaming:
            case "describe", _:
                self._service.check_health()
                await self._write(self._menu.describe())
            case "ping", _:
                await self._write(Pong(string_field(event.data, "text", "") or None).event())
            case "synthesize-start", _:
                self._finish()
                self._streaming, self._has_chunks = await self._open(event, streamed=True), False
            case "synthesize", None:
                text = string_field(event.data, "text")
                whole = await self._open(event, streamed=False)
                await whole.send(UTTERANCE, text)
                whole.end_input()
            case "synthesize-chunk" | "synthesize-stop", None:
                raise FirstwordError(
                    f"`{event.type}` came out of turn: send synthesize-start first"
                )
            # The whole text once more, for servers that take no chunks.
            case "synthesize", Stream() as stream if not self._has_chunks:
                await stream.send(UTTERANCE, string_field(event.data, "text"))
            case "synthesize-chunk", Stream() as stream:
                text = string_field(event.data, "text")
                self._has_chunks |= bool(text)
                await stream.send(UTTERANCE, text)
            case "synthesize-stop", _:
                self._finish()

    async def _open(self, event: Event, *, streamed: bool) -> Stream:
        await self._to_speak.join()
        start = await self._menu.read_start(event.data)
        self._reply.enter_context(self._acceptor.busy(self._writer.transport))
        stream = self._reply.enter_context(self._service.open_stream(background=not streamed))
        await stream.send(UTTERANCE, start)
        self._to_speak.put_nowait((stream, streamed))
        return stream

    def _finish(self) -> None:
        if self._streaming:
            self._streaming.end_input()
            self._streaming = None

    async def _speak(self) -> None:
        while True:
            stream, streamed = await self._to_speak.get()
            await self._send_audio(stream)
            if streamed:
                await self._write(SynthesizeStopped().event())
            self._reply.close()
            if self._service.draining:
                return
            self._to_speak.task_done()

    async def _send_audio(self, stream: Stream) -> None:
        rate, audible = 0, False
        async for _, event in stream:
            match event:
                case Audio():
                    await self._write(AudioChunk(rate, 2, 1, event.data).event())
                    audible = True
                case Started():
                    rate = event.sample_rate_hz
                    await self._write(AudioStart(rate, 2, 1).event())
                case Ended(error=FirstwordError() as error):
                    raise error
                case Ended():
                    if not rate:
                        rate = SILENT_RATE
                        await self._write(AudioStart(rate, 2, 1).event())
                    if not audible:  # Home Assistant makes its WAV header from the first chunk.
                        await self._write(AudioChunk(rate, 2, 1, bytes(2 * (rate // 100))).event())
                    stop = AudioStop().event()
                    stop.data |= notice_fields(event)  # An `error` would fail the whole reply.
                    await self._write(stop)

    async def _write(self, event: Event) -> None:
        await write_event(event, self._writer)
