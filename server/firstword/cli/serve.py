"""`firstword serve`."""

import asyncio
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

import click

from firstword.cli.config import config_option
from firstword.cli.options import FILE, Number, engine_options, option
from firstword.core import limits
from firstword.core.presets import Preset
from firstword.logs import start_logging
from firstword.settings import DEFAULT_ADDRESS, DEFAULT_VOICE, Settings

EXIT_SECONDS = 1.0
ADDRESS = "HOST:PORT|unix:PATH"


@click.command()
@config_option
@option("--listen", default=DEFAULT_ADDRESS, metavar=ADDRESS, help="For gRPC.")
@option("--wyoming", metavar=ADDRESS, help="Also serve Home Assistant, usually on port 10200.")
@option("--zeroconf", is_flag=True, help="Let Home Assistant discover the --wyoming address.")
@option(
    "--fetch-voices",
    type=click.IntRange(0),
    default=Settings.fetch_voices,
    metavar="N",
    help="Offer every published voice on --wyoming, fetch each on first use, and keep N loaded.",
)
@option("--http", metavar=ADDRESS, help="Also serve OpenAI's speech API and the playground.")
@option(
    "--allow-origin",
    "allowed_origins",
    multiple=True,
    metavar="ORIGIN",
    help="Let the pages of this origin, such as https://example.com, use --http. Repeatable.",
)
@option(
    "--public-lists",
    is_flag=True,
    help="Let --http list its voices and models with no token, as Open WebUI asks for them.",
)
@option(
    "--voice",
    "voices",
    multiple=True,
    default=[DEFAULT_VOICE],
    metavar="NAME|FILE|FOLDER/",
    help="Repeat it for several. The first is the default.",
)
@option("--speaker", help="For a request that names none, of each voice that has this one.")
@option("--speed", type=Number(*limits.SPEEDS), help="For a request that gives none.")
@option("--variation", type=Number(*limits.VARIATIONS), help="For a request that gives none.")
@engine_options
@option(
    "--cache-mb",
    type=click.IntRange(0),
    default=Settings.cache_mb,
    help="The phrase cache's size. 0 turns it off.",
)
@option(
    "--share-cache",
    is_flag=True,
    help="Reuse a phrase for other clients, who can then tell by its timing that it was said.",
)
@option("--warm-phrases", type=FILE, help="Phrases to cache at start, one a line.")
@option("--lexicon", type=FILE, help="How to say names and brands.")
@option("--metrics", metavar=ADDRESS, help="Serve Prometheus's /metrics, and /health.")
@option(
    "--health-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file to touch every second while healthy, and to remove otherwise.",
)
@option("--tls-cert", type=FILE, help="A PEM certificate chain, for gRPC, --http and --metrics.")
@option("--tls-key", type=FILE, help="The certificate's private key.")
@option("--tls-client-ca", type=FILE, help="Admit only clients with a certificate from this CA.")
@option(
    "--allow-unauthenticated",
    is_flag=True,
    help="Listen beyond loopback although anyone who can reach the port may use it.",
)
@option(
    "--rate-limit",
    type=Number(0),
    default=Settings.rate_limit,
    help="The most new utterances a second, from all clients together. 0 is no limit.",
)
@option(
    "--request-memory-mb",
    type=click.IntRange(16),
    show_default="256, and 128 for each core",
    help="The most memory that all clients' requests together may hold.",
)
@option(
    "--drain-seconds",
    type=Number(0),
    default=Settings.drain_seconds,
    help="How long speech under way may go on after SIGTERM.",
)
@option(
    "--log-format",
    type=click.Choice(["json", "text"]),
    help="Without it: text on a terminal, and otherwise json.",
)
def command(
    speaker: str | None,
    speed: float | None,
    variation: float | None,
    log_format: str | None,
    **settings: Any,
) -> None:
    """Run the server.

    With FIRSTWORD_TOKEN set, clients must send it as a bearer token. SIGTERM lets speech finish,
    and SIGHUP reloads the presets, voices, lexicon and certificate whose files have changed.
    """
    # Until the server takes them over. A container's first process would ignore SIGTERM.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))
    # gRPC's own log is not ours in form, and has a line for every stranger's failed handshake.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from firstword.server import serve

    start_logging(server_format=log_format or ("text" if sys.stderr.isatty() else "json"))
    defaults = Preset(speaker=speaker or "", speed=speed, variation=variation)
    token = os.environ.get("FIRSTWORD_TOKEN", "").strip()  # Not a flag: `ps` would show it.
    with asyncio.Runner() as runner:
        runner.run(serve(Settings(**settings, defaults=defaults, token=token)))
        # Python would wait for a thread that is downloading, loading or hung.
        deadline = threading.Timer(EXIT_SECONDS, os._exit, [0])
        deadline.daemon = True
        deadline.start()
