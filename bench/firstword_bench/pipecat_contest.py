"""Times one framework's contenders in turn, inside that framework's environment.

Takes its job as JSON on standard input, and prints each contender's first audio for each reply.
"""

import asyncio
import contextlib
import json
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any

from firstword_client import AsyncClient
from firstword_harness import loads
from firstword_harness.corpus import PACES
from firstword_harness.targets import Audio, Endpoint, Event, Outcome, Target

RAW, CLIENT = "raw gRPC", "Python client"
PIPECAT, PIPER, LIVEKIT = "Pipecat", "Pipecat's Piper", "LiveKit"
RATE_HZ = 24_000  # Both frameworks' default.
SEED = 1  # The same speech for all, so that only what lies between them and the server differs.


class ClientTarget:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client

    async def begin(self) -> None:
        self._utterance = self._client.speak(sample_rate_hz=RATE_HZ, seed=SEED)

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

    async with TTS(address, seed=SEED) as tts:
        yield LiveKitTarget(tts)


def _contenders(
    framework: str, address: str, model: Path
) -> dict[str, AbstractAsyncContextManager[Target]]:
    raw = Endpoint(address, options={"seed": SEED, "format": {"sample_rate_hz": RATE_HZ}})
    if framework == "livekit":
        return {RAW: raw.connect(), CLIENT: _client(address), LIVEKIT: _livekit(address)}
    from firstword_bench.pipecat_pipeline import pipeline_of, piper_service
    from firstword_client.pipecat import FirstwordTTSService

    ours = FirstwordTTSService(address, options={"seed": SEED})
    return {
        RAW: raw.connect(),
        PIPECAT: pipeline_of(ours),
        PIPER: pipeline_of(piper_service(model)),
    }


async def contest(
    framework: str, address: str, model: str, pace: str, texts: list[str]
) -> dict[str, list[float | None]]:
    """Every contender speaks a reply before any speaks the next, in an order that rotates."""
    async with contextlib.AsyncExitStack() as stack:
        targets = [
            (name, await stack.enter_async_context(contender))
            for name, contender in _contenders(framework, address, Path(model)).items()
        ]
        times: dict[str, list[float | None]] = {name: [] for name, _ in targets}
        for turn, script in enumerate([PACES["whole"](loads.WARM_UP), *map(PACES[pace], texts)]):
            for name, target in targets:
                reply = await loads.alone(target, script)
                await target.cancel()  # Nobody plays the reply, and the server should know.
                if turn:
                    times[name].append(reply.first_audio_ms)
            targets.append(targets.pop(0))
    return times


if __name__ == "__main__":
    print(json.dumps(asyncio.run(contest(**json.load(sys.stdin)))))
