"""Times one route for `routes`, inside the environment that has its framework.

Reads a script from each line of standard input, and prints its timing, both as JSON.
"""

import asyncio
import contextlib
import json
import math
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, NamedTuple

from firstword_client import AsyncClient
from firstword_harness import loads
from firstword_harness.corpus import Script
from firstword_harness.targets import Audio, Event, Outcome, Target

CLIENT, PIPECAT, PIPER, LIVEKIT = "Python client", "Pipecat", "Pipecat's Piper", "LiveKit"
RATE_HZ = 24_000  # Both frameworks' default.
SETTLE_S = 0.05


class Timing(NamedTuple):
    first_audio_ms: float
    stall_ms: float


async def timed(target: Target, script: Script, to_the_end: bool) -> Timing:
    reply = await loads.alone(target, script, None if to_the_end else 0, SETTLE_S)
    await target.cancel()  # Nobody plays the reply, and the server should know.
    if reply.first_audio_ms is None or reply.stall_ms is None:
        return Timing(math.inf, math.inf)  # Refused, or silent.
    return Timing(reply.first_audio_ms, reply.stall_ms)


class ClientTarget:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client

    async def begin(self) -> None:
        self._utterance = self._client.speak(sample_rate_hz=RATE_HZ)

    async def send(self, delta: str, *, last: bool) -> None:
        self._utterance.push(delta)
        if last:
            self._utterance.finish()

    async def cancel(self) -> None:
        self._utterance.cancel()

    async def events(self) -> AsyncIterator[Event]:
        async for audio in self._utterance:
            yield Audio(audio, RATE_HZ)
        yield Outcome.COMPLETED


class LiveKitTarget:
    def __init__(self, tts: Any) -> None:
        self._tts = tts

    async def begin(self) -> None:
        self._stream = self._tts.stream()

    async def send(self, delta: str, *, last: bool) -> None:
        self._stream.push_text(delta)
        if last:
            self._stream.end_input()

    async def cancel(self) -> None:
        await self._stream.aclose()

    async def events(self) -> AsyncIterator[Event]:
        async with self._stream:
            async for event in self._stream:
                yield Audio(event.frame.data.tobytes(), RATE_HZ)
        yield Outcome.COMPLETED


@contextlib.asynccontextmanager
async def _client(address: str) -> AsyncIterator[Target]:
    async with AsyncClient(address) as client:
        yield ClientTarget(client)


@contextlib.asynccontextmanager
async def _livekit(address: str) -> AsyncIterator[Target]:
    from firstword_client.livekit import TTS

    async with TTS(address) as tts:
        yield LiveKitTarget(tts)


def _connect(route: str, argument: str) -> AbstractAsyncContextManager[Target]:
    """`argument` is the server's address, or for Pipecat's Piper the model."""
    if route in (CLIENT, LIVEKIT):
        return _client(argument) if route == CLIENT else _livekit(argument)
    from firstword_bench.pipecat_pipeline import pipeline_of, piper_service
    from firstword_client.pipecat import FirstwordTTSService

    ours = route == PIPECAT
    return pipeline_of(FirstwordTTSService(argument) if ours else piper_service(Path(argument)))


async def serve(route: str, argument: str) -> None:
    async with _connect(route, argument) as target:
        while line := await asyncio.to_thread(sys.stdin.readline):
            deltas, due_s, to_the_end = json.loads(line)
            print(json.dumps(await timed(target, Script(deltas, due_s), to_the_end)), flush=True)


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
