"""Rate, pitch and the timeline, measured on the audio."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstword.audio.joins import AUDIBLE
from firstword.engines.prosody import whole_steps
from firstword.text.segments import Prosody
from firstword_bench.acoustics import CLOSURE_TEXTS, HOP_S, closure_offsets, pitch_track
from tests.hibari.speaking import RATE, say, segment

TEXT = "We will arrive in the early morning on a sunny Monday in June."
TAGGED = range(4, 7)  # "the early morning"


def tagged(prosody):
    words = enumerate(segment(TEXT).words)
    return segment(
        TEXT, words=tuple(replace(w, prosody=prosody) if i in TAGGED else w for i, w in words)
    )


def sounding(audio):
    return np.ptp(np.flatnonzero(np.abs(audio) > AUDIBLE))


@pytest.mark.parametrize("speed", [0.5, 0.8, 1.25, 2])
def test_speed(heart, speed):
    plain, changed = (sounding(say(heart, TEXT, speed=each)[1]) for each in (1, speed))
    assert plain / changed == pytest.approx(speed, rel=0.1)


@pytest.mark.parametrize("rate", [0.5, 0.75, 1.5, 2])
def test_a_rate_changes_its_own_words_alone(heart, rate):
    (plain, audio), (changed, other) = say(heart, TEXT), say(heart, tagged(Prosody(rate=rate)))
    length = plain.word_spans[TAGGED[-1]][1] - plain.word_spans[TAGGED[0]][0]
    assert length / (length + sounding(other) - sounding(audio)) == pytest.approx(rate, rel=0.1)
    lengths = [np.diff(speech.word_spans)[1:-1, 0] for speech in (plain, changed)]
    assert set(np.flatnonzero(lengths[0] != lengths[1]) + 1) <= set(TAGGED)


@pytest.mark.parametrize("semitones", [-6, 2, 9])
def test_pitch_for_the_utterance_and_for_some_words(heart, semitones):
    speech, audio = say(heart, TEXT)
    everywhere, there = (
        pitch_track(shifted, RATE) - pitch_track(audio, RATE)
        for _, shifted in (
            say(heart, TEXT, pitch_semitones=semitones),
            say(heart, tagged(Prosody(pitch_semitones=semitones))),
        )
    )
    assert np.nanmedian(everywhere) == pytest.approx(semitones, abs=0.5)
    for first, last, expected in ((0, 1, 0), (2, 3, 0), (4, 5, 1), (6, 6, 1), (7, 9, 0)):
        span = speech.word_spans[first][0], speech.word_spans[last][1]
        start, end = (round(sample / RATE / HOP_S) for sample in span)
        assert np.nanmedian(there[start:end]) == pytest.approx(expected * semitones, abs=0.5)


@pytest.mark.parametrize("speed", [0.7, 1, 1.5])
def test_the_lips_close_when_the_viseme_says(heart, speed):
    offsets = []
    for text in CLOSURE_TEXTS:
        speech, audio = say(heart, text, speed=speed)
        offsets += closure_offsets(audio, RATE, speech.sounds)
        assert all(one.end <= other.start for one, other in pairwise(speech.sounds))
        assert max(speech.sounds[-1].end, speech.word_spans[-1][1]) <= len(audio)
    assert len(offsets) > 10
    assert np.median(np.abs(offsets)) <= 0.04


def test_a_lexicons_phonemes_are_said(heart):
    (word,) = segment("Nginx").words
    speech, _ = say(heart, segment("Nginx", words=(replace(word, phonemes="mˈup"),)))
    assert [sound.viseme for sound in speech.sounds if sound.symbol] == ["PP", "ou", "PP"]


@given(st.lists(st.floats(0, 20), min_size=1, max_size=30), st.floats(0.125, 8))
def test_any_rate_keeps_the_total(durations, rate):
    durations = np.float32(durations)
    steps = whole_steps(durations, np.full(len(durations), rate, np.float32))
    assert steps.min() >= 0
    assert abs(steps.sum() - whole_steps(durations, None).sum() / rate) < 0.51
