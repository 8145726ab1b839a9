"""One listener on an idle machine: starting up, first audio, cancels and the phrase cache."""

import asyncio
import contextlib
import statistics
from time import perf_counter

from firstword_bench.compare.lab import (
    EXACT,
    FAST,
    PIPER,
    SHERPA,
    SPLIT,
    WYOMING,
    Findings,
    Lab,
    percentile,
)
from firstword_harness import loads
from firstword_harness.corpus import PACES, Script
from firstword_harness.replay import Reply, speak
from firstword_harness.servers import HOST, firstword_server, free_port
from firstword_harness.summary import summarise, summary_table, table
from firstword_harness.targets import Endpoint, Target

CONTENDERS = (FAST, EXACT, SPLIT, SHERPA, PIPER, WYOMING)
CANCELS_PER_ROUND = 20
WATCH_S = 0.25  # How long the processor is watched after each cancel.
IDLE_CORES = 0.02
CACHE_MB = 64


async def start(lab: Lab) -> Findings:
    """From launch to hearing a first reply, since wyoming-piper loads its voice only then."""
    seconds: dict[str, list[float]] = {FAST: [], WYOMING: []}
    memory = {}
    for launch in range(1 + lab.rounds):
        for name in seconds:
            async with lab.start(name) as server, server.endpoint.connect() as target:
                reply = await speak(target, Script.whole("Hello."))
                if launch:  # The first fills the caches on disk.
                    heard_at = reply.player.first_audio_at or perf_counter()
                    seconds[name].append(heard_at - server.launched_at)
                if launch == lab.rounds:
                    for text in lab.texts:
                        await speak(target, Script.whole(text))
                    memory[name] = server.memory_mb()
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    rows = [[name, f"{medians[name]:.2f}", f"{memory[name]:.0f}"] for name in seconds]
    found = Findings(
        {"seconds": seconds, "memory_mb": memory},
        [table([["server", "launch to first audio, s", "peak memory, MB"], *rows])],
    )
    found.check("Warm start, to first audio, s", medians[FAST], "<", 2)
    found.check("Peak memory with one voice, MB", memory[FAST], "<", 300)
    found.check("Peak memory against wyoming-piper's, MB", memory[FAST], "<", memory[WYOMING])
    return found


def same_segments(ours: Reply) -> Script:
    """Our segments as spoken, each due with its last character: no look-ahead, no text work."""
    script = ours.script
    ends = (len(script.text[: segment.text_end].rstrip()) for segment in ours.segments)
    due_s = [script.due_s[script.delta_reaching(end)] for end in ends]
    # The empty delta starts the clock when the first token would have come.
    return Script(["", *(segment.spoken_form for segment in ours.segments)], [0.0, *due_s])


async def _contest(lab: Lab, pace: str) -> Findings:
    """Every contender speaks a reply before any speaks the next, in an order that rotates."""
    names = (FAST, WYOMING) if lab.wyoming_only else CONTENDERS
    replies: dict[str, list[Reply]] = {name: [] for name in names}
    async with contextlib.AsyncExitStack() as stack:
        targets: dict[str, Target] = {}
        for name in names:
            server = await stack.enter_async_context(lab.start(name))
            targets[name] = await stack.enter_async_context(server.endpoint.connect())
            if name == FAST:  # The split graph is handed clauses, and not our parts of them.
                by_clause = Endpoint(server.endpoint.address, options={"wait_for_clause": True})
                clauses = await stack.enter_async_context(by_clause.connect())
        for target in targets.values():
            for text in lab.texts[:2]:
                await speak(target, Script.whole(text))
        for turn, text in enumerate(lab.texts):
            script = PACES[pace](text)
            for name in (*names[turn % len(names) :], *names[: turn % len(names)]):
                sent = same_segments(await speak(clauses, script)) if name == SPLIT else script
                replies[name].append(await loads.alone(targets[name], sent))
    figures = {name: summarise(replies[name]) for name in names}
    found = Findings(
        figures, [summary_table(pace, figures, "first_audio_ms", "stall_ms", "whole_reply_ms")]
    )
    lost = sum(figures[FAST][count] for count in ("stalled", "refused", "silent"))
    found.check(f"Replies stalled, refused or silent, {pace}", lost, "=", 0)
    return found


