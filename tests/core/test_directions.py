"""Breaks, marks, volume and presets. Each word of the fake voice is 300 ms at a quarter scale."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstword.core import limits
from firstword.core.events import EndReason
from firstword.core.presets import Preset
from firstword.core.requests import Finish, Flush, Start
from firstword.errors import FirstwordError
from firstword.text.lexicon import Entry
from firstword.text.segments import Ending
from tests.core.rig import Rig
from tests.fakes import RATE, FakeEngine


def say(*requests, rig=None):
    rig = rig or Rig()
    rig.send("a", *requests, Finish())
    rig.wait()
    assert rig.end("a").reason is EndReason.COMPLETED
    return rig


def silences_ms(rig):
    edges = np.flatnonzero(np.diff(rig.samples("a") == 0, prepend=False, append=False))
    return [ms for n in edges[1::2] - edges[::2] if (ms := round(n * 100 / RATE) * 10)]


def marks(rig):
    return [(mark.name, mark.at_ms) for segment in rig.segments("a") for mark in segment.marks]


@pytest.mark.parametrize(
    ("text", "silences"),
    [
        ("One. Two.", [320]),
        ('One <break time="2s"/> two.', [2000]),
        ('One. <break time="100ms"/> Two.', [100]),
        ('One. <break strength="none"/> Two.', []),
        ("[pause:1s]One.[pause:0.5s][pause:0.25s] Two.[pause:2s]", [1000, 750, 2000]),
    ],
)
def test_a_break_is_the_whole_silence(text, silences):
    assert silences_ms(say(text)) == silences


def test_the_silence_that_a_text_can_ask_for_is_bounded():
    rig = say("One" + "[pause:10s]" * 100 + " two")
    assert silences_ms(rig) == [limits.BREAK_SECONDS_IN_A_ROW * 1000]
    assert "shortened" in rig.end("a").tag_problems[0].reason
    rig = say("one [pause:10s]" * 100)
    assert rig.seconds("a") < limits.BREAK_SECONDS_PER_UTTERANCE + 100 * 0.5


def test_a_mark_falls_at_the_next_word_or_where_the_speech_stops():
    mark = '<mark name="{}"/>'.format
    first = f"{mark('a')}One {mark('b')}two. {mark('c')}Three{mark('d')}[pause:1s] four.{mark('e')}"
    rig = say(first, Flush(), f" Five.{mark('f')}")
    assert marks(rig) == [("a", 0), ("b", 300), ("c", 920), ("d", 1220), ("e", 2520), ("f", 3140)]


TAGGED = (
    'Well, <mark name="a"/>this is <prosody volume="soft">very quiet</prosody> now. '
    '<break time="700ms"/>And <mark name="b"/>so it ends [pause:1s] here.<mark name="c"/>'
)


@given(st.sets(st.integers(1, len(TAGGED) - 1)), st.sampled_from([0, 0.004, 0.02]))
def test_words_pauses_and_marks_do_not_depend_on_the_deltas(cuts, gap):
    whole, rig = say(TAGGED), Rig(FakeEngine(starts_early=True))
    edges = sorted(cuts)
    for start, end in zip([0, *edges], [*edges, None], strict=True):
        rig.send("a", TAGGED[start:end])
        rig.wait(gap)
    say(rig=rig)
    assert " ".join(rig.spoken("a")) == " ".join(whole.spoken("a"))
    assert (marks(rig), silences_ms(rig)) == (marks(whole), silences_ms(whole))


@pytest.mark.parametrize(
    ("volume", "levels"),
    [(None, [0.25, 0.125, 0.25]), (2, [0.5, 0.25, 0.5]), (4, [0.97, 0.5, 0.97])],
)
def test_volume_applies_to_its_own_words_and_never_clips(volume, levels):
    rig = say(Start(volume=volume), 'One <prosody volume="-6.02dB">two</prosody> three.')
    assert rig.samples("a")[1200::2400] == pytest.approx(levels, abs=0.01)
    assert np.abs(rig.samples("a")).max() < 1
    assert len(rig.segments("a")) == 1


@pytest.mark.parametrize(
    "tagged",
    [
        '<prosody pitch="+2st">two</prosody>',
        '<voice name="nobody">two</voice>',
        '<lang xml:lang="fr">two</lang>',
    ],
)
def test_a_tag_beyond_the_loaded_voices_is_reported_and_costs_no_speech(tagged):
    rig = say(text := f"One {tagged} three.")
    assert " ".join(rig.spoken("a")) == "One two three."
    (problem,) = rig.end("a").tag_problems
    assert "two" in text[problem.text_start : problem.text_end]


KITCHEN = Preset(
    "kitchen",
    speaker="1",
    speed=1.5,
    volume=2,
    pauses={Ending.SENTENCE: 1.0},
    lexicon=(Entry("one", "won"),),
)


def test_a_preset_is_a_voice_whose_settings_lie_between_the_requests_and_the_servers():
    def spoken(start):
        engine, defaults = FakeEngine(speakers=("x", "y")), Preset(speed=0.5, variation=0.25)
        rig = say(start, "One. Two.", rig=Rig(engine, presets=[KITCHEN], defaults=defaults))
        assert [voice.name for voice in rig.voices.listing] == ["fake", "kitchen"]
        delivery = engine.delivery
        return (
            delivery.speaker,
            delivery.speed,
            delivery.variation,
            *silences_ms(rig),
            rig.spoken("a")[0],
        )

    assert spoken(Start()) == ("", 0.5, 0.25, 320, "One.")
    assert spoken(Start("kitchen")) == ("y", 1.5, 0.25, 1000, "won.")
    assert spoken(Start("kitchen", speaker="x", speed=1))[:2] == ("x", 1)


@pytest.mark.parametrize(
    ("offers", "says"),
    [
        ({"presets": [Preset("p", "fkae")]}, "preset 'p'.*did you mean fake"),
        ({"presets": [Preset("p", speed=9)]}, "preset 'p'.*0.25 to 4"),
        ({"presets": [Preset("p", pitch_semitones=1)]}, "cannot honour `pitch`"),
        ({"defaults": Preset(speaker="x")}, "has no speaker"),
    ],
)
def test_a_setting_that_would_be_ignored_is_an_error(offers, says):
    with pytest.raises(FirstwordError, match=says):
        Rig(**offers)


def test_a_voice_without_noise_takes_no_variation_as_a_fixed_seed():
    rig = say(Start(variation=0), "One.", rig=Rig(FakeEngine(controls=("seed",))))
    assert (rig.engine.delivery.variation, rig.engine.delivery.seed) == (1, 0)
