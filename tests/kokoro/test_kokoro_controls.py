"""Rate, pitch and phoneme times, measured on the audio."""

from dataclasses import replace

import numpy as np
import pytest

from firstword.engines.engine import Delivery
from firstword.runtimes import StepControl
from firstword.text.segments import Passage, Prosody
from firstword.text.spoken import speak
from firstword_bench.acoustics import CLOSURE_TEXTS, HOP_S, closure_offsets, pitch_track
from tests.kokoro.speaking import RATE, finish, plan, streams

TEXT = "Now we are nearly home again."
TAGGED = slice(2, 5)


def directed(engine, prosody, **delivery):
    """The audio, and where the tagged words start and end in it."""
    segment = speak(Passage.whole(TEXT), "en-US")
    words = list(segment.words)
    words[TAGGED] = [replace(word, prosody=prosody) for word in words[TAGGED]]
    speech = engine.begin(replace(segment, words=tuple(words)), Delivery("en-US", **delivery))
    engine.plan([speech], StepControl())
    assert streams(speech)
    spans = speech.word_spans[TAGGED]
    return finish(engine, speech), spans[0][0], spans[-1][1]


@pytest.fixture(scope="module")
def plain(engine):
    return directed(engine, Prosody())


@pytest.mark.parametrize("rate", [0.5, 1.5])
def test_a_rate_changes_its_own_words_alone(engine, plain, rate):
    (before, start, end), (audio, *span) = plain, directed(engine, Prosody(rate=rate))
    length = end - start + len(audio) - len(before)
    assert (end - start) / length == pytest.approx(rate, rel=0.1)
    assert span == pytest.approx([start, start + length], abs=0.06 * RATE)


@pytest.mark.parametrize(("tag", "whole"), [(4, 0), (-1, -3)])
def test_pitch_moves_by_what_is_asked(engine, plain, tag, whole):
    before, start, end = plain
    audio, _, _ = directed(engine, Prosody(pitch_semitones=tag), pitch_semitones=whole)
    moved = pitch_track(audio, RATE) - pitch_track(before, RATE)
    inside = slice(*(round(edge / RATE / HOP_S) for edge in (start, end)))
    assert np.nanmedian(moved[inside]) == pytest.approx(tag + whole, abs=0.5)
    assert np.nanmedian(np.delete(moved, inside)) == pytest.approx(whole, abs=0.5)


def test_the_lips_close_at_their_visemes(engine):
    offsets = []
    for text in CLOSURE_TEXTS[:3]:
        speech = plan(engine, text)
        sounds = speech.sounds
        assert (sounds[0].start, sounds[-1].end) == (0, speech.remaining)
        offsets += closure_offsets(finish(engine, speech), RATE, sounds)
    assert len(offsets) >= 6
    assert np.median(np.abs(offsets)) <= 0.04, offsets