def _times_sooner(found: Findings, peer: str) -> float | None:
    ours, theirs = (percentile(found.figures[n], "first_audio_ms", "p50") for n in (FAST, peer))
    return theirs / ours if ours and theirs else None


async def paced(lab: Lab) -> Findings:
    """At 50 tokens a second."""
    found = await _contest(lab, "paced")
    found.check("Times sooner than wyoming-piper, paced", _times_sooner(found, WYOMING), ">=", 4)
    return found


async def whole(lab: Lab) -> Findings:
    found = await _contest(lab, "whole")
    found.check("Times sooner than wyoming-piper, whole", _times_sooner(found, WYOMING), ">=", 4)
    if lab.wyoming_only:
        return found
    found.check("Times sooner than the split graph, whole", _times_sooner(found, SPLIT), ">=", 1.5)
    found.check("Times sooner than our own exact, whole", _times_sooner(found, EXACT), ">=", 1)
    return found


async def interfaces(lab: Lab) -> Findings:
    """One server's three ports take turns at each reply, sent whole."""
    addresses = {protocol: f"{HOST}:{free_port()}" for protocol in ("wyoming", "http")}
    flags = [f"--{protocol}={address}" for protocol, address in addresses.items()]
    async with contextlib.AsyncExitStack() as stack:
        server = await stack.enter_async_context(firstword_server(lab.voice, flags=flags))
        endpoints = [server.endpoint, *(Endpoint(f"{p}://{a}") for p, a in addresses.items())]
        targets = {e.protocol: await stack.enter_async_context(e.connect()) for e in endpoints}
        replies: dict[str, list[Reply]] = {name: [] for name in targets}
        for target in targets.values():
            await loads.warm_up(target)
        for text in lab.texts:
            for name, target in targets.items():
                replies[name].append(await loads.alone(target, Script.whole(text)))
    figures = {name: summarise(replies[name]) for name in replies}
    found = Findings(figures, [summary_table("", figures, "first_audio_ms")])
    for name in addresses:
        theirs, ours = (percentile(figures[n], "first_audio_ms", "p50") for n in (name, "grpc"))
        later = theirs - ours if theirs and ours else None
        found.check(f"First audio after gRPC's, {name}, ms", later, "<=", 10)
    return found


async def cancel(lab: Lab) -> Findings:
    replies, busy_s = [], 0.0
    async with lab.start(FAST) as server, server.endpoint.connect() as target:
        await loads.warm_up(target)
        for seed in range(CANCELS_PER_ROUND * lab.rounds):
            replies.append(await loads.interrupted(target, lab.texts, seed))
            before = server.cpu_seconds()
            await asyncio.sleep(WATCH_S)
            busy_s += server.cpu_seconds() - before
    summary, cores = summarise(replies), busy_s / (WATCH_S * len(replies))
    found = Findings(
        summary | {"cores_afterwards": cores}, [summary_table("", {FAST: summary}, "cancel_ms")]
    )
    found.check("Cancel p95, ms", percentile(summary, "cancel_ms", "p95"), "<=", 20)
    found.check(f"Cores busy in the {WATCH_S} s after a cancel", cores, "<=", IDLE_CORES)
    return found


async def cache(lab: Lab) -> Findings:
    async with (
        firstword_server(lab.voice, flags=["--share-cache"], cache_mb=CACHE_MB) as server,
        server.endpoint.connect() as target,
    ):
        await loads.warm_up(target)
        figures = {
            name: summarise([await loads.alone(target, Script.whole(t)) for t in lab.texts])
            for name in ("first time", "again")
        }
    found = Findings(figures, [summary_table("", figures, "first_audio_ms", "whole_reply_ms")])
    hit_ms = percentile(figures["again"], "first_audio_ms", "p50")
    found.check("First audio on a cache hit, median, ms", hit_ms, "<", 5)
    return found
