"""Speaks sentences at an LLM's pace through a real server, and holds them to the same sent whole.

It exits with 1 if the gate for a change of timing is missed. All 200 take about five minutes.
"""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import numpy as np

from firstword.errors import FirstwordError
from firstword_bench.compare.lab import Findings
from firstword_bench.early_start.spectrograms import draw
from firstword_bench.early_start.takes import Take, record
from firstword_bench.listening import fresh_sentences, mean_mos, word_errors
from firstword_bench.verdict import conclude
from firstword_harness.corpus import Script
from firstword_harness.servers import firstword_server
from firstword_harness.summary import table

WHOLE, AGAIN = "whole", "whole again"  # The second shows how much a voice varies by itself.
RATES = 50, 12
Pairs = Sequence[tuple[Take, Take]]
ROUGHNESS: dict[str, Callable[[Take, int], float]] = {
    "spectral change, dB": Take.spectral_change,
    "pitch step, semitones": Take.pitch_step,
}


async def _record(voice: str, texts: Sequence[str]) -> dict[str, list[Take]]:
    paces: dict[str, Callable[[str], Script]] = {WHOLE: Script.whole, AGAIN: Script.whole}
    paces |= {
        f"{rate} tokens a second": partial(Script.paced, tokens_per_second=rate) for rate in RATES
    }
    async with firstword_server(voice) as server:
        address = server.endpoint.address.removeprefix("grpc://")
        return {name: await record(address, texts, pace) for name, pace in paces.items()}


def _moves(pairs: Pairs, measure: Callable[[Take, int], float], *, committed: bool) -> float:
    moves = [
        abs(measure(take, word) - measure(whole, word))
        for take, whole in pairs
        for word in (take.committed if committed else range(len(take.words)))
    ]
    return _mean(moves)


def _mean(values: Sequence[float]) -> float:
    known = [value for value in values if np.isfinite(value)]
    return float(np.mean(known)) if known else np.nan


def _figures(pairs: Pairs, *, listen: bool) -> dict[str, float]:
    takes = [take for take, _ in pairs]
    heard = [take.text for take in takes], [take.audio for take in takes], takes[0].rate
    figures = {
        "Distill-MOS": mean_mos(*heard) if listen else np.nan,
        "Whisper's word errors, %": word_errors(*heard) if listen else np.nan,
        "sentences with a join": sum(bool(take.joins) for take in takes),
        "joins": sum(len(take.joins) for take in takes),
    }
    for which, committed in (("a word's", False), ("a committed word's", True)):
        figures[f"{which} length moves, ms"] = _moves(pairs, Take.length_ms, committed=committed)
        figures[f"{which} pitch moves, semitones"] = _moves(pairs, Take.pitch, committed=committed)
    for name, measure in ROUGHNESS.items():
        places = {
            "at joins": [(take, word) for take in takes for word in take.joins],
            "there when whole": [(whole, word) for take, whole in pairs for word in take.joins],
            "at other boundaries": [
                (take, word) for take in takes for word in take.boundaries if word not in take.joins
            ],
        }
        for where, found in places.items():
            figures[f"{name}, {where}"] = _mean([measure(*place) for place in found])
    return figures


def _findings(figures: dict[str, dict[str, float]]) -> Findings:
    rows = [
        [row, *(f"{each[row]:.4g}".replace("nan", "-") for each in figures.values())]
        for row in figures[WHOLE]
    ]
    findings, whole = Findings(figures, [table([["", *figures], *rows])]), figures[WHOLE]
    for pace, found in list(figures.items())[2:]:
        rise = {row: found[row] - whole[row] for row in found}
        findings.check(f"{pace}: joins", found["joins"], ">=", 1)
        findings.check(f"{pace}: fall in Distill-MOS", -rise["Distill-MOS"], "<=", 0.05)
        findings.check(f"{pace}: rise in word errors", rise["Whisper's word errors, %"], "<=", 0.5)
        moves = "a committed word's pitch moves, semitones"
        findings.check(f"{pace}: {moves}", found[moves], "<", 1)
        for name in ROUGHNESS:
            # Joins fall early in a sentence, where pitch moves fastest, so the second is fairer.
            for where, beside in (("at other boundaries", whole), ("there when whole", found)):
                what, most = f"{pace}: {name}, at joins against {where}", beside[f"{name}, {where}"]
                findings.check(what, found[f"{name}, at joins"], "<=", most)
    return findings


@click.command(help=__doc__)
@click.option("--voice", default="heart", show_default=True)
@click.option("--clauses", type=click.IntRange(1, 200), default=200, show_default=True)
@click.option("--plot", type=Path, default="joins.png", show_default=True, help="The worst ten.")
def command(voice: str, clauses: int, plot: Path) -> None:
    try:
        takes = asyncio.run(_record(voice, fresh_sentences()[:clauses]))
        pairs = {name: list(zip(takes[name], takes[WHOLE], strict=True)) for name in takes}
        draw([pair for each in pairs.values() for pair in each], plot)
        figures = {name: _figures(each, listen=name != AGAIN) for name, each in pairs.items()}
    except FirstwordError as error:
        raise click.ClickException(str(error)) from error
    conclude([_findings(figures)])


if __name__ == "__main__":
    command()
