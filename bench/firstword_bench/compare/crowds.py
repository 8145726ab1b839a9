"""A busy machine: audio per second, and how many listeners it holds."""

import contextlib
import math
import os
import statistics
from collections.abc import Sequence
from dataclasses import asdict
from time import perf_counter
from unittest.mock import patch

from firstword.runtimes.cpus import available_cpus
from firstword_bench.compare.lab import (
    AVX2,
    EXACT,
    FAST,
    FLOAT32,
    PIPER,
    WYOMING,
    Findings,
    Lab,
    percentile,
)
from firstword_harness import loads
from firstword_harness.servers import Server, firstword_server
from firstword_harness.summary import Figures, holds, summarise, summary_table, table
from firstword_harness.targets import Endpoint

PIPER_PROCESSES = "piper-tts, a single-threaded process a core"
RATES = {
    "audio_per_second": "audio a second",
    "speech_per_second": "non-silent audio a second",
    "audio_per_core_second": "audio a core-second",
}
MEASURES = ("first_audio_ms", "from_mark_ms", "stall_ms", "refusal_ms")
LEAST_LISTENERS = 16
KOKORO_LISTENERS = 2


async def throughput(lab: Lab) -> Findings:
    peers = [WYOMING] if lab.wyoming_only else [WYOMING, PIPER_PROCESSES]
    return await _race(lab, {FAST: 2, EXACT: 1.4}, peers)


async def without_vnni(lab: Lab) -> Findings:
    """The paths of an older CPU. On a newer one, ONNX Runtime still uses all that it has."""
    return await _race(lab, {FLOAT32: 2, AVX2: 2}, [WYOMING])


async def _race(lab: Lab, targets: dict[str, float], peers: Sequence[str]) -> Findings:
    """Each speaks the same replies, in turns. The figure is the median over the rounds."""
    cores = available_cpus()
    async with contextlib.AsyncExitStack() as stack:

        async def started(name: str, threads: int | None = None) -> Server:
            with patch.dict(os.environ, {"ONEDNN_MAX_CPU_ISA": "AVX2"} if name == AVX2 else {}):
                server = await stack.enter_async_context(lab.start(name, threads=threads))
            await loads.throughput([server.endpoint] * 2, lab.texts[:4])
            return server

        runs: dict[str, list[Figures]] = {name: [] for name in (*targets, *peers)}
        servers = {
            name: [await started(PIPER, threads=1) for _ in range(cores)]
            if name == PIPER_PROCESSES
            else [await started(name)]
            for name in runs
        }
        for _ in range(lab.rounds):
            for name, group in servers.items():
                runs[name].append(
                    await _rates(lab, group, 1 if name == PIPER_PROCESSES else 2 * cores)
                )
    rates = {
        name: {rate: statistics.median(run[rate] for run in runs[name]) for rate in RATES}
        for name in runs
    }
    rows = [[name, *(f"{rates[name][rate]:.1f}" for rate in RATES)] for name in rates]
    found = Findings(
        {"rates": rates, "runs": runs}, [table([["seconds made", *RATES.values()], *rows])]
    )
    for name, target in targets.items():
        for rate in ("audio_per_second", "speech_per_second"):
            ratio = rates[name][rate] / rates[WYOMING][rate]
            found.check(f"{name}: times wyoming-piper's {RATES[rate]}", ratio, ">=", target)
    return found


async def _rates(lab: Lab, servers: Sequence[Server], callers_each: int) -> Figures:
    began, before = perf_counter(), sum(server.cpu_seconds() for server in servers)
    made = await loads.throughput([each.endpoint for each in servers] * callers_each, lab.texts)
    cores = (sum(server.cpu_seconds() for server in servers) - before) / (perf_counter() - began)
    return asdict(made) | {"audio_per_core_second": made.audio_per_second / cores}


async def _crowd(lab: Lab, endpoints: Sequence[Endpoint]) -> Figures:
    heard = await loads.listeners(endpoints, lab.texts, lab.seconds)
    return summarise(reply for replies in heard for reply in replies)


