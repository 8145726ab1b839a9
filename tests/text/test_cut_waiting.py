"""Urgency, flushes, and text that is long or has no punctuation."""

import pytest

from firstword.text.boundaries.search import FIRST_CAP, HARD_CAP
from firstword.text.cutter import Cutter
from firstword.text.lexicon import Lexicon
from firstword.text.segments import Ending, Urgency
from tests.text.cutting import clean, cut, drain, so_far


@pytest.mark.parametrize(
    ("urgency", "expected"),
    [
        (Urgency.PATIENT, []),
        (Urgency.STARVING, ["if it rains, or snows,"]),
        (Urgency.STALLED, ["if it rains, or snows, we stay"]),
        (Urgency.ABANDONED, ["if it rains, or snows, we stay"]),
    ],
)
def test_urgency_takes_more(urgency, expected):
    assert so_far("Well, if it rains, or snows, we stay ins", urgency=urgency)[1:] == expected


@pytest.mark.parametrize("urgency", Urgency)
def test_urgency_does_not_change_text_that_has_come(urgency):
    text = "Well, if it rains, we stay. If not, we go out.\n\n"
    assert so_far(text, urgency=urgency) == so_far(text)


def test_a_stall_releases_a_full_stop_after_an_ordinary_word():
    assert so_far("Sure.", urgency=Urgency.STARVING) == []
    assert so_far("Sure.", urgency=Urgency.STALLED) == ["Sure."]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "it cost them [$4.1 million] last year"),
        ("en", "now stir in [2 1/4 cups] slowly"),
        ("en", "they drove at [110 km/h] all night"),
        ("en", "we leave at [7:15 AM] tomorrow"),
        ("en", "turn to [Chapter IX] and [Louis XIV] now"),
        ("en", "you should [call us at 911] right away"),
        ("en", "we flew to [St. Petersburg] then"),
        ("en", "it ends on [Nov. 12, 2030] for sure"),
        ("en", "take bus [number 62] home"),
        ("en", "so pi [is 3.14] roughly"),
        ("en", "please [visit example.com] soon"),
        ("zh", "我们今天已经买了[2张]票然后我们走了[18.5公里]的路"),
        ("ja", "明日の会議は[4月8日]の午後に[3人]で始めます"),
    ],
)
@pytest.mark.parametrize("urgency", [Urgency.STARVING, Urgency.STALLED])
def test_urgency_keeps_together_what_is_read_as_one(language, marked, urgency):
    text = marked.replace("[", "").replace("]", "")
    passages = clean(cut(text, language, urgency))
    for part in marked.split("[")[1:]:
        assert any(part.partition("]")[0] in passage for passage in passages)


@pytest.mark.parametrize("tail", ["3", "3.", "1,", "10:", "$", "1 1/", "v2.", "-4"])
def test_a_number_is_held_however_long_the_stall(tail):
    released = "".join(so_far(f"then we wrote down {tail}", urgency=Urgency.ABANDONED))
    assert released == "then we wrote"


def test_a_stall_cuts_chinese_and_japanese_between_words():
    assert so_far("他在重庆工作但是家人都住在成都", "zh", Urgency.STALLED) == ["他在重庆工作"]
    assert so_far("私は図書館で新しい雑誌を読", "ja", Urgency.STALLED) == ["私は図書館で"]


def test_flushes_end_passages_and_restart_the_first_rule():
    cutter = Cutter("en")
    for delta in ("Well, one moment", "Good, it is 3.", "", "Now, more, and"):
        cutter.push(delta)
        cutter.flush()
    passages = drain(cutter)
    assert clean(passages) == ["Well,", "one moment", "Good,", "it is 3.", "Now,", "more, and"]
    assert cutter.taken == cutter.length == passages[-1].text_end


def test_a_flush_after_everything_was_taken_restarts_the_first_rule():
    cutter = Cutter("en")
    cutter.push("Okay,")
    drain(cutter)
    cutter.flush()
    cutter.push(" next,")
    assert clean(drain(cutter)) == ["next,"]


@pytest.mark.parametrize(
    "deltas", [("Hi\n```\nx = 1", "\ny = 2\n```\nBye"), ("Hi<think>no</thi", "nk>Bye")]
)
def test_silence_lasts_across_a_flush_and_still_ends(deltas):
    cutter = Cutter("en")
    for delta in deltas:
        cutter.push(delta)
        cutter.flush()
    assert [text.rstrip(".") for text in clean(drain(cutter))] == ["Hi", "Bye"]


@pytest.mark.parametrize(
    ("text", "waiting"), [("Hel", True), ("4", True), ("Hi, ", False), ("🎉 <think>a", False)]
)
def test_waiting_speech(text, waiting):
    cutter = Cutter("en")
    cutter.push(text)
    drain(cutter)
    assert cutter.waiting_speech is waiting


def test_unpunctuated_text_is_cut_before_a_phrase():
    text = "we walked along the river and over the old bridge until the light went " * 12
    passages = cut([text])
    assert len(passages[0].clean) <= FIRST_CAP
    assert all(len(passage.clean) <= HARD_CAP for passage in passages)
    assert {passage.clean.split()[0] for passage in passages[1:]} <= {"and", "over", "until"}
    assert " ".join(clean(passages)) == text.strip()


def test_a_long_sentence_is_cut_at_a_clause():
    passages = cut(["Well. " + "then we rested for a little while, " * 20 + "and slept."])
    assert {passage.ending for passage in passages[1:-1]} == {Ending.CLAUSE}


@pytest.mark.parametrize(("unit", "most"), [("a", 300), ("字", 100), ("7", 42), ("e\u0301", 300)])
def test_a_monstrous_token_is_cut_and_kept(unit, most):
    passages = clean(cut([unit * 5000]))
    assert "".join(passages) == unit * 5000
    assert all(len(text) <= most and text.startswith(unit) for text in passages)


def test_a_long_address_stays_whole():
    address = "https://example.com/d/" + "1a2b3c4d/" * 30
    assert any(address in text for text in clean(cut([f"Open {address} and read it."])))


def test_a_huge_delta_is_read_only_as_far_as_needed():
    cutter = Cutter("en")
    cutter.push("```\n" + "x = 1\n" * 20_000 + "```\nRight, that is all.")
    assert len(cutter.take().raw) < 10_000
    assert clean(drain(cutter)) == ["Right,"]


def test_speech_before_a_long_silence_is_not_held_for_it():
    cutter = Cutter("en")
    cutter.push("Let me see<think>" + "hmm " * 20_000)
    passage = cutter.take()
    assert (passage.clean, len(passage.raw) < 10_000) == ("Let me see", True)


@pytest.mark.parametrize("urgency", Urgency)
def test_a_stall_keeps_a_lexicon_phrase_together(urgency):
    cutter, passages = Cutter("en", lexicon=Lexicon.parse("sous vide bath = soo veed bath")), []
    for char in "then we heat the sous vide bath gently.\n\n":
        cutter.push(char)
        passages += drain(cutter, urgency)
    assert any("sous vide bath" in text for text in clean(passages))


@pytest.mark.parametrize(
    "text", ["No.", "Look at that.", "Take Plan B.", "Note:", "Hi there ", "好"]
)
def test_text_that_was_abandoned_without_a_finish_is_still_spoken(text):
    assert so_far(text, urgency=Urgency.ABANDONED) == [text.strip()]
