"""The roughest joins, each beside the same place in the text sent whole."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from firstword_bench.early_start.takes import Take

WORST = 10
SECONDS = 0.3  # Shown each way.


def draw(pairs: Sequence[tuple[Take, Take]], path: Path) -> None:
    """Each pair is a paced take and the whole one."""
    joins = [(early, whole, word) for early, whole in pairs for word in early.joins]
    joins.sort(key=lambda join: join[1].spectral_change(join[2]) - join[0].spectral_change(join[2]))
    figure = Figure((16, 12), layout="constrained")
    places = figure.subplots(WORST // 2, 4, sharey=True).reshape(WORST, 2)
    for (*takes, word), axes in zip(joins, places, strict=False):
        for take, name, place in zip(takes, ("joined", "whole"), axes, strict=True):
            at, size = take.words[word].start_ms / 1000, take.rate // 60
            place.specgram(
                take.audio + 1e-6, NFFT=size, Fs=take.rate, noverlap=size * 9 // 10, vmin=-110
            )
            place.axvline(at, ymin=0.9, color="red")
            said = " | ".join(each.text for each in take.words[word - 1 : word + 1])
            title = f"{name}: {said} ({take.spectral_change(word):.1f} dB)"
            place.set(xlim=(at - SECONDS, at + SECONDS), ylim=(0, 7000), title=title)
    figure.savefig(path)
