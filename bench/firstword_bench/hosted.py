"""What the host for engines adds to first audio, and how soon it answers a cancel.

Run as `python -m firstword_bench.hosted`. Exits with 1 if a target is missed. The engine takes no
time, so all of the server's `synthesis_ms` is the host's, or the trimming and encoding after it.
"""

import asyncio
import ctypes
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import click
import numpy as np

from firstword.engines.hosted.worker import Job, Samples, Setup
from firstword_client import Client
from firstword_harness.servers import firstword_server

ADDED_TARGET_MS, CANCEL_TARGET_MS = 3, 10
RATE, SEGMENT_SECONDS, PIECE_SECONDS = 44_100, 3, 0.16
STUCK_SECONDS = 0.1
UTTERANCES, CANCELS = 100, 30


class Instant:
    """An adapter whose audio is made beforehand."""

    settings: ClassVar[dict[str, Any]] = {}
    sample_rate = RATE
    languages = ("en",)

    def __init__(self, setup: Setup) -> None:
        self._tone = np.sin(np.arange(RATE * SEGMENT_SECONDS, dtype=np.float32) / 20) / 4

    def speak(self, job: Job) -> Samples | Iterator[Samples]:
        if job.text == "Stuck.":  # In native code that holds the GIL.
            ctypes.PyDLL(None).usleep(round(STUCK_SECONDS * 1e6))
        return self._stream() if job.text == "Streamed." else self._tone

    def _stream(self) -> Iterator[Samples]:
        for _ in range(2):
            yield self._tone[: round(PIECE_SECONDS * RATE)]
            time.sleep(0.01)


def added_ms(client: Client, text: str) -> float:
    time.sleep(0.01)
    utterance = client.speak(text)
    for _ in utterance:
        pass
    assert utterance.ended
    return float(utterance.ended.synthesis_ms)


def cancel_ms(client: Client) -> float:
    utterance = client.speak("Stuck.")
    time.sleep(STUCK_SECONDS / 3)
    start = time.perf_counter()
    utterance.cancel()
    while not utterance.ended:
        time.sleep(0.0001)
    taken = time.perf_counter() - start
    time.sleep(STUCK_SECONDS)
    return taken * 1000


def measure(address: str) -> bool:
    with Client(address) as client:
        results = {
            f"Added, {SEGMENT_SECONDS} s at once": (
                [added_ms(client, "Whole.") for _ in range(UTTERANCES)],
                ADDED_TARGET_MS,
            ),
            f"Added, {PIECE_SECONDS * 1000:.0f} ms pieces": (
                [added_ms(client, "Streamed.") for _ in range(UTTERANCES)],
                ADDED_TARGET_MS,
            ),
            "Cancel, worker stuck": ([cancel_ms(client) for _ in range(CANCELS)], CANCEL_TARGET_MS),
        }
    for name, (times, target) in results.items():
        median, high = np.percentile(times, [50, 95])
        click.echo(f"{name:24} median {median:.2f} ms, 95th {high:.2f} ms (target {target} ms)")
    return all(np.median(times) < target for times, target in results.values())


async def main(folder: Path) -> bool:
    (package := folder / "instant-1.dist-info").mkdir()
    (package / "entry_points.txt").write_text(
        "[firstword.engines]\ninstant = firstword_bench.hosted:Instant\n"
    )
    os.environ["PYTHONPATH"] = str(folder)
    voice = folder / "instant.toml"
    voice.write_text(f'engine = "instant"\npython = {json.dumps(sys.executable)}\n')
    async with firstword_server(str(voice)) as server:
        return await asyncio.to_thread(measure, server.endpoint.address.removeprefix("grpc://"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not asyncio.run(main(Path(scratch))))
