"""The picture of first audio: every reply as a dot, with the median as a bar."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from firstword_harness.summary import Figures

TITLES = {"paced": "Text at LLM pace (50 tokens a second)", "whole": "Text sent whole"}
OURS, OTHERS, INK = "#3d8bd9", "#b9bec6", "#1f2328"


def plot_first_audio(paces: Mapping[str, Mapping[str, Figures]], caption: str, path: Path) -> None:
    """`paces` has each server's summary for each pace. The panels share one linear scale."""
    rows = max(map(len, paces.values()))
    lines = math.ceil(len(paces) / 2)
    figure = Figure(figsize=(11, 0.7 + lines * (1 + 0.5 * rows)), dpi=130, layout="constrained")
    grid = figure.add_gridspec(lines, 2, wspace=0.08)
    panels = list(grid.subplots(sharex=True, sharey=True, squeeze=False).flat)
    if len(panels) > len(paces):
        panels.pop().remove()
    jitter = np.random.default_rng(0)
    for panel, (pace, summaries) in zip(panels, paces.items(), strict=True):
        for row, (name, summary) in enumerate(summaries.items()):
            if not (times := summary.get("first_audio_ms")):
                continue
            panel.barh(row, times["p50"], 0.66, color=OURS if "Firstword" in name else OTHERS)
            heights = row + jitter.uniform(-0.24, 0.24, len(times["values"]))
            panel.scatter(times["values"], heights, s=6, color=INK, alpha=0.4, linewidths=0)
            label = f"{times['p50']:.0f} ms\np95 {times['p95']:.0f}"
            if summary["stalled"]:
                label += f", {summary['stalled']} stalled"
            panel.text(1.01, row, label, va="center", size=9, transform=panel.get_yaxis_transform())
        panel.set_yticks(range(len(summaries)), list(summaries), parse_math=False)
        panel.set_title(TITLES.get(pace, f"Text at {pace}"), loc="left", size=11, weight="bold")
        panel.set_xlabel("ms from the first token to the first audible sample", size=9)
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(left=False, labelbottom=True)
    panels[0].set_xlim(left=0)
    panels[0].invert_yaxis()
    note = f"Bars are medians and dots are replies. Shorter is better. {caption}"
    figure.supxlabel(note, size=8.5, color="#57606a", wrap=True, parse_math=False)
    figure.savefig(path)
