"""`firstword pull`."""

from dataclasses import replace

import click

from firstword.cli.options import engine_options, option
from firstword.engines.engine import EngineSettings
from firstword.engines.loading import load_engine
from firstword.logs import start_logging
from firstword.settings import DEFAULT_VOICE
from firstword.voice_folders import open_folders


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME|FILE|FOLDER/]...")
@option("--voice", "voices", multiple=True, help="The same as naming it, as `serve` has it.")
@engine_options
def command(names: tuple[str, ...], voices: tuple[str, ...], engines: EngineSettings) -> None:
    """Download voices and prepare them, so that a server starts at once and with no network."""
    start_logging()
    for name in open_folders(names or voices or [DEFAULT_VOICE]):
        voice = load_engine(name, replace(engines, fit=True)).voice
        click.echo(f"{voice.name} is ready")
