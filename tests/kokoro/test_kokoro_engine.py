from dataclasses import replace

import numpy as np
import pytest

from firstword.audio.quality import difference, snr_db
from firstword.engines.engine import EngineSettings
from firstword.engines.kokoro import parts
from firstword.engines.kokoro.predictor import MOST_LOG_MEL_DB
from firstword.engines.loading import load_engine
from firstword.runtimes import AbortedError, StepControl
from tests.kokoro.speaking import RATE, against_published, begin, finish, plan, say, streams

SENTENCE = "Your taxi is waiting outside."


def test_streamed_audio_passes_the_gate_at_any_speed(engine, published):
    cases = [("Sure.", 1.0), ("Pardon?", 0.5), (SENTENCE, 2.0)]
    speeches = [plan(engine, text, speed=speed) for text, speed in cases]
    assert all(map(streams, speeches))
    found = against_published(engine, published, speeches)
    assert found.passes(MOST_LOG_MEL_DB), found


def test_exact_audio_is_the_published_graphs_without_its_silence(exact, published):
    speech = plan(exact, "Stop it.")
    whole = published.render(speech.scripts[0]) * exact.gain
    kept = exact._networks.front.read(speech.scripts, StepControl())[0].audible
    # The source's phases follow rounding errors, so only the spectrum can match.
    assert against_published(exact, published, [speech]).passes(0.6)
    assert len(kept) < len(whole) - 0.4 * RATE
    assert max(np.abs(whole[: kept.start]).max(), np.abs(whole[kept.stop :]).max()) < 0.004


def test_it_does_not_offer_to_vary(engine):
    assert "variation" not in engine.voice.controls
    assert "seed" in engine.voice.controls


def test_audio_depends_on_neither_the_steps_nor_the_seed(engine):
    whole = say(engine, SENTENCE, seed=1)
    assert np.array_equal(say(engine, SENTENCE, seed=1), whole)
    # Windows of other sizes may round differently in bfloat16.
    assert snr_db(whole, finish(engine, plan(engine, SENTENCE, seed=2), step=1)) > 40


def test_first_audio_needs_only_the_start_of_the_segment(engine):
    speech = plan(engine, SENTENCE)
    (first,) = engine.advance([speech], 1, StepControl())
    assert np.abs(first).max() > 0.01
    assert speech.remaining > 5 * len(first)


def test_a_nan_spoils_only_its_own_speech_in_a_batch(engine):
    """It is like no example either, so the batch mixes streamed and whole speech."""
    speeches = [begin(engine, text) for text in ("Yes.", "Not yet.", "…", "Lights are off.")]
    script = speeches[1].scripts[0]
    speeches[1].scripts = [replace(script, style=script.style * np.nan)]
    engine.plan(speeches, StepControl())
    assert speeches.pop(2).remaining == 0
    assert list(map(streams, speeches)) == [True, False, True]
    first, _, last = engine.advance(speeches, 10**6, StepControl())
    alone = [say(engine, "Yes."), say(engine, "Lights are off.")]
    assert difference(alone, [first, last], RATE).log_mel_db < 0.6


def test_word_times_leave_a_pause_where_the_audio_has_one(engine):
    speech = plan(engine, "Wait... Then go on.", speed=0.8)
    spans, audio = speech.word_spans, finish(engine, speech)
    edges = [edge for span in spans for edge in span]
    assert len(spans) == 4
    assert edges == sorted(edges)
    assert edges[0] == 0
    assert len(audio) - 0.3 * RATE < edges[-1] <= len(audio)
    assert all(np.abs(audio[start:end]).max() > 0.1 for start, end in spans)
    margin = RATE // 20
    assert np.abs(audio[edges[1] + 2 * margin : edges[2] - margin]).max() < 0.03
    assert np.abs(audio[edges[2] :][: 2 * margin]).max() > 0.03


def test_a_segment_past_the_models_limit_is_planned_whole(engine):
    speech = plan(engine, "The quick brown fox jumps over the lazy dog, " * 11, speed=1.5)
    assert len(speech.scripts) == 2
    assert streams(speech)
    assert len(speech.word_spans) == 99
    assert all(start < end for start, end in speech.word_spans)
    assert speech.remaining - RATE // 2 < speech.word_spans[-1][1] <= speech.remaining


def test_the_parts_of_a_segment_follow_one_another(engine, monkeypatch):
    monkeypatch.setattr(parts, "MOST_PHONEMES", 12)
    speech = plan(engine, "Go left. Sit down.")
    assert len(speech.parts) == 2
    assert speech.sounds[-1].end == speech.remaining
    spans, audio = speech.word_spans, finish(engine, speech, step=9000)
    assert all(np.abs(audio[start:end]).max() > 0.1 for start, end in spans)


def test_an_aborted_turn_stops_the_work(engine):
    speech, control = plan(engine, "Yes."), StepControl()
    control.abort()
    with pytest.raises(AbortedError):
        engine.advance([speech], 1, control)
    with pytest.raises(AbortedError):
        engine.plan([begin(engine, "No.")], control)


def test_voices_share_the_networks_and_a_level(engine, cache_dir):
    other = load_engine("bm_george", EngineSettings(cache_dir))
    assert other.voice.languages == ("en-GB",)
    assert other._networks is engine._networks
    ours, theirs = (np.std(say(each, SENTENCE)) for each in (engine, other))
    assert abs(20 * np.log10(ours / theirs)) < 3
