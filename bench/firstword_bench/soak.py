"""Does a server stay the same over many utterances, from clients that cancel, drop and dawdle?

python -m firstword_bench.soak [--utterances 10000] [--voice V] [--json FILE]
"""

import asyncio
import collections
import json
import random
import sys
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any

import click
import grpc
import numpy as np

from firstword.settings import DEFAULT_VOICE, Settings
from firstword_client.v1 import speech_pb2 as wire
from firstword_client.v1 import speech_pb2_grpc
from firstword_harness.corpus import read_replies
from firstword_harness.player import Player
from firstword_harness.servers import Server, firstword_server
from firstword_harness.summary import Figures, machine, table
from firstword_harness.targets import Audio, authorisation

SHARES = {"completed": 0.67, "cancelled": 0.30, "dropped": 0.02, "slow": 0.01}
UTTERANCES_PER_CALL = 100  # At most, since some calls are dropped.
PATIENCE_S = 120
PARTS = 10  # The first is the warm-up.
MOST_MEMORY_DRIFT, MOST_P95_GROWTH = 0.05, 1.25
# Without a growing window, a reader that pauses holds up the server's writes.
CHANNEL = [("grpc.use_local_subchannel_pool", 1), ("grpc.http2.bdp_probe", 0)]


@dataclass
class Record:
    kind: str
    first_audio_ms: float | None = None
    memory_mb: float = 0.0
    faults: list[str] = field(default_factory=list)


class Call:
    """One stream, on which utterances follow one another."""

    def __init__(self, channel: grpc.aio.Channel) -> None:
        stub: Any = speech_pb2_grpc.SpeechServiceStub(channel)
        self._call = stub.Synthesize(metadata=tuple(authorisation().items()))
        self._ended: dict[str, Record] = {}

    async def speak(self, record: Record, text: str, dice: random.Random) -> None:
        name, player, rate = str(len(self._ended)), Player(), 0
        interrupted = record.kind in ("cancelled", "dropped")
        await self._send(name, start=wire.Start(seed=dice.getrandbits(63)))
        sent_at = perf_counter()
        # An LLM that is interrupted has not finished, so the cancel always finds it open.
        await self._send(name, text=f"{text} And then " if interrupted else text)
        to_cancel = record.kind == "cancelled"
        if not interrupted:
            await self._send(name, finish=wire.Finish())
        elif to_cancel and dice.random() < 0.3:
            await self._send(name, cancel=wire.Cancel())
            to_cancel = False
        while not (response := await self._read(name)).HasField("ended"):
            rate = rate or response.started.format.sample_rate_hz
            if record.kind == "slow":
                await asyncio.sleep(0.05)
            elif response.audio:
                player.feed(Audio(response.audio, rate), perf_counter())
                if record.kind == "dropped":
                    self._call.cancel()
                    return
                if to_cancel:
                    await self._send(name, cancel=wire.Cancel())
                    await self._send(name, text="a delta that was in flight.")
                    to_cancel = False
        self._ended[name] = record
        if player.first_audio_at:
            record.first_audio_ms = (player.first_audio_at - sent_at) * 1000
        expected = wire.END_REASON_CANCELLED if interrupted else wire.END_REASON_COMPLETED
        if response.ended.reason != expected:
            record.faults.append(f"wrong end: {response.ended.error_message or record.kind}")
        elif record.kind == "completed" and not player.first_audio_at:
            record.faults.append("no audio")

    async def close(self) -> None:
        """Reads to the end, where anything that came after the last `ended` would show."""
        if not self._call.done():
            await self._call.done_writing()
            while (response := await self._call.read()) is not grpc.aio.EOF:
                self._note_late(response)

    async def _send(self, name: str, **action: Any) -> None:
        await self._call.write(wire.SynthesizeRequest(utterance_id=name, **action))

    async def _read(self, name: str) -> wire.SynthesizeResponse:
        while isinstance(response := await self._call.read(), wire.SynthesizeResponse):
            if response.utterance_id == name:
                return response
            self._note_late(response)
        raise EOFError

    def _note_late(self, response: wire.SynthesizeResponse) -> None:
        kind = response.WhichOneof("event")
        self._ended[response.utterance_id].faults.append(f"{kind} after the end")


