"""The streamed graphs make the published model's audio, however it is asked for."""

import random

import numpy as np
import pytest
from hibari import dsp
from hypothesis import given
from hypothesis import strategies as st

from firstword.audio.joins import AUDIBLE
from firstword.audio.quality import difference, snr_db
from firstword.engines.engine import EngineSettings
from firstword.engines.hibari.catalogue import voice_path
from firstword.engines.hibari.frames import HOP, VOICED_HZ, pulse_track
from firstword.engines.hibari.published import PublishedModel, published_audio
from firstword.engines.hibari.timing import slack_needed, sounding
from firstword.engines.loading import load_engine
from firstword.engines.pipeline import render
from firstword.runtimes import AbortedError, StepControl
from tests.hibari.speaking import RATE, drain, planned, say

TEXTS = [
    "Yes.",
    "Five foxes",
    "Hello, is that the harbour office?",
    "Thursday works, although the afternoon would suit both of the visiting teachers better.",
]


@pytest.mark.parametrize(
    ("settings", "most_db"), [({}, 0.4), ({"exact": True}, 0.3), ({"runtime": "openvino"}, 0.4)]
)
def test_the_audio_is_the_published_models(cache_dir, settings, most_db):
    if settings.get("runtime"):
        pytest.importorskip("openvino")
    engine = load_engine("heart", EngineSettings(cache_dir, **settings))
    model, pairs = PublishedModel(voice_path("heart", cache_dir)), []
    for text in TEXTS:
        speech, audio = say(engine, text)
        *spectra, pitch = model.spectra(speech.script.ids)
        assert abs(len(pitch) - len(speech.plan.pitch)) <= 2  # Rounding can tip a duration.
        if len(pitch) == len(speech.plan.pitch):
            assert np.median(np.abs(pitch - speech.plan.pitch)) < 1
            expected = published_audio([*spectra, speech.plan.pitch], speech.seed) * engine.gain
            pairs.append((expected[speech.frames.start * HOP :][: len(audio)], audio))
    assert len(pairs) >= 2
    assert difference(*zip(*pairs, strict=True), RATE).passes(most_db)
    assert min(snr_db(*pair) for pair in pairs) > 18


@given(st.lists(st.floats(-20, 500, width=32), min_size=2, max_size=12))
def test_the_phase_is_the_running_sum_of_the_published_pitch(pitches):
    samples = np.interp(
        (np.arange(len(pitches) * HOP) + 0.5) / HOP - 0.5, range(len(pitches)), pitches
    )
    expected = np.cumsum(np.maximum(samples, VOICED_HZ)) / dsp.SR
    rows = samples[HOP // 2 : -HOP // 2].reshape(-1, HOP)
    turns = pulse_track(np.float32(pitches))[:-1, :1] + np.cumsum(rows, axis=1) / dsp.SR
    errors = (turns.ravel() - expected[HOP // 2 : -HOP // 2] + 0.5) % 1 - 0.5
    assert np.abs(errors[rows.ravel() > VOICED_HZ + 1e-3]).max(initial=0) < 1e-3


@pytest.mark.parametrize("speed", [1, 4])
def test_the_audio_does_not_depend_on_the_windows(heart, speed):
    chance = random.Random(speed)
    for text in TEXTS:
        speech = planned(heart, text, speed=speed)
        audio = drain(heart, speech, lambda: chance.choice([1, 2500, 9000, 40_000]))
        assert snr_db(say(heart, text, speed=speed)[1], audio) > 60


@pytest.mark.parametrize("speed", [0.5, 1, 2])
@pytest.mark.parametrize("text", [*TEXTS, "Shh, he sleeps", "Pick that up!", "Oh?"])
def test_all_of_the_sound_is_made_and_next_to_no_silence(heart, text, speed):
    speech, networks = planned(heart, text, speed=speed), heart.networks
    inner = range(2, len(speech.plan.pitch) - 2)
    whole = render(networks.pipeline, networks.begin(speech.plan, inner, 1), StepControl())
    audible = np.flatnonzero(np.abs(whole) * heart.gain > AUDIBLE) / HOP + inner.start
    assert 0 <= audible[0] - speech.frames.start < 7 / min(speed, 1)
    assert 0 <= speech.frames.stop - audible[-1] < 16 / min(speed, 1)


def test_a_voice_that_sounds_for_longer_than_its_energy_says_is_given_room(heart):
    speech = planned(heart, "Yes.")
    plan, audio = speech.plan, np.zeros((len(speech.plan.pitch), HOP), np.float32)
    audio[speech.frames.start : speech.frames.stop] = 0.1
    assert speech.slack == slack_needed(audio, speech.frames) == 0
    audio[speech.frames.stop + 2] = 0.1
    wider = sounding(plan.energy, plan.steps, slack_needed(audio, speech.frames))
    assert wider == range(speech.frames.start - 6, speech.frames.stop + 6)


def test_a_seed_fixes_the_noise(heart):
    first, again, other, unseeded = (say(heart, "Six.", seed=s)[1] for s in (7, 7, 1 << 63, None))
    assert np.array_equal(first, again)
    assert snr_db(first, other) < 40
    assert len(unseeded) == len(first)


def test_a_step_can_be_aborted(heart):
    with pytest.raises(AbortedError):
        heart.advance([planned(heart, TEXTS[3])], RATE, StepControl(aborted=True))


def test_text_with_no_sound_has_no_audio(heart):
    speech, audio = say(heart, "漢字")
    assert not len(audio)
    assert all(span == (0, 0) for span in speech.word_spans)
