from types import SimpleNamespace

from firstword.runtimes import StepControl, spare_cores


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
