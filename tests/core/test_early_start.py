"""Speaking before a clause ends, on virtual time. Each word of the fake voice lasts 300 ms."""

import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstword.core.admission import Pressure
from firstword.core.events import Audio
from firstword.core.requests import Cancel, Finish, Flush, Start
from tests.core.rig import Rig
from tests.fakes import RATE, FakeEngine

CLAUSE = "The weather in the north will stay dry and bright for most of the week."


@pytest.fixture
def rig():
    return Rig(FakeEngine(starts_early=True))


def stream(rig, text, per_second):
    for token in re.findall(r" ?\w+|.", text):
        rig.send("a", token)
        rig.wait(1 / per_second)


def first_audio(rig):
    return next(time for time, _, event in rig.log if isinstance(event, Audio)) - 100


def test_a_fast_model_has_one_word_committed_and_the_rest_comes_from_the_whole_clause(rig):
    stream(rig, "The weather will stay dry all week, ", 50)
    rig.wait(1)
    assert rig.spoken("a") == ["The", "weather will stay dry all week,"]
    assert first_audio(rig) <= 0.041


@pytest.mark.parametrize("per_second", [5, 8, 12, 25, 50])
def test_a_clause_in_parts_has_no_pause_and_no_stall(rig, per_second):
    stream(rig, CLAUSE, per_second)
    rig.send("a", Finish())
    rig.wait()
    segments, report = rig.segments("a"), rig.reports[0]
    assert " ".join(rig.spoken("a")) == CLAUSE
    assert [word.start_ms for s in segments for word in s.words] == list(range(0, 4500, 300))
    assert all(a.text_end == b.text_start for a, b in pairwise(segments))
    assert all(segment.start_ms == segment.words[0].start_ms for segment in segments)
    assert rig.samples("a")[10:-10].min() > 0.24
    assert (report.stall_seconds, report.text_stall_seconds) == (0, 0)
    assert report.first_audio.text_wait == pytest.approx(first_audio(rig))
    assert first_audio(rig) <= 5.01 / per_second


@pytest.mark.parametrize("start", [Start(wait_for_clause=True), Start(seed=1)])
def test_it_can_be_turned_off(rig, start):
    rig.send("a", start)
    stream(rig, CLAUSE + " ", 50)
    rig.send("a", Finish())
    rig.wait()
    assert rig.spoken("a") == [CLAUSE]


def test_it_is_given_up_near_capacity(rig):
    rig.pressure = Pressure(shared=True, load=0.8)
    stream(rig, CLAUSE + " And", 50)
    assert rig.spoken("a") == [CLAUSE]


def test_text_that_has_arrived_is_spoken_whole(rig):
    stream(rig, CLAUSE, 5000)
    rig.send("a", Finish())
    rig.wait()
    assert rig.spoken("a") == [CLAUSE]


def test_late_text_is_waited_for_without_a_click_and_is_reported(rig):
    stream(rig, "It is about five ", 50)
    rig.wait(1.3)
    assert " ".join(rig.spoken("a")) == "It is about"
    rig.send("a", "kilograms.", Finish())
    rig.wait()
    assert rig.seconds("a") == pytest.approx(1.5)
    assert np.abs(np.diff(rig.samples("a")[10:-10])).max() < 0.01
    assert rig.samples("a")[round(0.89 * RATE) : round(0.91 * RATE)].min() == 0
    assert rig.end("a").text_stall_seconds == pytest.approx(0.46, abs=0.02)
    assert rig.reports[0].stall_seconds == 0


def test_a_gap_after_a_flush_is_no_stall(rig):
    rig.send("a", "Let me check", Flush())
    rig.wait(5)
    rig.send("a", " Done.", Finish())
    rig.wait()
    assert rig.end("a").text_stall_seconds == 0


def test_a_sentence_that_is_left_at_its_full_stop_is_finished(rig):
    stream(rig, "Let me check that.", 12)
    rig.wait(1)
    assert " ".join(rig.spoken("a")) == "Let me check that."
    assert rig.session.speaker.report.text_stall_seconds == 0


def test_heard_text_is_right_in_the_middle_of_an_open_clause(rig):
    stream(rig, CLAUSE[:30], 8)
    rig.send("a", Cancel(500))
    rig.wait()
    assert rig.end("a").heard_text == "The weather"


TEXTS = [
    "Open config.yaml and set it to 12 in. wide, then call 415-555-0132 at 3:30 pm.",
    "**Dr. Lee** paid $1,234.56 on 3 May 2026 (see [the page](https://x.org/a)).\n\n- One\n- Two",
    "The word for cat is 猫 and for dog it is собака, as you know.",
]


@given(st.sampled_from(TEXTS), st.data())
def test_the_words_are_the_same_however_the_text_is_cut_and_timed(text, data):
    whole, rig = (Rig(FakeEngine(starts_early=True), FakeEngine("zh", "zh")) for _ in range(2))
    whole.send("a", text)
    edges = sorted(data.draw(st.sets(st.integers(1, len(text) - 1), min_size=5)))
    for start, end in pairwise([0, *edges, None]):
        rig.send("a", text[start:end])
        rig.wait(data.draw(st.sampled_from([0, 0.02, 0.1, 0.2])))
    for each in (whole, rig):
        each.send("a", Finish())
        each.wait()
    words = [re.findall(r"\w+", " ".join(each.spoken("a"))) for each in (whole, rig)]
    assert words[0] == words[1]
