"""`firstword bench`: measures speech servers as their listeners hear it."""

import asyncio
import contextlib
import importlib.util
import itertools
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import psutil

from firstword.cli.options import option
from firstword.errors import FirstwordError
from firstword_harness.corpus import REPLIES_FILE, TOKENS_PER_SECOND, Script, read_replies
from firstword_harness.loads import CALLERS, MOST_LISTENERS
from firstword_harness.report import report
from firstword_harness.servers import Server, firstword_server
from firstword_harness.summary import Figures, machine
from firstword_harness.survey import WHOLE, Plan, survey
from firstword_harness.targets import Endpoint
from firstword_harness.traces import PROMPTS_FILE, read_trace, record

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("addresses", metavar="[ADDRESS]...", nargs=-1)
@option(
    "--voice",
    "voices",
    multiple=True,
    help="The voice to ask for, if not the server's default. Give one, or one for each address.",
)
@option("--model", default="tts-1", help="The model to ask an OpenAI-compatible server for.")
@option("--corpus", type=FILE, help="Your own replies, one on each line.")
@option("--replies", type=click.IntRange(1), help="Use only the first N replies.")
@option(
    "--tokens-per-second",
    "rates",
    type=click.FloatRange(1, 10_000),
    multiple=True,
    help=f"The LLM's pace: {TOKENS_PER_SECOND} unless there is a trace. Repeat it for several.",
)
@option("--uneven", is_flag=True, help="Vary the gaps between tokens, at the same average pace.")
@option("--trace", type=FILE, help="Replay the deltas in this .jsonl file, at their own times.")
@option("--record", "llm", metavar="URL", help="First record --trace from this chat API.")
@option("--llm-model", help="The model to record.")
@option("--prompts", type=FILE, help="What to ask the recorded model, one prompt on each line.")
@option("--cancels", type=click.IntRange(0, 10_000), default=20, help="Cancels to time.")
@option(
    "--listeners",
    type=click.IntRange(1, MOST_LISTENERS),
    multiple=True,
    help="Also run this many real-time listeners at once. Repeat it for a sweep.",
)
@option(
    "--barge-ins",
    type=click.FloatRange(0, 1),
    default=0.2,
    help="The share of replies that those listeners interrupt.",
)
@option("--throughput", is_flag=True, help="Also measure the audio made per second.")
@option(
    "--callers",
    type=click.IntRange(1, MOST_LISTENERS),
    default=CALLERS,
    help="Callers at once, for throughput.",
)
@option("--capacity", is_flag=True, help="Also find the most listeners held with no stall.")
@option("--seconds", type=click.FloatRange(0.1, 600), default=10, help="How long each load lasts.")
@option(
    "--pid",
    "pids",
    type=click.IntRange(1),
    multiple=True,
    help="The process at each address, to read its memory.",
)
@option("--json", "json_file", type=FILE, help="Write every figure to this file.")
@option("--plot", type=FILE, help="Draw first audio in this .png, .svg or .pdf file.")
def command(
    addresses: Sequence[str],
    voices: Sequence[str],
    model: str,
    corpus: Path | None,
    replies: int | None,
    rates: Sequence[float],
    uneven: bool,
    trace: Path | None,
    llm: str | None,
    llm_model: str | None,
    prompts: Path | None,
    pids: Sequence[int],
    json_file: Path | None,
    plot: Path | None,
    **loads: Any,
) -> None:
    """Measure speech servers as their listeners hear them.

    ADDRESS is grpc://HOST:PORT, unix:PATH, wyoming://HOST:PORT, ws://HOST:PORT or, for the OpenAI
    speech API, http://HOST:PORT. Several take turns at each reply. With none, a Firstword server
    is started. FIRSTWORD_TOKEN is sent as a bearer token to each address but Wyoming's, and
    FIRSTWORD_LLM_TOKEN to the OpenAI-compatible chat API that --record names.
    """
    _check_outputs(json_file, plot)
    endpoints = _endpoints(addresses, voices, model)
    if pids and len(pids) != len(addresses):
        raise FirstwordError("give --pid once for each address, in the same order")
    if corpus and trace:
        raise FirstwordError("a trace has its own replies: leave out --corpus or --trace")
    if uneven and trace and not rates:
        raise FirstwordError("a trace has its own gaps: add --tokens-per-second, or drop --uneven")
    if (llm_model or prompts) and not llm:
        raise FirstwordError("--llm-model and --prompts are for recording: add --record URL")
    if any(map(math.isnan, rates)):
        raise FirstwordError("--tokens-per-second is not a number: give one from 1 to 10,000")
    if llm:
        _record(llm, llm_model, read_replies(prompts or PROMPTS_FILE)[:replies], trace)
    plan = Plan(_paces(corpus, trace, replies, rates, uneven), **loads)
    try:
        servers = asyncio.run(_measure(endpoints, voices, pids, plan))
    except psutil.Error as error:
        raise FirstwordError(f"cannot read the server's memory ({error}): check --pid") from error

    click.echo(report(servers))
    if json_file:
        json_file.write_text(json.dumps({"client": machine(), "servers": servers}, indent=1) + "\n")
    if plot:
        from firstword_harness.plot import plot_first_audio

        paces = {
            pace: {s["name"].replace(", at ", "\n"): s["alone"][pace] for s in servers}
            for pace in plan.paces
        }
        plot_first_audio(paces, f"{len(plan.texts)} replies.", plot)


