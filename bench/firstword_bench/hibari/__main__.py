"""Holds the default voice to its targets, beside stock hibari, on replies it was not tuned to.

Name PARTS to run only those. `engines`, the table of all the engines, takes ten minutes and runs
only when named. It needs two idle cores, and exits with 1 if a target is missed.
"""

import asyncio

import click

from firstword.errors import FirstwordError
from firstword_bench.hibari import quality, speed
from firstword_bench.listening import fresh_replies
from firstword_bench.verdict import conclude

PARTS = {
    "start": speed.start,
    "first-audio": speed.first_audio,
    "throughput": speed.throughput,
    "listeners": speed.listeners,
    "fidelity": quality.fidelity,
    "engines": quality.engines,
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def command(parts: tuple[str, ...]) -> None:
    try:
        conclude(asyncio.run(PARTS[part](fresh_replies())) for part in parts or list(PARTS)[:-1])
    except FirstwordError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    command()
