"""A segment that begins to sound before its end has come."""

import random

import numpy as np
import pytest

from firstword.audio.quality import snr_db
from firstword.engines.early import Splice
from firstword.runtimes import StepControl
from firstword.text.segments import Ending
from firstword_bench.acoustics import HOP_S, pitch_track
from tests.hibari.speaking import RATE, drain, planned, say, segment

TEXT = "We were all running along a narrow lane in the rain."
WORDS = TEXT.split()


def so_far(words):
    return segment(" ".join(WORDS[:words]), ending=Ending.OPEN)


def replan(engine, speech, look):
    engine.revise(speech, look)
    engine.plan([speech], StepControl())


def in_parts(engine, looks, size=lambda: 1 << 20, **delivery):
    """Each look is how many words have come, and how many of them to commit."""
    speech, pieces = planned(engine, so_far(looks[0][0]), **delivery), []
    following = [*(so_far(words) for words, _ in looks[1:]), segment(TEXT)]
    for (words, committed), look in zip(looks, following, strict=True):
        assert (speech.remaining, len(speech.word_spans)) == (0, words)
        assert all(sound.end <= speech.word_spans[-1][1] for sound in speech.sounds)
        engine.commit(speech, committed)
        pieces.append(drain(engine, speech, size))
        spans, made = speech.word_spans, sum(map(len, pieces))
        assert made == spans[committed][0]
        sounds = [sound for sound in speech.sounds if sound.end <= made]
        replan(engine, speech, look)
        assert speech.word_spans[:committed] == spans[:committed]
        assert speech.sounds[: len(sounds)] == sounds
    return speech, [*pieces, drain(engine, speech, size)]


@pytest.mark.parametrize("seed", range(8))
def test_any_commits_say_the_same_phonemes_whatever_the_windows(heart, seed):
    chance = random.Random(seed)
    commits = sorted(chance.sample(range(1, 9), chance.randint(1, 5)))
    ahead, speed = chance.randint(1, 2), chance.choice([1, 1, 0.6, 2])
    looks = [(count + ahead, count) for count in commits]
    speech, pieces = in_parts(heart, looks, speed=speed)
    whole, expected = say(heart, TEXT, speed=speed)
    assert speech.said.owners == whole.said.owners
    assert sum(map(len, pieces)) == pytest.approx(len(expected), rel=0.2)
    _, small = in_parts(heart, looks, lambda: chance.choice([1, 4000]), speed=speed)
    assert snr_db(np.concatenate(pieces), np.concatenate(small)) > 60


def test_a_plan_that_changes_nothing_leaves_no_trace(heart):
    straight, speech = (planned(heart, so_far(6)) for _ in range(2))
    heart.commit(straight, 5)
    heart.commit(speech, 2)
    first = drain(heart, speech)
    replan(heart, speech, so_far(6))
    heart.commit(speech, 5)
    assert snr_db(drain(heart, straight), np.concatenate([first, drain(heart, speech)])) > 60


def test_joins_in_voiced_speech_have_no_click_and_no_jump_in_pitch(heart):
    _, pieces = in_parts(heart, [(count + 1, count) for count in range(1, 9)])
    audio = np.concatenate(pieces)
    pitch, bends, steps = pitch_track(audio, RATE), np.abs(np.diff(audio, 2)), []
    for join in np.cumsum(list(map(len, pieces[:-1]))):
        around = np.r_[join - 300 : join - 3, join + 3 : join + 300]
        assert bends[join - 3 : join + 3].max() <= 1.5 * bends[around].max()
        at = round(join / RATE / HOP_S)
        steps.append(np.abs(np.diff(pitch[at - 2 : at + 14])).max())
    assert np.isfinite(steps).sum() >= 4
    assert np.nanmax(steps) < 1


def test_with_nothing_committed_it_is_as_if_the_text_had_come_whole(heart):
    speech = planned(heart, so_far(2))
    heart.revise(speech, so_far(3))
    replan(heart, speech, segment(TEXT))
    assert np.array_equal(drain(heart, speech), say(heart, TEXT)[1])


@pytest.mark.parametrize("closed", ["We were.", "We were 漢字", "Wee wore thick hats."])
def test_the_text_may_turn_out_otherwise(heart, closed):
    speech = planned(heart, so_far(3))
    heart.commit(speech, 2)
    first, spans = drain(heart, speech), speech.word_spans
    replan(heart, speech, segment(closed))
    made = len(first) + len(drain(heart, speech))
    assert speech.word_spans[:2] == spans[:2]
    assert len(speech.word_spans) == len(segment(closed).words)
    assert speech.word_spans[-1][1] <= made


def test_a_splice_fades_from_what_the_last_run_made_next():
    splice = Splice(overlap=3, limit=4)
    assert splice.needs(100) == 7
    assert splice.push(np.ones(9, np.float32), last=False).tolist() == [1] * 4
    splice.restart()
    splice.limit = 9
    assert not len(splice.push(np.zeros(2, np.float32), last=False))
    assert splice.push(np.zeros(3, np.float32), last=True).tolist() == [1, 0.5, 0, 0, 0]
