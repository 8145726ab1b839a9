"""`firstword voices`."""

from collections.abc import Iterator
from pathlib import Path

import click

from firstword.cli.options import cache_dir_option, option
from firstword.cli.platforms import refuse_windows
from firstword.cli.remote import plain_errors, server_option
from firstword.errors import FirstwordError
from firstword_client import Client

Row = tuple[str, str, str, str]


@click.command()
@click.argument("words", nargs=-1, metavar="[FILTER]...")
@option("--all", "everything", is_flag=True, help="List every voice that can be pulled.")
@server_option
@cache_dir_option
def command(words: tuple[str, ...], everything: bool, server: str | None, cache_dir: Path) -> None:
    """List the voices that are on this machine, or those of a server.

    Each FILTER is a language (de, en-GB, German), an engine, or part of a name.
    """
    rows = _served(server) if server and not everything else _published(cache_dir, everything)
    chosen = [row for row in rows if all(_matches(word, row) for word in words)]
    if not chosen:
        hint = "`firstword voices --all` lists all that can be pulled"
        raise FirstwordError(f"no voice matches {' '.join(words)!r}: {hint}")
    chosen.insert(0, ("NAME", "ENGINE", "LANGUAGE", ""))
    widths = [max(map(len, column)) for column in zip(*chosen, strict=True)]
    for row in chosen:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def _matches(word: str, row: Row) -> bool:
    from babel import Locale

    from firstword import languages

    name, engine, tags, _ = row
    primary, region = languages.primary(word), languages.region(word)
    for tag in tags.split(", "):
        own = languages.primary(tag)
        if own == primary and region in ("", languages.region(tag)):
            return True
        if word.lower() == Locale("en").languages.get(own, "").lower():
            return True
    # Two letters are a language, and would be part of many names.
    return word.lower() == engine or (len(word) > 2 and word.lower() in name.lower())


def _served(address: str) -> Iterator[Row]:
    with plain_errors(), Client(address) as client:
        for voice in client.voices():
            note = f"speakers: {', '.join(voice.speakers)}" if voice.speakers else ""
            yield voice.name, voice.engine, ", ".join(voice.languages), note


def _published(cache_dir: Path, everything: bool) -> Iterator[Row]:
    refuse_windows()
    from firstword import catalogue

    voices = catalogue.all_voices(cache_dir) if everything else catalogue.voices_here(cache_dir)
    for voice in sorted(voices, key=lambda voice: (voice.language, voice.name)):
        notes = ["downloaded"] * voice.here + [f"{len(voice.speakers)} speakers"] * bool(
            voice.speakers
        )
        yield voice.name, voice.engine, voice.language, ", ".join(notes)
