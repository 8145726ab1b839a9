"""First audio and stalls by each way into one server: do the clients and frameworks add anything?

Run `python -m firstword_bench.routes` in a checkout. The routes take turns at each reply, from the
harness's corpus and from fresh replies that nothing was tuned on. Each framework runs in a virtual
environment with its own pins. `--replies 32` takes the whole corpus, and six minutes or more.
"""

import asyncio
import contextlib
import itertools
import json
import os
import statistics
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

import click

from firstword.engines.piper.catalogue import published_voice
from firstword.settings import default_cache_dir
from firstword_bench.frameworks import framework_python, search_path
from firstword_bench.listening import fresh_replies
from firstword_bench.routes_worker import CLIENT, LIVEKIT, PIPECAT, PIPER, RATE_HZ, Timing, timed
from firstword_harness import loads
from firstword_harness.corpus import Script, read_replies
from firstword_harness.servers import HOST, firstword_server, free_port
from firstword_harness.summary import machine, spread, table
from firstword_harness.targets import Endpoint
from firstword_harness.traces import read_trace

GRPC, WYOMING, WEBSOCKET = "gRPC", "Wyoming", "WebSocket"
ROUTES = (GRPC, CLIENT, PIPECAT, LIVEKIT, WYOMING, WEBSOCKET)
FRAMEWORKS = {PIPECAT: "pipecat", PIPER: "pipecat", LIVEKIT: "livekit"}
MOST_FIRST_AUDIO_MS = {50: (65, 110), 12: (300, 450)}  # The median and p95, by tokens a second.
UNEVEN_RATES = (8, 12, 20, 50)
MOST_ADDED_MS = 5
# Speaks a script, either to its end or only until it is first heard.
Route = Callable[[Script, bool], Awaitable[Timing]]


@contextlib.asynccontextmanager
async def _in_worker(name: str, argument: str) -> AsyncIterator[Route]:
    python, environment = sys.executable, os.environ | {"LOGURU_LEVEL": "ERROR"}
    if framework := FRAMEWORKS.get(name):
        python = str(framework_python(framework))
        # Pipecat's Piper needs the packages that its own release brought.
        environment["PYTHONPATH"] = search_path(framework, newest=name != PIPER)
    pipe, command = asyncio.subprocess.PIPE, ["-m", "firstword_bench.routes_worker", name, argument]
    worker = await asyncio.create_subprocess_exec(
        python, *command, stdin=pipe, stdout=pipe, env=environment
    )
    jobs, answers = worker.stdin, worker.stdout
    assert jobs
    assert answers

    async def route(script: Script, to_the_end: bool) -> Timing:
        jobs.write(json.dumps([script.deltas, script.due_s, to_the_end]).encode() + b"\n")
        if not (answer := await answers.readline()):
            raise click.ClickException(f"{name} failed, as shown above")
        return Timing(*json.loads(answer))

    try:
        yield route
    finally:
        jobs.close()
        await worker.wait()


@contextlib.asynccontextmanager
async def open_routes(names: Sequence[str], voice: str | None) -> AsyncIterator[dict[str, Route]]:
    wyoming, http = (f"{HOST}:{free_port()}" for _ in range(2))
    flags = [f"--wyoming={wyoming}", f"--http={http}"]
    async with contextlib.AsyncExitStack() as stack:
        enter = stack.enter_async_context
        server = await enter(firstword_server(*filter(None, [voice]), flags=flags))
        address = server.endpoint.url.removeprefix("grpc://")
        options = {"format": {"sample_rate_hz": RATE_HZ}}
        endpoints = {
            GRPC: Endpoint(address, options=options),
            WYOMING: Endpoint(f"wyoming://{wyoming}"),
            WEBSOCKET: Endpoint(f"ws://{http}", options=options),
        }
        routes: dict[str, Route] = {}
        for name in names:
            if name in endpoints:
                routes[name] = partial(timed, await enter(endpoints[name].connect()))
            elif name == PIPER:
                model = published_voice(voice or "", default_cache_dir()).model
                routes[name] = await enter(_in_worker(name, str(model)))
            else:
                routes[name] = await enter(_in_worker(name, address))
        for route in routes.values():
            await route(Script.paced(loads.WARM_UP), True)
        yield routes


