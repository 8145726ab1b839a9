"""Runs the parts of the comparison, and prints each target beside what was measured."""

import asyncio
from pathlib import Path
from typing import Any

import click

from firstword.errors import FirstwordError
from firstword.settings import default_cache_dir
from firstword_bench.compare import crowds, fidelity, latency
from firstword_bench.compare.lab import SPLIT, Lab, Part
from firstword_harness.corpus import PACES, read_replies
from firstword_harness.plot import plot_first_audio
from firstword_harness.summary import Figures, table

PIPER_PARTS: list[Part] = [
    *(latency.start, latency.paced, latency.whole),
    *(latency.interfaces, latency.cancel, latency.cache),
    *(crowds.throughput, crowds.without_vnni, crowds.listeners, crowds.capacity, crowds.overload),
    *(fidelity.exact, fidelity.gate, fidelity.words),
]
KOKORO_PARTS: list[Part] = [crowds.kokoro, crowds.neighbours]
PARTS = {part.__name__: part for part in PIPER_PARTS + KOKORO_PARTS}
PATH = click.Path(path_type=Path)


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--voice", default="en_US-ljspeech-medium", help="The Piper voice that all speak.")
@click.option("--kokoro", metavar="VOICE", help="Also run the parts for this Kokoro voice.")
@click.option("--wyoming-only", is_flag=True, help="Leave the other peers out, which is quicker.")
@click.option("--replies", type=click.IntRange(1), help="Use only the first N replies.")
@click.option("--rounds", type=click.IntRange(1, 20), default=3, help="Of starts and throughput.")
@click.option("--seconds", type=click.FloatRange(1, 600), default=12, help="Of each crowd.")
@click.option(
    "--cache-dir",
    type=PATH,
    default=default_cache_dir,
    envvar="FIRSTWORD_CACHE_DIR",
    help="Where the peers' copy of the voice is kept.",
)
@click.option("--peers", type=PATH, default=".venv-peers", help="The peers' environment.")
@click.option("--json", "results_file", type=PATH, default="build/bench.json")
@click.option("--plot", type=PATH, default="docs/images/first-audio.png")
def main(parts: tuple[str, ...], replies: int | None, plot: Path, **settings: Any) -> None:
    """Runs PARTS, or all of them. The JSON file keeps the parts of earlier runs like this one."""
    lab = Lab(PARTS, texts=read_replies()[:replies], **settings)
    possible = [part.__name__ for part in PIPER_PARTS + (KOKORO_PARTS if lab.kokoro else [])]
    if impossible := [part for part in parts if part not in possible]:
        raise click.UsageError(f"{impossible[0]} needs --kokoro VOICE")
    try:
        for part in parts or possible:
            asyncio.run(lab.run(part))
    except FirstwordError as error:
        raise click.ClickException(str(error)) from error

    measured = {part: lab.results["parts"][part] for part in parts or possible}
    print(f"\n## Targets, with {lab.voice}\n{targets_table(measured)}")
    paces = PACES.keys()
    if paces & measured.keys() and paces <= lab.results["parts"].keys() and not lab.wyoming_only:
        draw(lab.results, plot)


def targets_table(parts: Figures) -> str:
    rows = [["", "target", "measured", "met"]]
    for check in (check for name in PARTS if name in parts for check in parts[name]["checks"]):
        measured = "-" if check["measured"] is None else f"{check['measured']:.4g}"
        rows.append([check["what"], check["target"], measured, "yes" if check["met"] else "NO"])
    return table(rows)


def draw(results: Figures, path: Path) -> None:
    setting = results["setting"]
    caption = (
        f"{setting['replies']} assistant replies, {setting['voice']}, phrase cache off,\n"
        f"{setting['machine']['cores']} cores, {setting['machine']['cpu']}. "
        f"The {SPLIT} is handed Firstword's segments; the other peers wait for a sentence."
    )
    plot_first_audio({pace: results["parts"][pace]["figures"] for pace in PACES}, caption, path)


if __name__ == "__main__":
    main()
