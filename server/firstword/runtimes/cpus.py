"""What this process may use of the machine's processors."""

import functools
import math
import os
import platform
from pathlib import Path

from firstword.runtimes import Device

MOST_WORKERS = 16  # Past this, the interpreter's lock is the limit.
MOST_THREADS = 8  # Past this, a step is too small to share out.


def cpu_quota(
    root: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")
) -> float:
    """The tightest cgroup limit on this process or its parents, in cores; infinite if none."""
    quotas = [math.inf]
    for line in _read(membership).splitlines():
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for folder in (root / controllers / part for part in (group, *group.parents)):
            names = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")  # Version 2, then 1.
            match " ".join(_read(folder / name) for name in names).split():
                case [quota, period] if quota.isdigit():
                    quotas.append(int(quota) / int(period))
    return min(quotas)


@functools.cache
def available_cpus() -> int:
    """A fraction of a core is left unused: a thread on it would get all the others throttled."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, int(min(allowed or 1, cpu_quota())))


def cpu_device() -> Device:
    return Device("cpu", min(available_cpus(), MOST_WORKERS))


def threads_for_one_stream() -> int:
    return min(available_cpus(), MOST_THREADS)


def cpu_description() -> dict[str, str]:
    """The processor's name and features, which decide what arithmetic is fast and right on it."""
    first = _read(Path("/proc/cpuinfo")).partition("\n\n")[0]
    facts = {
        key.strip(): value.strip()
        for key, _, value in (line.partition(":") for line in first.splitlines())
    }
    return {
        "name": facts.get("model name") or platform.processor() or platform.machine(),
        "features": facts.get("flags") or facts.get("Features", ""),
        "limit": os.environ.get("ONEDNN_MAX_CPU_ISA", ""),  # It hides features from OpenVINO.
    }


def _read(path: Path) -> str:
    return path.read_text() if path.is_file() else ""
