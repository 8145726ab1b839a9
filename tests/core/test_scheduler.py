"""The scheduler on virtual time."""

import heapq
import itertools
import random
from dataclasses import dataclass

import pytest

from firstword.core.admission import Admission
from firstword.core.costs import Costs, Usage
from firstword.core.scheduler import STEP_SECONDS, Demand, Scheduler
from firstword.runtimes import Device

CHARACTERS_PER_SECOND = 16


def measured(pace, plan_pace):
    """Costs of a voice that takes this long to advance, and to plan, a second of audio."""
    costs, audio = Costs(), STEP_SECONDS / pace
    for _ in range(50):
        costs.record(
            Usage(plan_pace * audio, STEP_SECONDS, CHARACTERS_PER_SECOND * audio, audio, audio),
            1,
            -100,
        )
    return costs


@dataclass(eq=False)
class Listener:
    arrives: float
    segments: list
    pace: float = 0.018
    plan_pace: float = 0.003
    left: float = 0.0  # Of the planned segment.
    dry_at: float | None = None
    first_audio: float | None = None
    stall: float = 0.0
    refused: bool = False
    background: bool = False


def simulate(listeners, workers=2):
    scheduler, tick, voices = Scheduler(Device("cpu", workers)), itertools.count(), {}
    admission, running = Admission(scheduler.device), []
    events = [(each.arrives, next(tick), each, None) for each in listeners]
    heapq.heapify(events)
    while events:
        now, _, one, finished = heapq.heappop(events)
        costs = voices.get(one.pace) or voices.setdefault(
            one.pace, measured(one.pace, one.plan_pace)
        )
        if finished:
            running.remove(finished[0])
            costs.record(finished[1], workers if finished[0].all_cores else 1, now)
            if one.dry_at is None:
                one.first_audio, one.dry_at = now - one.arrives, now
            one.stall += max(0, now - one.dry_at)
            one.dry_at = max(one.dry_at, now) + finished[1].audio_seconds
        elif not one.background and not admission.admits(one, costs, now):
            one.refused = True
            continue
        if one.left or one.segments:
            characters = 0 if one.left else round(one.segments[0] * CHARACTERS_PER_SECOND)
            if not one.background:
                admission.hold(one, costs, one.dry_at or now)
            kind = {"first_audio": one.dry_at is None, "background": one.background}
            scheduler.want(one, Demand.estimate(costs, one.dry_at or now, now, characters, **kind))
        else:
            admission.release(one)
        while step := scheduler.next_batch(now, running):
            running.append(step)
            (chosen,), planned = step.streams, 0
            if not chosen.left:
                chosen.left = planned = chosen.segments.pop(0)
            audio = min(chosen.left, max(0.3, min(step.audio_seconds, STEP_SECONDS / chosen.pace)))
            chosen.left -= audio
            plan, advance = planned * chosen.plan_pace, audio * chosen.pace
            usage = Usage(plan, advance, planned * CHARACTERS_PER_SECOND, planned, audio)
            heapq.heappush(events, (now + plan + advance, next(tick), chosen, (step, usage)))


def reply(rng):
    return [rng.uniform(0.6, 2)] + [rng.uniform(2, 8) for _ in range(rng.randint(2, 12))]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("within", [0.0, 1.0, 10.0])
def test_overload_is_refused_and_nobody_admitted_stalls(seed, within):
    rng = random.Random(seed)
    listeners = [Listener(rng.uniform(0, within), reply(rng)) for _ in range(300)]
    simulate(listeners)
    admitted = [each for each in listeners if not each.refused]
    assert 60 <= len(admitted) < 300
    assert max(each.stall for each in admitted) == 0


def test_a_long_text_delays_first_audio_by_at_most_one_step():
    hog, newcomer = Listener(0, [2.0] * 500), Listener(1.2345, [1.0])
    simulate([hog, newcomer], workers=1)
    own = 0.003 + 0.3 * 0.018
    assert newcomer.first_audio <= own + STEP_SECONDS + 2 * 0.003


def test_uncuttable_work_never_holds_every_worker():
    heavy = [Listener(0.0, [1.0] + [8.0] * 5, pace=0.1, plan_pace=0.06) for _ in range(3)]
    light = [Listener(0.5 + 0.37 * n, [0.5, 3.0]) for n in range(20)]
    simulate(heavy + light)
    assert not any(each.refused or each.stall for each in light)
    assert max(each.first_audio for each in light) < 0.05


