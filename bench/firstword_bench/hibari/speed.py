"""Start-up, first audio, throughput and listeners, at the client."""

import asyncio
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from time import perf_counter

import psutil

from firstword.settings import Settings
from firstword_bench.compare.lab import Findings
from firstword_bench.gpu_checks import PIPER_VOICE
from firstword_bench.hibari import stock
from firstword_bench.hibari.stock import VOICE
from firstword_harness import loads
from firstword_harness.corpus import Script
from firstword_harness.servers import Server, firstword_server
from firstword_harness.summary import Figures, holds, spread, summarise, summary_table, table
from firstword_harness.targets import Endpoint

ROUNDS, ROUND_SECONDS = 3, 4
LISTENING_SECONDS = 6
TIMED_REPLIES = 60


async def start(texts: Sequence[str]) -> Findings:
    """The first start has an empty cache folder. The replies overfill the phrase cache."""
    findings, rows = Findings(), [["start", "seconds to serve", "peak memory, MB"]]
    with tempfile.TemporaryDirectory() as folder:
        for name, most in (("first", 5), ("warm", 1.5)):
            flags = [f"--cache-dir={folder}"]
            async with firstword_server(VOICE, flags=flags, cache_mb=Settings.cache_mb) as server:
                seconds = perf_counter() - server.launched_at
                await loads.throughput([server.endpoint] * loads.CALLERS, texts)
                memory = server.memory_mb()
            rows.append([name, f"{seconds:.2f}", f"{memory:.0f}"])
            findings.check(f"{name} start, seconds", seconds, "<=", most)
            findings.check(f"{name} start, MB with the phrase cache full", memory, "<", 250)
    findings.tables.append(table(rows))
    return findings


async def first_audio(texts: Sequence[str]) -> Findings:
    """They take turns, each after the same rest."""
    times: dict[str, list[float]] = {"Firstword": [], "stock, in-process": [], "a core busy": []}
    ours, theirs, busy = times.values()
    stock.stock()
    async with firstword_server(VOICE) as server, server.endpoint.connect() as target:

        async def timed(text: str) -> float:
            return (await loads.alone(target, Script.whole(text))).first_audio_ms or float("inf")

        await loads.warm_up(target)
        for text in texts[:TIMED_REPLIES]:
            ours.append(await timed(text))
            await asyncio.sleep(loads.SETTLE_S)
            theirs.append(stock.first_sentence_ms(text))
        with _busy_core():
            busy += [await timed(text) for text in texts[:TIMED_REPLIES]]
    figures = {name: spread(values) for name, values in times.items()}
    rows = [[name, f"{of['p50']:.2f}", f"{of['p95']:.2f}"] for name, of in figures.items()]
    findings = Findings(figures, [table([["first audio, ms", "p50", "p95"], *rows])])
    idle, peer, loaded = figures.values()
    findings.check("times sooner than stock (goal 5)", peer["p50"] / idle["p50"], ">=", 3)
    findings.check("p95 with a core busy, times the idle", loaded["p95"] / idle["p95"], "<=", 2)
    return findings


async def throughput(texts: Sequence[str]) -> Findings:
    """The client shares the server's cores, whether those are two or one."""
    cores, loop = sorted(os.sched_getaffinity(0))[:2], asyncio.get_running_loop()
    names = "Firstword, two cores", "Firstword, one core", "stock, two processes"
    rates: dict[str, list[float]] = {name: [] for name in names}
    async with contextlib.AsyncExitStack() as stack:
        servers = []
        for count in (2, 1):
            with _pinned(cores[:count]):
                servers.append((count, await stack.enter_async_context(firstword_server(VOICE))))
        stack.enter_context(_pinned(cores))
        pool = stack.enter_context(stock.processes(2))
        for seconds in (0.5, *[ROUND_SECONDS] * ROUNDS):  # The first is to warm up.
            for name, (count, server) in zip(names, servers, strict=False):
                with _pinned(cores[:count]):
                    rates[name].append(await speech_per_second(server, texts, seconds))
            work = partial(stock.speech_per_second, texts, seconds)
            made = await asyncio.gather(*(loop.run_in_executor(pool, work) for _ in range(2)))
            rates[names[2]].append(sum(made))
    figures = {name: statistics.median(values[1:]) for name, values in rates.items()}
    rows = [[name, f"{rate:.0f}"] for name, rate in figures.items()]
    findings = Findings(figures, [table([["", "seconds of speech a second"], *rows])])
    two, one, peer = figures.values()
    findings.check("times stock's speech a second (goal 2)", two / peer, ">=", 1.25)
    findings.check("two cores, times one", two / one, ">=", 1.8)
    return findings


async def listeners(texts: Sequence[str]) -> Findings:
    """It finds the most that Piper holds, and tries the default voice with four times that."""
    piper, trials = await most_listeners(PIPER_VOICE, texts)
    count = max(1, 4 * piper)
    async with firstword_server(VOICE) as server:
        ours = trials[f"{VOICE}, {count}"] = await _crowd(server.endpoint, texts, count)
    findings = Findings(trials, [summary_table("listeners", trials, "first_audio_ms", "stall_ms")])
    troubles = ours["stalled"] + ours["refused"] + ours["failed"]
    what = f"replies stalled, refused or failed at four times Piper's {piper} listeners"
    findings.check(what, troubles if piper else None, "=", 0)
    return findings


async def most_listeners(voice: str, texts: Sequence[str]) -> tuple[int, Figures]:
    trials = {}
    async with firstword_server(voice) as server:

        async def trial(count: int) -> bool:
            trials[f"{voice}, {count}"] = found = await _crowd(server.endpoint, texts, count)
            return holds(found)

        guess = 0.6 * await speech_per_second(server, texts, ROUND_SECONDS)
        return await loads.most_held(trial, guess), trials


async def speech_per_second(server: Server, texts: Sequence[str], seconds: float) -> float:
    callers = [server.endpoint] * loads.CALLERS
    return (await loads.throughput(callers, loads.repeated(texts), seconds)).speech_per_second


async def _crowd(endpoint: Endpoint, texts: Sequence[str], count: int) -> Figures:
    heard = await loads.listeners([endpoint] * count, texts, LISTENING_SECONDS)
    return summarise(reply for replies in heard for reply in replies)


@contextlib.contextmanager
def _pinned(cores: Sequence[int]) -> Iterator[None]:
    """Keeps this process, and those that it starts meanwhile, to these cores."""

    def pin(allowed: Sequence[int]) -> None:
        for thread in psutil.Process().threads():
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(thread.id, allowed)

    before = sorted(os.sched_getaffinity(0))
    pin(cores)
    try:
        yield
    finally:
        pin(before)


@contextlib.contextmanager
def _busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinner:
        try:
            os.sched_setaffinity(spinner.pid, [max(os.sched_getaffinity(0))])
            yield
        finally:
            spinner.kill()
