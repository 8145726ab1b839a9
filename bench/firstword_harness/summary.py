"""Many replies as a few figures, and figures as a table."""

import importlib.metadata
import platform
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from firstword.runtimes.cpus import available_cpus, cpu_description
from firstword_harness.replay import Reply
from firstword_harness.targets import Outcome

Figures = dict[str, Any]  # As they go into JSON.

MEASURES = {
    "first_audio_ms": "first audio",
    "from_mark_ms": "from the first mark",
    "stall_ms": "stall",
    "whole_reply_ms": "whole reply",
    "cancel_ms": "cancel",
    "refusal_ms": "refusal",
}
PERCENTILES = ("p50", "p95", "p99")


def summarise(replies: Iterable[Reply]) -> Figures:
    """Counts, and the spread of each measure that any of the replies has."""
    replies = list(replies)
    figures: Figures = {
        "replies": len(replies),
        "stalled": sum(bool(reply.stall_ms) for reply in replies),
        "refused": sum(reply.outcome is Outcome.REFUSED for reply in replies),
        "failed": sum(reply.outcome is Outcome.FAILED for reply in replies),
        "silent": sum(r.outcome is Outcome.COMPLETED and r.first_audio_ms is None for r in replies),
        "errors": sorted({reply.error for reply in replies if reply.error}),
    }
    for measure in MEASURES:
        if values := [v for reply in replies if (v := getattr(reply, measure)) is not None]:
            figures[measure] = spread(values)
    return figures


def spread(values: Sequence[float]) -> Figures:
    figures = {name: float(np.percentile(values, int(name[1:]))) for name in PERCENTILES}
    return figures | {"max": max(values), "values": [round(value, 2) for value in values]}


def holds(summary: Figures) -> bool:
    """Everyone was admitted and heard all of it with no gap."""
    troubles = summary["stalled"] + summary["refused"] + summary["failed"]
    return not troubles and "first_audio_ms" in summary


def machine() -> Figures:
    return {
        "cpu": cpu_description()["name"],
        "cores": available_cpus(),
        "python": platform.python_version(),
        "firstword": importlib.metadata.version("firstword"),
    }


def percentiles(summary: Figures, measure: str) -> str:
    if measure not in summary:
        return "-"
    return " / ".join(f"{summary[measure][name]:.1f}" for name in PERCENTILES)


def summary_table(heading: str, summaries: Mapping[str, Figures], *measures: str) -> str:
    return table(summary_rows(heading, summaries, *measures))


def summary_rows(heading: str, summaries: Mapping[str, Figures], *measures: str) -> list[list[str]]:
    counts = ("replies", "stalled", "refused", "failed", "silent")
    rows = [[heading, *counts, *(MEASURES[measure] for measure in measures)]]
    for name, summary in summaries.items():
        times = (percentiles(summary, measure) for measure in measures)
        rows.append([name, *(str(summary[count]) for count in counts), *times])
    return rows


def table(rows: Sequence[Sequence[str]]) -> str:
    """Markdown, aligned for a terminal. The first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)