def test_an_idle_server_admits_one_utterance_however_slow_it_is():
    listeners = [Listener(time, [5.0], pace=3.0) for time in (0, 1, 100)]
    simulate(listeners)
    assert [each.refused for each in listeners] == [False, True, False]


def test_resumed_speech_outranks_newcomers():
    scheduler, costs = Scheduler(Device("cpu", 1)), measured(0.02, 0.003)
    scheduler.want("newcomer", Demand.estimate(costs, 9.0, 9.0, 10, first_audio=True))
    scheduler.want("resumed", Demand.estimate(costs, 10.0, 10.0, 10))
    assert scheduler.next_batch(10.0, []).streams == ("resumed",)


def test_one_stream_gets_all_cores_and_a_long_lead_gets_large_steps():
    scheduler, costs = Scheduler(Device("cpu", 2)), measured(0.02, 0.003)
    scheduler.want("ahead", Demand.estimate(costs, 5.0, 0))
    alone = scheduler.next_batch(0.0, [])
    scheduler.want("nearly dry", Demand.estimate(costs, 0.1, 0))
    beside = scheduler.next_batch(0.0, [alone])
    assert (alone.all_cores, beside.all_cores) == (True, False)
    assert alone.audio_seconds > 10 * beside.audio_seconds


def test_a_batch_takes_the_most_urgent_streams_of_one_voice():
    scheduler, ours, other = Scheduler(Device("gpu", 1, 2)), Costs(), Costs()
    for name, costs, due in [("c", ours, 3), ("x", other, 1.5), ("a", ours, 1), ("b", ours, 2)]:
        scheduler.want(name, Demand.estimate(costs, due, 0))
    assert scheduler.next_batch(0.0, []).streams == ("a", "b")


def test_an_estimate_that_is_too_high_recovers_with_one_stream():
    costs = measured(0.9, 0.0)
    for step in range(400):
        costs.record(Usage(0, 0.01, 0, 1.0, 1.0), 2, step / 100)
    assert costs.load(100) == pytest.approx(0.02, rel=0.5)


def capacity(costs, now):
    admission = Admission(Device("cpu", 2))
    for count in itertools.count():
        if not admission.admits(count, costs, now):
            return count
        admission.hold(count, costs, now)


SPELLS = {
    "a freeze": [(Usage(0, 15, 0, 0, 0.1), 15)],
    "a busy host": [(Usage(0.01, 0.1, 2, 0.1, 0.1), 0.055)] * 600,
    "cancels": [(Usage(0.05, 0.03, 80, 5, 0.05), 0.04)] * 300,
}


@pytest.mark.parametrize("spell", SPELLS)
def test_capacity_is_back_five_seconds_after_a_bad_spell(spell):
    costs, now = measured(0.09, 0.01), 0.0
    before = capacity(costs, now)
    for usage, seconds in SPELLS[spell]:
        now += seconds
        costs.record(usage, 1, now)
    assert capacity(costs, now) < before
    assert capacity(costs, now + 5) >= before - 1 >= 12


def test_a_host_that_stays_slow_is_believed():
    costs = measured(0.05, 0.0)
    for step in range(200):
        costs.record(Usage(0, 0.01, 0, 0.1, 0.1), 1, step / 150)
    assert costs.load(200 / 150) == pytest.approx(0.1, rel=0.2)


def test_a_stream_counts_once_with_the_dearer_of_its_voices():
    admission, cheap, dear = Admission(Device("cpu", 2)), measured(0.01, 0), measured(0.8, 0)
    for stream in "ab":
        admission.hold(stream, cheap, 0)
    assert admission.admits("a", dear, 0)
    admission.hold("a", dear, 0)
    assert admission.load(0) == pytest.approx(0.81 / 2 / 0.7)
    assert admission.admits("b", cheap, 0)
    assert not admission.admits("b", dear, 0)


@pytest.mark.parametrize("seed", range(3))
def test_background_work_is_all_done_and_costs_listeners_nothing(seed):
    rng = random.Random(seed)
    live = [Listener(rng.uniform(0, 3), reply(rng)) for _ in range(40)]
    waiting = [Listener(0.0, reply(rng), background=True) for _ in range(200)]
    simulate(live + waiting)
    assert not any(each.refused or each.stall for each in live)
    assert max(each.first_audio for each in live) < 0.1
    assert not any(each.left or each.segments for each in waiting)