async def in_turn(routes: dict[str, Route], scripts: Sequence[Script]) -> dict[str, list[Timing]]:
    """First audio, on an idle server."""
    timings: dict[str, list[Timing]] = {name: [] for name in routes}
    for turn, script in enumerate(scripts):
        for name in loads.rotated(list(routes), turn):
            timings[name].append(await routes[name](script, False))
    return timings


async def at_once(routes: dict[str, Route], scripts: Sequence[Script]) -> dict[str, list[Timing]]:
    """Stalls, which need whole replies. Each route starts at a reply of its own, to save time."""

    async def run(route: Route, first: int) -> list[Timing]:
        timings = [await route(script, True) for script in loads.rotated(scripts, first)]
        return loads.rotated(timings, -first)

    results = await asyncio.gather(*map(run, routes.values(), range(len(routes))))
    return dict(zip(routes, results, strict=True))


def report_first_audio(
    title: str, timings: dict[str, list[Timing]], most: tuple[int, int] | None
) -> bool:
    target = f" (at most {most[0]} / {most[1]} by gRPC)" if most else ""
    added_heading = f"after gRPC, median (at most {MOST_ADDED_MS})"
    rows = [[title, f"first audio in ms, median / p95{target}", added_heading, "met"]]
    for name, values in timings.items():
        times = spread([timing.first_audio_ms for timing in values])
        pairs = zip(values, timings[GRPC], strict=True)
        added = statistics.median(a.first_audio_ms - b.first_audio_ms for a, b in pairs)
        if name == GRPC:
            met = not most or (times["p50"] <= most[0] and times["p95"] <= most[1])
        else:
            met = added <= MOST_ADDED_MS
        verdict = "-" if name == PIPER else "yes" if met else "NO"
        rows.append([name, f"{times['p50']:.1f} / {times['p95']:.1f}", f"{added:+.1f}", verdict])
    return _print(rows)


def report_stalls(title: str, timings: dict[str, list[Timing]]) -> bool:
    rows = [[title, "replies that stalled, by number (none)", "longest stall in ms", "met"]]
    for name, values in timings.items():
        stalled = [str(number) for number, timing in enumerate(values, 1) if timing.stall_ms]
        longest = max(timing.stall_ms for timing in values)
        verdict = "-" if name == PIPER else "NO" if stalled else "yes"
        rows.append([name, " ".join(stalled) or "none", f"{longest:.0f}", verdict])
    return _print(rows)


def _print(rows: list[list[str]]) -> bool:
    print(table(rows), end="\n\n", flush=True)
    return all(row[-1] != "NO" for row in rows)


async def measure(names: list[str], voice: str | None, replies: int, trace: Path | None) -> bool:
    met = []
    async with open_routes(names, voice) as routes:
        if trace:
            scripts = read_trace(trace)[:replies]
            met.append(report_first_audio("trace", await in_turn(routes, scripts), None))
            return all([*met, report_stalls("trace", await at_once(routes, scripts))])
        for corpus, texts in {"corpus": read_replies(), "fresh": fresh_replies()}.items():
            texts = texts[:replies]
            for rate, most in MOST_FIRST_AUDIO_MS.items():
                timings = await in_turn(routes, [Script.paced(text, rate) for text in texts])
                met.append(report_first_audio(f"{corpus}, {rate} tokens a second", timings, most))
            scripts = list(map(Script.uneven, texts, itertools.cycle(UNEVEN_RATES)))
            title = f"{corpus}, uneven, at {UNEVEN_RATES} in turn"
            met.append(report_stalls(title, await at_once(routes, scripts)))
    return all(met)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option(
    "--route",
    "names",
    type=click.Choice([*ROUTES, PIPER]),
    multiple=True,
    help=f"Only these, beside gRPC. {PIPER} runs only if named, and needs a Piper --voice.",
)
@click.option("--voice", help="If not the server's default.")
@click.option("--replies", type=click.IntRange(1), default=12, help="From each corpus.")
@click.option("--trace", type=click.Path(path_type=Path), help="Replay this instead.")
def main(names: Sequence[str], voice: str | None, replies: int, trace: Path | None) -> None:
    print(f"{voice or 'The default voice'}, on {machine()}\n")
    chosen = list(dict.fromkeys([GRPC, *(names or ROUTES)]))
    sys.exit(0 if asyncio.run(measure(chosen, voice, replies, trace)) else 1)


if __name__ == "__main__":
    main()
