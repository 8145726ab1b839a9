import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from firstword.runtimes import StepControl, idle_work, spare_cores


def test_steps_keep_to_one_core_while_the_others_are_taken(monkeypatch):
    clock = SimpleNamespace(wall=0.0, used=0.0)
    clock.monotonic, clock.process_time = lambda: clock.wall, lambda: clock.used
    monkeypatch.setattr(spare_cores, "time", clock)
    monkeypatch.setattr(spare_cores, "threads_for_one_stream", lambda: 2)
    cores, control = spare_cores.SpareCores(), StepControl()

    def spreads(free_cores):
        with cores.used_by(control):
            spread = control.all_cores
            clock.wall += 0.3
            clock.used += 0.3 * (free_cores if spread else 1)
        assert control.all_cores
        return spread

    assert [spreads(free) for free in (2, 1.2, 1.2, 2)] == [True, True, False, False]
    assert cores.lacking
    assert [spreads(2), spreads(2)] == [True, True]
    assert not cores.lacking


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has an idle policy")
def test_idle_work_takes_one_core_and_the_lowest_priority():
    program = (
        "import os; from firstword.runtimes import cpus, idle_work;"
        "cpus.available_cpus(); idle_work.give_way();"
        "print(cpus.available_cpus(), os.nice(0), os.sched_getscheduler(0))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], start_new_session=True)
    assert list(map(int, printed.split())) == [1, 19, os.SCHED_IDLE]


def test_under_a_quota_idle_work_waits_for_a_quiet_server(monkeypatch):
    ticks = [0, 40, 40, 55, 55, 55, 99]
    monkeypatch.setattr(idle_work, "cpu_quota", lambda: 2.0)
    monkeypatch.setattr(idle_work, "QUIET_SECONDS", 0)
    monkeypatch.setattr(idle_work, "_parent_ticks", lambda: ticks.pop(0))
    idle_work.wait_for_quota()
    assert ticks == [99]