def _endpoints(addresses: Sequence[str], voices: Sequence[str], model: str) -> list[Endpoint]:
    if len(voices) not in (0, 1, len(addresses)):
        raise FirstwordError("give --voice once, or once for each address in the same order")
    return [
        Endpoint(address, voice, {"model": model} if Endpoint(address).protocol == "http" else {})
        for address, voice in zip(addresses, itertools.cycle(voices or [""]))
    ]


def _record(url: str, model: str | None, prompts: Sequence[str], trace: Path | None) -> None:
    if not (trace and model):
        raise FirstwordError("--record needs --llm-model, and --trace for the file to write")
    if trace.exists() or not trace.parent.is_dir():
        raise FirstwordError(f"cannot record {trace}: name a new file in a folder that exists")
    _progress(f"Recording {len(prompts)} replies")
    asyncio.run(record(url, model, prompts, trace))


def _paces(
    corpus: Path | None, trace: Path | None, most: int | None, rates: Sequence[float], uneven: bool
) -> dict[str, list[Script]]:
    recorded = read_trace(trace)[:most] if trace else []
    texts = [script.text for script in recorded] or read_replies(corpus or REPLIES_FILE)[:most]
    paces = {"its recorded pace": recorded} if recorded else {}
    pace, manner = (Script.uneven, ", uneven") if uneven else (Script.paced, "")
    for rate in rates or ([] if recorded else [TOKENS_PER_SECOND]):
        paces[f"{rate:g} tokens a second{manner}"] = [pace(text, rate) for text in texts]
    return paces | {WHOLE: [Script.whole(text) for text in texts]}


async def _measure(
    endpoints: Sequence[Endpoint], voices: Sequence[str], pids: Sequence[int], plan: Plan
) -> list[Figures]:
    async with contextlib.AsyncExitStack() as stack:
        watched = [Server(e, psutil.Process(pid)) for e, pid in zip(endpoints, pids, strict=False)]
        if not endpoints:
            _progress("Starting a server")
            watched = [await stack.enter_async_context(firstword_server(*voices))]
            endpoints = [watched[0].endpoint]
        servers = await survey(endpoints, plan, _progress)
        for figures, server in zip(servers, watched, strict=False):
            figures["memory_mb"] = server.memory_mb()
        return servers


def _check_outputs(json_file: Path | None, plot: Path | None) -> None:
    """Before the run, so that minutes of measuring are not lost."""
    for path in filter(None, (json_file, plot)):
        if not path.parent.is_dir():
            raise FirstwordError(f"cannot write {path}: create its folder first")
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise FirstwordError(f"cannot draw {plot}: end its name in .png, .svg or .pdf")
    if plot and not importlib.util.find_spec("matplotlib"):
        raise FirstwordError("--plot needs matplotlib: install Firstword with its `bench` extra")


def _progress(message: str) -> None:
    click.echo(message, err=True)
