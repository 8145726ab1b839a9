"""For a process that a server has started, to use only what the server leaves of the processors."""

import contextlib
import math
import os
import sys
import time
from pathlib import Path

from firstword.runtimes.cpus import available_cpus, cpu_quota

QUIET_SECONDS = 0.25
MOST_TICKS = 1  # Of the parent's processor time in that long, each a hundredth of a second.


def give_way() -> None:
    """Call it before a runtime is loaded, which then takes one thread."""
    os.nice(19)
    if sys.platform == "linux":
        for thread in Path("/proc/self/task").iterdir():
            with contextlib.suppress(OSError):  # It has ended, or a sandbox forbids this.
                os.sched_setscheduler(int(thread.name), os.SCHED_IDLE, os.sched_param(0))
                os.sched_setaffinity(int(thread.name), [max(os.sched_getaffinity(0))])
        available_cpus.cache_clear()
        if os.getsid(0) == os.getpid():  # Some kernels share time between sessions first.
            with contextlib.suppress(OSError):
                Path("/proc/self/autogroup").write_text("19")


def wait_for_quota() -> None:
    """Priority does not protect a container's quota, so under one this waits for a quiet server."""
    while math.isfinite(cpu_quota()):
        before = _parent_ticks()
        time.sleep(QUIET_SECONDS)
        if _parent_ticks() - before <= MOST_TICKS:
            return


def _parent_ticks() -> int:
    fields = Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])