async def soak(server: Server, utterances: int, clients: int) -> list[Record]:
    """In the order in which they began."""
    dice, replies = random.Random(0), read_replies()
    kinds = collections.deque(dice.choices(list(SHARES), list(SHARES.values()), k=utterances))
    records: list[Record] = []

    async def converse(call: Call) -> None:
        for _ in range(UTTERANCES_PER_CALL):
            if not kinds:
                break
            records.append(record := Record(kinds.popleft()))
            text = dice.choice(replies)
            if record.kind != "slow":  # Short, so that there are many.
                words = [word for word in text.split() if word.isalpha()] or ["Yes"]
                text = " ".join(dice.choices(words, k=dice.randint(1, 3))).capitalize() + "."
            try:
                await asyncio.wait_for(call.speak(record, text, dice), PATIENCE_S)
            except (TimeoutError, EOFError, grpc.aio.AioRpcError) as error:
                record.faults.append(f"no end: {type(error).__name__}")
            record.memory_mb = server.process.memory_info().rss / 1e6
            if record.kind == "dropped" or record.faults:
                return
        await asyncio.wait_for(call.close(), PATIENCE_S)

    async def client() -> None:
        target = server.endpoint.url.removeprefix("grpc://")
        while kinds:
            async with grpc.aio.insecure_channel(target, CHANNEL) as channel:
                await converse(Call(channel))

    await asyncio.gather(*(client() for _ in range(clients)))
    return records


def judge(records: list[Record]) -> Figures:
    size = len(records) // PARTS
    parts = [records[start : start + size] for start in range(0, size * PARTS, size)]
    memory = [float(np.median([record.memory_mb for record in part])) for part in parts]
    p95 = [_p95(part) for part in parts]
    drift = max(abs(level / memory[1] - 1) for level in memory[1:])
    growth = _p95(records[-3 * size :]) / _p95(records[size : 4 * size])
    faults = collections.Counter(fault for record in records for fault in record.faults)
    return {
        "kinds": collections.Counter(record.kind for record in records),
        "faults": faults,
        "memory_mb": memory,
        "p95_first_audio_ms": p95,
        "memory_drift": drift,
        "p95_growth": growth,
        "passed": not faults and drift <= MOST_MEMORY_DRIFT and growth <= MOST_P95_GROWTH,
    }


def _p95(records: list[Record]) -> float:
    times = [record.first_audio_ms for record in records if record.first_audio_ms]
    return float(np.percentile(times, 95)) if times else float("nan")


@click.command()
@click.option("--utterances", type=click.IntRange(PARTS), default=10_000, show_default=True)
@click.option("--clients", type=click.IntRange(1), default=4, show_default=True)
@click.option("--voice", default=DEFAULT_VOICE, show_default=True)
@click.option("--cache-mb", default=Settings.cache_mb, help="It must fill in the first tenth.")
@click.option("--json", "json_file", type=click.Path(dir_okay=False, path_type=Path))
def main(utterances: int, clients: int, voice: str, cache_mb: int, json_file: Path | None) -> None:
    """Exits with 1 if an utterance went wrong, or memory or first audio was not steady."""

    async def run() -> Figures:
        async with firstword_server(voice, cache_mb=cache_mb) as server:
            start = perf_counter()
            records = await soak(server, utterances, clients)
            return judge(records) | {"seconds": perf_counter() - start, "machine": machine()}

    figures = asyncio.run(run())
    columns = enumerate(zip(figures["memory_mb"], figures["p95_first_audio_ms"], strict=True), 1)
    rows = [[str(part), f"{memory:.1f}", f"{p95:.1f}"] for part, (memory, p95) in columns]
    print(table([["tenth", "memory, MB", "p95 first audio, ms"], *rows]))
    print(f"{utterances} utterances in {figures['seconds']:.0f} s: {dict(figures['kinds'])}")
    print(f"faults: {dict(figures['faults']) or 'none'}")
    print(f"memory: at most {figures['memory_drift']:.1%} from its level in the second tenth")
    print(f"p95 first audio, last three tenths over tenths 2 to 4: {figures['p95_growth']:.2f}")
    print("passed" if figures["passed"] else "FAILED")
    if json_file:
        json_file.write_text(json.dumps(figures, indent=1))
    sys.exit(not figures["passed"])


if __name__ == "__main__":
    main()
