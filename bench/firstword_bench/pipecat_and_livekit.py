"""First audio through the Python client, Pipecat and LiveKit, beside raw gRPC and Pipecat's Piper.

Run `python -m firstword_bench.pipecat_and_livekit` in a checkout. Each framework gets a virtual
environment with its own pins, and runs its contest there against one server.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys

import click

from firstword.engines.piper.catalogue import published_voice
from firstword.settings import default_cache_dir
from firstword_bench.pipecat_contest import PIPECAT, PIPER, RAW
from firstword_bench.pipecat_environments import BESIDE_THE_CLIENT, framework_python, search_path
from firstword_harness.corpus import PACES, read_replies
from firstword_harness.servers import firstword_server
from firstword_harness.summary import machine, table

MOST_ADDED_MS, LEAST_TIMES_SOONER = 10, 3


async def first_audio_ms(
    framework: str, voice: str, pace: str, texts: list[str]
) -> dict[str, list[float]]:
    python, model = framework_python(framework), published_voice(voice, default_cache_dir()).model
    async with firstword_server(voice) as server:
        address = server.endpoint.url.removeprefix("grpc://")
        job = {"framework": framework, "address": address, "model": str(model), "pace": pace}
        command = [str(python), "-m", "firstword_bench.pipecat_contest"]
        environment = os.environ | {"PYTHONPATH": search_path(framework), "LOGURU_LEVEL": "ERROR"}
        stdin = json.dumps(job | {"texts": texts})
        output = await asyncio.to_thread(
            lambda: subprocess.check_output(command, input=stdin, env=environment, text=True)
        )
    return dict(json.loads(output))


def report(title: str, times: dict[str, list[float]]) -> bool:
    """Prints medians, and returns whether the targets are met."""
    rows, met = [[title, "first audio, ms", "against its target", "met"]], True
    for name, values in times.items():
        if name == RAW:
            verdict, passed = "", True
        elif name == PIPER:
            ratio = statistics.median(values) / statistics.median(times[PIPECAT])
            verdict = f"{ratio:.1f}x later (at least {LEAST_TIMES_SOONER})"
            passed = ratio >= LEAST_TIMES_SOONER
        else:
            added = statistics.median(a - b for a, b in zip(values, times[RAW], strict=True))
            verdict = f"{added:+.1f} ms on raw (at most {MOST_ADDED_MS})"
            passed = added <= MOST_ADDED_MS
        mark = verdict and ("yes" if passed else "NO")
        rows.append([name, f"{statistics.median(values):.1f}", verdict, mark])
        met = met and passed
    print(table(rows), end="\n\n", flush=True)
    return met


@click.command(help=__doc__)
@click.option("--framework", "frameworks", type=click.Choice(BESIDE_THE_CLIENT), multiple=True)
@click.option("--pace", "paces", type=click.Choice(PACES), multiple=True)
@click.option("--voice", default="en_US-ljspeech-medium", help="A Piper voice.")
@click.option("--replies", type=click.IntRange(1), help="Use only this many of the corpus.")
def main(frameworks: list[str], paces: list[str], voice: str, replies: int | None) -> None:
    texts = read_replies()[:replies]
    print(f"Medians over {len(texts)} replies, {voice}, on {machine()}\n")
    met = [
        report(pace, asyncio.run(first_audio_ms(framework, voice, pace, texts)))
        for framework in frameworks or BESIDE_THE_CLIENT
        for pace in paces or PACES
    ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
