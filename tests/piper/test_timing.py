"""Rates, phoneme times and early starts, measured on the audio."""

from dataclasses import replace

import numpy as np
import pytest

from firstword.audio.joins import AUDIBLE
from firstword.audio.quality import snr_db
from firstword.engines.engine import Delivery, EngineSettings
from firstword.engines.loading import load_engine
from firstword.runtimes import StepControl
from firstword.text.segments import Ending, Passage, Prosody
from firstword.text.spoken import speak
from firstword_bench.acoustics import CLOSURE_TEXTS, closure_offsets

RATE = 22050
STEADY = Delivery("en-US", variation=0)
TEXT = "Your parcel was left with a neighbour on the ground floor."


@pytest.fixture(scope="module")
def engine(cache_dir):
    return load_engine("en_US-ljspeech-medium", EngineSettings(cache_dir, exact=True))


def segment(text, ending=Ending.SENTENCE):
    return replace(speak(Passage.whole(text), "en-US"), ending=ending)


def drain(engine, speech, samples=5000):
    pieces = [np.zeros(0, np.float32)]
    while speech.remaining:
        pieces += engine.advance([speech], samples, StepControl())
    return np.concatenate(pieces)


def said(engine, whole, delivery=STEADY):
    speech = engine.begin(whole, delivery)
    engine.plan([speech], StepControl())
    return speech, drain(engine, speech)


def at_rate(whole, words, rate):
    changed = (
        replace(word, prosody=Prosody(rate)) if index in words else word
        for index, word in enumerate(whole.words)
    )
    return replace(whole, words=tuple(changed))


def sounding(audio):
    return np.ptp(np.flatnonzero(np.abs(audio) > AUDIBLE))


@pytest.mark.parametrize("rate", [0.5, 0.8, 1.25, 1.5, 2])
def test_a_rate_applies_to_its_own_words(engine, rate):
    whole = segment(TEXT)
    (usual, plain), (tagged, audio) = (
        said(engine, whole),
        said(engine, at_rate(whole, range(3, 7), rate)),
    )
    inside = usual.word_spans[7][0] - usual.word_spans[3][0]
    assert inside / (inside + sounding(audio) - sounding(plain)) == pytest.approx(rate, rel=0.1)
    assert tagged.word_spans[:3] == usual.word_spans[:3]
    assert np.diff(tagged.word_spans[7:]).tolist() == np.diff(usual.word_spans[7:]).tolist()


@pytest.mark.parametrize("speed", [1, 1.5])
def test_lips_close_when_the_visemes_say(engine, speed):
    offsets = []
    for text in CLOSURE_TEXTS:
        speech, audio = said(engine, segment(text), Delivery("en-US", speed=speed, seed=1))
        assert (speech.sounds[0].start, speech.sounds[-1].end) == (0, len(audio))
        offsets += closure_offsets(audio, RATE, speech.sounds)
    assert len(offsets) >= 10
    assert np.median(np.abs(offsets)) <= 0.04


def in_parts(engine, commits, samples):
    """Each commit sees one word more than it fixes."""
    speech, pieces, fixed = None, [], []
    for count in commits:
        look = segment(" ".join(TEXT.split()[: count + 1]), Ending.OPEN)
        if speech:
            engine.revise(speech, look)
        else:
            speech = engine.begin(look, Delivery("en-US", seed=3))
        engine.plan([speech], StepControl())
        assert (speech.remaining, speech.word_spans[: len(fixed)]) == (0, fixed)
        engine.commit(speech, count)
        pieces.append(drain(engine, speech, samples))
        assert sum(map(len, pieces)) == speech.word_spans[count][0]
        fixed = speech.word_spans[:count]
    engine.revise(speech, segment(TEXT))
    assert speech.transcription == engine.begin(segment(TEXT), STEADY).transcription
    engine.plan([speech], StepControl())
    assert speech.word_spans[: len(fixed)] == fixed
    return speech, [*pieces, drain(engine, speech, samples)]


@pytest.mark.parametrize("commits", [[1], [2, 3, 7], range(1, 10)])
def test_a_clause_in_parts_has_the_same_sounds_and_no_seam(engine, commits):
    assert engine.voice.starts_early
    speech, pieces = in_parts(engine, commits, 5000)
    audio = np.concatenate(pieces)
    whole, _ = said(engine, segment(TEXT), Delivery("en-US", seed=3))
    assert len(audio) == speech.sounds[-1].end == pytest.approx(whole.sounds[-1].end, rel=0.1)
    assert snr_db(audio, np.concatenate(in_parts(engine, commits, 300)[1])) > 60
    bends = np.abs(np.diff(audio, 2))
    for join in np.cumsum([len(piece) for piece in pieces[:-1]]):
        around = np.r_[bends[join - 400 : join - 2], bends[join : join + 400]]
        assert bends[join - 2 : join].max() <= around.max()
