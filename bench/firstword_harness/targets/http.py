"""The OpenAI speech API. It takes no deltas, so each sentence is a request once it is complete."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator

import aiohttp

from firstword.errors import FirstwordError
from firstword_harness.targets import Audio, Endpoint, Event, Outcome, authorisation

SAMPLE_RATE = 24_000  # That API's for `pcm`.
OVERLOADED = 429
WHOLE_SENTENCES = re.compile(r"(?s).*(?:[.!?]\s|[。！？])")


@contextlib.asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator["HttpTarget"]:
    async with aiohttp.ClientSession(headers=authorisation()) as session:
        yield HttpTarget(session, endpoint)


class HttpTarget:
    def __init__(self, session: aiohttp.ClientSession, endpoint: Endpoint) -> None:
        self._session = session
        self._endpoint = endpoint
        base = endpoint.url.rstrip("/").removesuffix("/audio/speech").removesuffix("/v1")
        self._url = f"{base}/v1/audio/speech"
        self._request = {
            "model": "tts-1",
            "voice": endpoint.voice or "alloy",
            "response_format": "pcm",
        }
        self._response: aiohttp.ClientResponse | None = None

    @property
    def name(self) -> str:
        asked = self._request | self._endpoint.fields()
        return f"OpenAI speech API ({asked['model']}), {asked['voice']}"

    async def begin(self) -> None:
        self._unsent, self._hung_up = "", False
        self._inputs: asyncio.Queue[str | None] = asyncio.Queue()

    async def send(self, delta: str, *, last: bool) -> None:
        self._unsent += delta
        if last:
            self._inputs.put_nowait(self._unsent)
            self._inputs.put_nowait(None)
        elif sentences := WHOLE_SENTENCES.match(self._unsent):
            self._inputs.put_nowait(sentences[0])
            self._unsent = self._unsent[sentences.end() :]

    async def cancel(self) -> None:
        self._hung_up = True
        self._inputs.put_nowait(None)
        if self._response:
            self._response.close()

    async def events(self) -> AsyncIterator[Event]:
        try:
            while (text := await self._inputs.get()) and not self._hung_up:
                request = self._request | self._endpoint.fields() | {"input": text}
                async with self._session.post(self._url, json=request) as self._response:
                    if self._response.status == OVERLOADED:
                        yield Outcome.REFUSED
                        return
                    async for audio in self._audio(self._response):
                        yield audio
        except aiohttp.ClientError as error:
            if not self._hung_up:
                raise FirstwordError(str(error)) from error
        yield Outcome.DROPPED if self._hung_up else Outcome.COMPLETED

    async def _audio(self, response: aiohttp.ClientResponse) -> AsyncIterator[Audio]:
        if not response.ok:
            cause = (await response.content.read(300)).decode(errors="replace")
            raise FirstwordError(f"HTTP {response.status}: {cause}")
        data = b""
        while not self._hung_up and (piece := await response.content.readany()):
            data += piece
            whole = len(data) // 2 * 2  # The network may cut a sample in two.
            yield Audio(data[:whole], SAMPLE_RATE)
            data = data[whole:]
