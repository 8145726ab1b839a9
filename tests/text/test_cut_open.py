"""The passage under way, and what a passage knows of the text before it."""

import pytest

from firstword.text.cutter import Cutter
from firstword.text.segments import Ending, Urgency
from tests.text.cutting import clean, cut, drain, splits


def looked_at(text, language="en"):
    cutter = Cutter(language)
    cutter.push(text)
    drain(cutter)
    return cutter, cutter.peek()


@pytest.mark.parametrize(
    "marked",
    [
        "|Sure",
        "Sure| ",
        "Sure| I",
        "The| wea",
        "Open config|.",
        "It is| 12",
        "It is| $1,240.5",
        "Your account is 415555|",
        "Write to ana.ruiz@exa|",
        "今天天气|",
    ],
)
def test_what_is_settled(marked):
    _, passage = looked_at(marked.replace("|", ""))
    assert passage.ending is Ending.OPEN
    assert f"{passage.clean[: passage.settled]}|{passage.clean[passage.settled :]}" == marked


@pytest.mark.parametrize("text", ["", "Hi, ", "**", "<think>Let me see"])
def test_there_is_no_open_passage_without_speech(text):
    assert looked_at(text)[1] is None


def test_a_clause_is_left_for_a_starving_player_to_take():
    cutter, passage = looked_at("Well, if it rains, we stay ins")
    assert passage.clean[: passage.settled] == "if it rains,"
    assert cutter.take(Urgency.STARVING).clean == "if it rains,"


def test_a_passage_that_was_looked_at_is_only_cut_between_words_when_abandoned():
    cutter, _ = looked_at("We can stay ins")
    assert cutter.take(Urgency.STALLED) is None
    assert cutter.take(Urgency.ABANDONED).clean == "We can stay"


def test_a_long_first_clause_that_is_being_spoken_runs_on_to_its_mark():
    text = "we walked along the river and over the old bridge until the light went " * 3 + "out,"
    cutter, passages = Cutter("en"), []
    for char in text:
        cutter.push(char)
        passages += drain(cutter)
        cutter.peek()
    assert clean(passages) == [text]


def test_a_dot_that_a_stall_took_for_a_full_stop_is_given_back():
    _, late = cut(["It is in config.", "yaml now."], urgency=Urgency.STALLED)
    assert (late.before, late.clean) == ("It is in config", ".yaml now.")


@pytest.mark.parametrize("urgency", Urgency)
def test_before_crosses_paragraphs_however_the_text_arrives(urgency):
    for deltas in splits("Sure!! Your order number is:\n\n**48213**"):
        last = cut(deltas, urgency=urgency)[-1]
        assert (last.before, last.clean) == ("Sure!! Your order number is:\n\n", "48213")