async def _warm_crowd(lab: Lab, count: int) -> tuple[Figures, Findings]:
    async with lab.start(FAST) as server:
        await loads.throughput([server.endpoint] * 2, lab.texts[:4])
        summary = await _crowd(lab, [server.endpoint] * count)
    crowds = {str(count): summary}
    return summary, Findings(crowds, [summary_table("listeners", crowds, *MEASURES)])


async def _search(lab: Lab, endpoint: Endpoint, guess: float) -> Findings:
    trials = {}

    async def trial(count: int) -> bool:
        trials[str(count)] = await _crowd(lab, [endpoint] * count)
        return holds(trials[str(count)])

    await loads.throughput([endpoint], lab.texts[:2])
    most = await loads.most_held(trial, guess)
    tables = [summary_table("listeners", trials, *MEASURES), f"Most held with no stall: {most}"]
    return Findings({"most_listeners": most, "trials": trials}, tables)


async def _audio_per_second(lab: Lab, name: str) -> float:
    return float((await lab.figures_of("throughput"))["rates"][name]["audio_per_second"])


async def listeners(lab: Lab) -> Findings:
    count = max(LEAST_LISTENERS, math.ceil(1.25 * await _audio_per_second(lab, WYOMING)))
    summary, found = await _warm_crowd(lab, count)
    found.check(f"{count} listeners: refused or failed", _unserved(summary), "=", 0)
    found.check(f"{count} listeners: replies stalled", summary["stalled"], "=", 0)
    from_mark_ms = percentile(summary, "from_mark_ms", "p95")
    found.check(f"{count} listeners: first audio from the mark, p95, ms", from_mark_ms, "<", 150)
    return found


async def capacity(lab: Lab) -> Findings:
    guess = await _audio_per_second(lab, FAST)
    async with lab.start(FAST) as server:
        return await _search(lab, server.endpoint, 0.8 * guess)


async def overload(lab: Lab) -> Findings:
    count = 3 * max(1, (await lab.figures_of("capacity"))["most_listeners"])
    summary, found = await _warm_crowd(lab, count)
    found.check(f"{count} listeners (3x capacity): stalled or failed", _spoilt(summary), "=", 0)
    refusal_ms = percentile(summary, "refusal_ms", "p95")
    found.check(f"{count} listeners (3x capacity): refusal p95, ms", refusal_ms, "<=", 20)
    return found


async def kokoro(lab: Lab) -> Findings:
    assert lab.kokoro
    async with firstword_server(lab.kokoro) as server:
        found = await _search(lab, server.endpoint, KOKORO_LISTENERS)
    found.check("Kokoro listeners held", found.figures["most_listeners"], ">=", KOKORO_LISTENERS)
    return found


async def neighbours(lab: Lab) -> Findings:
    """One Piper listener, beside as many for Kokoro as it should hold and then far more."""
    assert lab.kokoro
    figures, troubles = {}, 0
    async with firstword_server(lab.kokoro, lab.voice) as server:
        ours, theirs = Endpoint(server.endpoint.address, lab.voice), server.endpoint
        await loads.throughput([ours, theirs], lab.texts[:4])
        for count in (KOKORO_LISTENERS, 4 * KOKORO_LISTENERS):
            crowd = [ours, *[theirs] * count]
            piper, *others = await loads.listeners(crowd, lab.texts, 3 * lab.seconds)
            summary = figures[f"Piper beside {count}"] = summarise(piper)
            figures[f"{count} Kokoro"] = summarise(r for replies in others for r in replies)
            troubles += _spoilt(summary)
    found = Findings(figures, [summary_table("listeners", figures, *MEASURES)])
    found.check("Piper replies stalled or failed beside Kokoro", troubles, "=", 0)
    return found


def _unserved(summary: Figures) -> int:
    return int(summary["refused"] + summary["failed"] + summary["silent"])


def _spoilt(summary: Figures) -> int:
    """Refusing everyone is no way to avoid stalls, so then every reply counts."""
    heard = "first_audio_ms" in summary
    return int(summary["stalled"] + summary["failed"] if heard else summary["replies"])
