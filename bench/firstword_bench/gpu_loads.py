"""Times an engine by itself, and behind a server."""

import itertools
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Any

import numpy as np

from firstword.audio import Floats
from firstword.engines.engine import Engine
from firstword.runtimes import StepControl
from firstword_bench.gpu_checks import begin
from firstword_harness import loads
from firstword_harness.corpus import read_replies
from firstword_harness.player import AUDIBLE
from firstword_harness.servers import Server
from firstword_harness.summary import Figures, spread, summarise

STEP_AUDIO_S = 1.4


def sentences() -> list[str]:
    """The corpus's sentences that are plain prose."""
    found = (each for reply in read_replies() for each in re.split(r"(?<=[.!?]) ", reply))
    return [each for each in found if re.match(r"[A-Z].*[.!?]$", each)]


def first_audio(engine: Engine[Any], text: str) -> Floats:
    """Does what lies between a segment's close and its first audible sample."""
    speech = begin(engine, text)
    engine.plan([speech], StepControl())
    while True:
        (piece,) = engine.advance([speech], 1, StepControl())
        if not speech.remaining or np.abs(piece).max(initial=0) > AUDIBLE:
            return piece


def milliseconds(speak: Callable[[str], Floats], texts: Sequence[str], *, warm: bool) -> Figures:
    """With `warm`, each text is spoken once beforehand, so that none has a new shape."""
    for text in texts if warm else texts[:1]:
        speak(text)
    times = []
    for text in texts:
        start = perf_counter()
        speak(text)
        times.append((perf_counter() - start) * 1000)
    return spread(times)


def throughput(engine: Engine[Any], texts: Sequence[str], seconds: float) -> float:
    """Seconds of audio a second, text work included, with every worker's batch kept full."""
    supply, rate, start = itertools.cycle(texts), engine.voice.sample_rate, perf_counter()

    def work(_: int) -> int:
        samples, speaking = 0, list[Any]()
        while not samples or perf_counter() < start + seconds:
            fresh = [
                begin(engine, next(supply)) for _ in range(engine.device.batch - len(speaking))
            ]
            engine.plan(fresh, StepControl())
            speaking += fresh
            samples += sum(
                map(len, engine.advance(speaking, round(STEP_AUDIO_S * rate), StepControl()))
            )
            speaking = [speech for speech in speaking if speech.remaining]
        return samples

    with ThreadPoolExecutor(engine.device.workers) as threads:
        samples = sum(threads.map(work, range(engine.device.workers)))
    return samples / rate / (perf_counter() - start)


async def listeners(server: Server, texts: Sequence[str], count: int, seconds: float) -> Figures:
    before = server.cpu_seconds()
    crowd = await loads.listeners([server.endpoint] * count, texts, seconds)
    replies = [reply for listener in crowd for reply in listener]
    audio_s = sum(reply.player.audio_s for reply in replies)
    cpu_ms = 1000 * (server.cpu_seconds() - before) / max(audio_s, 1e-9)
    return summarise(replies) | {"server_cpu_ms_per_audio_s": cpu_ms}
