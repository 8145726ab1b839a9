"""`firstword bench`: measures a speech server as its listeners hear it."""

import asyncio
import contextlib
import importlib.util
import json
from pathlib import Path
from typing import Any

import click
import psutil

from firstword.cli.options import option
from firstword.errors import FirstwordError
from firstword_harness.corpus import REPLIES_FILE, read_replies
from firstword_harness.loads import CALLERS, MOST_LISTENERS
from firstword_harness.servers import Server, firstword_server
from firstword_harness.summary import Figures, machine
from firstword_harness.survey import Plan, report, survey
from firstword_harness.targets import Endpoint

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("address", required=False)
@option("--voice", default="", help="The voice to ask for, if not the server's default.")
@option("--model", default="tts-1", help="The model to ask an OpenAI-compatible server for.")
@option("--corpus", type=FILE, help="Your own replies, one on each line.")
@option("--replies", type=click.IntRange(1), help="Use only the first N replies.")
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
@option("--pid", type=click.IntRange(1), help="The process at ADDRESS, to read its memory.")
@option("--json", "json_file", type=FILE, help="Write every figure to this file.")
@option("--plot", type=FILE, help="Draw first audio in this .png, .svg or .pdf file.")
def command(
    address: str | None,
    voice: str,
    model: str,
    corpus: Path | None,
    replies: int | None,
    pid: int | None,
    json_file: Path | None,
    plot: Path | None,
    **loads: Any,
) -> None:
    """Measure a speech server as its listeners hear it.

    ADDRESS is grpc://HOST:PORT, unix:PATH, wyoming://HOST:PORT or, for the OpenAI speech API,
    http://HOST:PORT. With none, a Firstword server is started with its phrase cache off.
    FIRSTWORD_TOKEN is sent as a bearer token over gRPC and HTTP.
    """
    _check_outputs(json_file, plot)
    plan = Plan(read_replies(corpus or REPLIES_FILE)[:replies], **loads)
    endpoint = Endpoint(address, voice) if address else None
    if endpoint and endpoint.protocol != "grpc":
        _progress("Texts repeat, so the server's phrase cache must be off (--cache-mb 0).")
    if endpoint and endpoint.protocol == "http":
        endpoint = Endpoint(endpoint.address, voice, {"model": model})
    try:
        figures = asyncio.run(_measure(endpoint, voice, pid, plan))
    except psutil.Error as error:
        raise FirstwordError(f"cannot read the server's memory ({error}): check --pid") from error

    click.echo(report(figures))
    if json_file:
        json_file.write_text(json.dumps({"client": machine(), **figures}, indent=1) + "\n")
    if plot:
        from firstword_harness.plot import TITLES, plot_first_audio

        paces = {pace: {address or "Firstword": figures["alone"][pace]} for pace in TITLES}
        plot_first_audio(paces, f"{len(plan.texts)} replies.", plot)


async def _measure(endpoint: Endpoint | None, voice: str, pid: int | None, plan: Plan) -> Figures:
    async with contextlib.AsyncExitStack() as stack:
        if endpoint:
            server = Server(endpoint, psutil.Process(pid)) if pid else None
        else:
            _progress("Starting a server")
            server = await stack.enter_async_context(firstword_server(*filter(None, [voice])))
            endpoint = server.endpoint
        figures = await survey(endpoint, plan, _progress)
        return figures | ({"memory_mb": server.memory_mb()} if server else {})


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
