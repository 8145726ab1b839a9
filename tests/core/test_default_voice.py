"""The core with the real default voice, on virtual time."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstword.audio.joins import AUDIBLE
from firstword.core.events import EndReason
from firstword.core.requests import Finish, Start
from firstword.engines.engine import EngineSettings
from firstword.engines.loading import load_engine
from firstword_harness.corpus import Script
from tests.core.rig import Rig

RATE = 24_000
TEXTS = [
    "Close the window and use the apple that I used to record a live record, please.",
    "I can read the message that she read to an hour of us at 12 in. wide.",
    "Open config.yaml, then call 415-555-0132 or write to maria.garcia@example.com today.",
    "**Dr. Lee** paid $1,234.56 on 3 May 2026 for <spell>AB12</spell> and the lead pipe.",
]


@pytest.fixture(scope="module")
def engine(cache_dir):
    return load_engine("heart", EngineSettings(cache_dir))


def speak(engine, deltas, gaps=(), **start):
    rig = Rig(engine)
    rig.send("a", Start(**start))
    for delta, gap in zip(deltas, gaps or [0] * len(deltas), strict=True):
        rig.send("a", delta)
        rig.wait(gap)
    rig.send("a", Finish())
    rig.wait()
    assert rig.end("a").reason is EndReason.COMPLETED
    return rig


def said(rig):
    segments = rig.segments("a")
    words = [word.text.strip(".,") for segment in segments for word in segment.words]
    return words, [each.symbol for segment in segments for each in segment.phonemes if each.symbol]


@settings(max_examples=25)
@given(st.sampled_from(TEXTS), st.data())
def test_words_and_phonemes_are_the_same_however_the_text_is_cut_and_timed(engine, text, data):
    edges = sorted(data.draw(st.sets(st.integers(1, len(text) - 1), min_size=8)))
    deltas = [text[start:end] for start, end in pairwise([0, *edges, None])]
    gaps = [data.draw(st.sampled_from([0.02, 0.1, 0.24])) for _ in deltas]
    timed = speak(engine, deltas, gaps, phoneme_times=True)
    assert said(timed) == said(speak(engine, [text], phoneme_times=True))


@pytest.mark.parametrize("rate", [0, 8000])
def test_the_times_of_a_clause_in_parts_run_on_and_point_at_sound(engine, rate):
    deltas = Script.paced(
        "The garage door has been open since noon on the side of the house."
    ).deltas
    rig = speak(engine, deltas, [0.2] * len(deltas), phoneme_times=True, sample_rate_hz=rate)
    segments, audio, per_ms = rig.segments("a"), rig.samples("a"), (rate or RATE) // 1000
    assert len(segments) > 2
    for kind in ("words", "phonemes"):
        spans = [each for segment in segments for each in getattr(segment, kind)]
        assert all(0 <= b.start_ms - a.end_ms <= 80 for a, b in pairwise(spans))
        assert abs(spans[-1].end_ms - rig.end("a").audio_ms) <= 100
    for word in (word for segment in segments for word in segment.words):
        assert np.abs(audio[word.start_ms * per_ms : word.end_ms * per_ms]).max() > 0.05


@pytest.mark.parametrize("milliseconds", [150, 700, 2000])
@pytest.mark.parametrize("text", ["Wait for it {} now go.", "Yes. {} Fine then.", "Cats,{}hats."])
def test_a_break_is_within_twenty_milliseconds_of_its_length(engine, text, milliseconds):
    audio = speak(engine, [text.format(f'<break time="{milliseconds}ms"/>')]).samples("a")
    longest = np.diff(np.flatnonzero(np.abs(audio) > AUDIBLE)).max()
    assert longest * 1000 / RATE == pytest.approx(milliseconds, abs=20)


PIECES = [
    "Hi",
    " ",
    ". ",
    ", ",
    "\n",
    "<",
    ">",
    "</",
    "style",
    "$",
    "\\",
    "*",
    "`",
    "~~~",
    "[",
    "]",
]
PIECES += [
    "12",
    "-",
    "/",
    "^",
    "ツ",
    "猫",
    "Москва",
    "é",
    "\u0301",
    "🎉",
    "<break/>",
    "<spell>",
    "\0",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12), st.booleans())
def test_no_text_fails_a_reply_that_has_a_word_to_say(engine, pieces, slowly):
    deltas = ["Well ", *pieces]
    assert speak(engine, deltas, [0.1 * slowly] * len(deltas)).seconds("a") > 0.1
