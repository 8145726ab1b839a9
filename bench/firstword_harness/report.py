"""The figures of `firstword bench` as text: tables, and what their columns mean."""

from collections.abc import Iterator, Sequence

from firstword_harness.summary import MEASURES, Figures, percentiles, summary_rows, table

ALONE_MEASURES = ("first_audio_ms", "stall_ms", "whole_reply_ms")
CROWD_MEASURES = ("first_audio_ms", "from_mark_ms", "stall_ms", "cancel_ms", "refusal_ms")
TABLES = (
    ("alone", "text", ALONE_MEASURES),
    ("listeners", "listeners", CROWD_MEASURES),
    ("trials", "listeners, no barge-ins", CROWD_MEASURES),
)
COUNTS = (
    "stalled, refused, failed, silent: how many replies had any stall, were turned away as "
    "overload, ended in an error, or had no audible sound."
)
MEANINGS = {
    "first_audio_ms": "from the first token to the first audible sample.",
    "from_mark_ms": "first audio, counted from the first clause's closing punctuation. It is "
    "negative when speech begins inside the clause.",
    "stall_ms": "how long a player with no jitter buffer sat empty after first audio.",
    "whole_reply_ms": "from the first token until the last audio had arrived.",
    "cancel_ms": "from a barge-in until the server confirmed it.",
    "refusal_ms": "from the first token until the server turned the reply away.",
}


def report(servers: Sequence[Figures]) -> str:
    parts = []
    used: dict[str, None] = {}
    for key, heading, measures in TABLES:
        rows, errors = [], set()
        for case in dict.fromkeys(case for server in servers for case in server.get(key, ())):
            for server in servers:
                if summary := server.get(key, {}).get(case):
                    header, row = summary_rows(heading, {case: summary}, *measures)
                    rows.append([case, server["name"], *row[1:]])
                    errors |= {f"Failed ({server['name']}): {e}" for e in summary["errors"]}
        if rows:
            parts += [table([[heading, "server and voice", *header[1:]], *rows]), *sorted(errors)]
            used |= dict.fromkeys(measures)
    meanings = [f"- {MEASURES[measure]}: {MEANINGS[measure]}" for measure in used]
    times = "Times are in ms, over the replies: the median / the 95th / the 99th percentile."
    parts.append("\n".join([times, *meanings, f"- {COUNTS}"]))
    for server in servers:
        if facts := list(_facts(server)):
            parts.append("\n- ".join([f"{server['name']}:", *facts]))
    return "\n\n".join(parts)


def _facts(figures: Figures) -> Iterator[str]:
    if figures["cache_avoided_by_speed"]:
        yield "It has a cache, so each reply asked for a speed of its own, within 1% of 1."
    if "cancel_ms" in figures.get("cancelled", {}):
        yield f"Cancel, until the server confirms: {percentiles(figures['cancelled'], 'cancel_ms')}"
    if rate := figures.get("throughput"):
        yield (
            f"Audio per second: {rate['audio_per_second']:.1f} s, "
            f"of which {rate['speech_per_second']:.1f} s is not silence"
        )
    if "most_listeners" in figures:
        yield f"Most listeners held with no stall: {figures['most_listeners']}"
    if "memory_mb" in figures:
        yield f"Server memory: {figures['memory_mb']:.0f} MB"
