"""Wyoming, as Home Assistant speaks it: a connection for each reply, streamed if the server can."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import urlsplit

from wyoming import tts
from wyoming.client import AsyncTcpClient
from wyoming.event import Event as WyomingEvent
from wyoming.info import Describe

from firstword.errors import FirstwordError, Status
from firstword_harness.targets import Audio, Endpoint, Event, Outcome


@contextlib.asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator["WyomingTarget"]:
    target = WyomingTarget(endpoint)
    try:
        yield target
    finally:
        await target.cancel()


class WyomingTarget:
    def __init__(self, endpoint: Endpoint) -> None:
        url = urlsplit(endpoint.url)
        self._client = AsyncTcpClient(url.hostname or "", url.port or 0)
        self._voice = tts.SynthesizeVoice(endpoint.voice) if endpoint.voice else None
        self._streams: bool | None = None
        self._hung_up = False
        self.name = ""
        self._deltas: list[str] = []

    async def begin(self) -> None:
        await self.cancel()
        await self._client.connect()
        self._hung_up, self._deltas = False, []
        if self._streams is None:
            await self._client.write_event(Describe().event())
            info = await self._client.read_event()
            if not (programs := info and info.data.get("tts")):
                raise FirstwordError("the server describes no Wyoming text-to-speech service")
            self._streams = bool(programs[0].get("supports_synthesize_streaming"))
            self.name = _name(programs[0], self._voice)
        if self._streams:
            await self._write(tts.SynthesizeStart(self._voice).event())

    async def send(self, delta: str, *, last: bool) -> None:
        self._deltas.append(delta)
        if self._streams:
            await self._write(tts.SynthesizeChunk(delta).event())
        if last:
            await self._write(tts.Synthesize("".join(self._deltas), self._voice).event())
        if last and self._streams:
            await self._write(tts.SynthesizeStop().event())

    async def cancel(self) -> None:
        self._hung_up = True
        with contextlib.suppress(OSError):
            await self._client.disconnect()

    async def events(self) -> AsyncIterator[Event]:
        end = "synthesize-stopped" if self._streams else "audio-stop"
        while event := await self._read():
            if event.type == "audio-chunk":
                if event.data["width"] != 2:
                    raise FirstwordError("the server's audio is not 16-bit, which is all we read")
                yield Audio(event.payload or b"", event.data["rate"] * event.data["channels"])
            elif event.type == end:
                yield Outcome.COMPLETED
                return
            elif event.type == "error":
                if str(event.data.get("code")).upper() != Status.RESOURCE_EXHAUSTED.name:
                    raise FirstwordError(str(event.data.get("text")))
                yield Outcome.REFUSED
                return
        if not self._hung_up:
            raise FirstwordError("the server hung up in the middle of a reply")
        yield Outcome.DROPPED

    async def _write(self, event: WyomingEvent) -> None:
        with contextlib.suppress(ConnectionError):  # The reader reports why.
            await self._client.write_event(event)

    async def _read(self) -> WyomingEvent | None:
        with contextlib.suppress(EOFError, ConnectionError):
            return None if self._hung_up else await self._client.read_event()
        return None


def _name(program: dict[str, Any], asked: tts.SynthesizeVoice | None) -> str:
    server, voices = str(program.get("name", "Wyoming")).capitalize(), program.get("voices") or []
    if asked:
        return f"{server}, {asked.name}"
    # The protocol does not say which voice is the default. Firstword lists it first.
    known = voices and (len(voices) == 1 or server == "Firstword")
    return f"{server}, {voices[0].get('name') if known else 'its default voice'}"
