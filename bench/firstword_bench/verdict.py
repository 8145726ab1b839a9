"""How a study ends."""

from collections.abc import Iterable
from typing import NoReturn

from firstword_bench.compare.lab import Findings
from firstword_harness.summary import table


def conclude(parts: Iterable[Findings]) -> NoReturn:
    """Prints each part's tables as it finishes, and then the targets. A miss exits with 1."""
    checks = []
    for findings in parts:
        print(*findings.tables, "", sep="\n\n", end="", flush=True)
        checks += findings.checks
    rows = [["", "target", "measured", "met"]]
    for check in checks:
        measured = "-" if check["measured"] is None else f"{check['measured']:.4g}"
        rows.append([check["what"], check["target"], measured, "yes" if check["met"] else "NO"])
    print(table(rows))
    raise SystemExit(not all(check["met"] for check in checks))
