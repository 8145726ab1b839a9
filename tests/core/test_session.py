"""The contract, on virtual time. Each word of the fake voice lasts 300 ms."""

import re

import pytest

from firstword.core import limits
from firstword.core.costs import Usage
from firstword.core.events import Audio, EndReason, Flushed
from firstword.core.requests import Cancel, Finish, Flush, Start
from firstword.core.step import run_step
from firstword.errors import Status
from firstword.runtimes import StepControl
from firstword.text.lexicon import Entry
from tests.core.rig import Rig
from tests.fakes import FakeEngine

LONG = "One two three four five six. " * 50


@pytest.fixture
def rig():
    return Rig()


def test_the_first_clause_is_spoken_at_once_and_later_sentences_whole(rig):
    rig.send("a", "Well now my friend,")
    rig.wait()
    assert rig.spoken("a") == ["Well now my friend,"]
    rig.send("a", " if you like, we")
    rig.wait(0.1)
    rig.send("a", " can go. Then")
    rig.wait()
    assert rig.spoken("a")[1:] == ["if you like, we can go."]


def test_a_player_about_to_starve_gets_a_clause_and_then_words(rig):
    rig.send("a", "Sure,")
    words = "if you like, we can go on and on with no end in sight at all"
    for word in words.split():
        rig.wait(0.1)
        rig.send("a", f" {word}")
    rig.wait(0.2)
    assert rig.spoken("a")[:2] == ["Sure,", "if you like,"]
    assert rig.spoken("a")[2].startswith("we can go on")
    assert rig.session.speaker.report.stall_seconds == 0


def test_stalled_text_is_spoken_but_a_number_is_never_cut(rig):
    rig.send("a", "The answer here is roughly 3.")
    rig.wait(600)
    assert " ".join(rig.spoken("a")).startswith("The answer here")
    assert "three" not in " ".join(rig.spoken("a"))
    rig.send("a", "14 today", Finish())
    rig.wait()
    assert "three point one four" in rig.spoken("a")[-1]


def test_a_stall_never_cuts_a_word(rig):
    rig.send("a", "This is a wonder")
    rig.wait(600)
    assert " ".join(rig.spoken("a")) == "This is a"
    rig.send("a", "ful day ")
    rig.wait(600)
    assert " ".join(rig.spoken("a")) == "This is a wonderful day"


def test_a_slow_model_is_not_spoken_word_by_word(rig):
    for word in ["and"] + ["on"] * 40:
        rig.send("a", f"{word} ")
        rig.wait(0.35)
    assert len(rig.spoken("a")) <= 20


def test_utterances_speak_in_the_order_opened(rig):
    rig.send("a", "First one")
    rig.send("b", "Second.", Finish())
    rig.wait(0.1)
    assert not rig.events["b"]
    rig.send("a", " here.", Finish())
    rig.wait()
    assert rig.speakers() == ["a", "b"]


def test_a_filler_speaks_during_a_flush_and_the_reply_resumes_after_it(rig):
    rig.send("empty", Start())
    rig.send("reply", "Let me check", Flush(), "\n")
    rig.send("filler", "One moment,")
    rig.wait()
    rig.send("reply", "It is sunny.", Finish())
    rig.wait()
    rig.send("filler", " please.", Finish())
    rig.wait()
    assert rig.speakers() == ["reply", "filler", "reply"]
    (flushed,) = (event for event in rig.events["reply"] if isinstance(event, Flushed))
    assert flushed.text_end == len("Let me check")
    assert rig.end("reply").heard_text == "Let me check\nIt is sunny."


@pytest.mark.parametrize("text", ["", "  \n", "🎉 ...", "<think>hmm", "```\ncode\n```"])
def test_nothing_to_say_completes_with_no_audio(rig, text):
    rig.full = True
    rig.send("a", text, Finish())
    rig.wait()
    assert rig.events["a"] == [rig.end("a")]
    assert (rig.end("a").reason, rig.end("a").heard_text) == (EndReason.COMPLETED, text)


@pytest.mark.parametrize(
    ("played_ms", "heard"),
    [
        (0, ""),
        (149, ""),
        (150, "One"),
        (449, "One"),
        (450, "One **two"),
        (10**6, "One **two** six"),
    ],
)
def test_heard_text_ends_at_the_last_word_half_played(rig, played_ms, heard):
    rig.send("a", "One **two** six", Flush())
    rig.wait()
    rig.send("a", Cancel(played_ms))
    rig.wait()
    assert rig.end("a").heard_text == heard


def test_without_a_position_the_playhead_estimates_it_and_gaps_do_not_count(rig):
    rig.send("a", "One", Flush())
    rig.wait(60)
    before = rig.seconds("a")
    rig.send("a", " two three four", Flush())
    rig.wait(0.5)
    rig.send("a", Cancel())
    rig.wait()
    assert rig.end("a").played_ms == pytest.approx((before + 0.5) * 1000, abs=1)
    assert rig.end("a").heard_text == "One two three"


def test_cancelling_everything_counts_the_position_for_the_oldest_only(rig):
    for identifier in "ab":
        rig.send(identifier, "One two three", Flush())
    rig.wait()
    rig.send("", Cancel(500))
    rig.send("a", "late delta", Finish())
    rig.wait()
    assert [rig.end(each).heard_text for each in "ab"] == ["One two", ""]


def test_a_refusal_does_not_wait_its_turn(rig):
    rig.send("a", Start(max_lead_ms=100), LONG)
    rig.wait(0.5)
    rig.full = True
    rig.send("b", "Hello")
    rig.wait()
    assert rig.end("b").error.status is Status.RESOURCE_EXHAUSTED


@pytest.mark.parametrize("lead", [1, 60, 500])
def test_pacing_keeps_the_player_fed_and_no_further_ahead_than_asked(rig, lead):
    rig.send("a", Start(max_lead_ms=lead, max_chunk_ms=40), "One two. Three four.", Finish())
    rig.wait(5)
    sent, start = 0.0, rig.log[0][0]
    for time, _, event in rig.log:
        if isinstance(event, Audio):
            assert sent >= time - start - 1e-6
            sent += event.seconds
            assert sent - (time - start) <= lead / 1000 + 1e-5
            assert event.seconds <= 0.04
    assert rig.end("a").reason is EndReason.COMPLETED


def test_a_barge_in_after_completion_frees_the_playhead(rig):
    rig.send("a", LONG, Finish())
    rig.wait(1)
    rig.send("a", Cancel(1000))
    rig.send("b", Start(max_lead_ms=200), "Yes?", Finish())
    rig.wait()
    assert rig.seconds("b") > 0


def test_a_reader_that_stops_costs_bounded_work(rig):
    rig.send("a", LONG, Finish())
    rig.wait(1000, reading=False)
    assert 0 < rig.engine.samples_made < 6 * rig.engine.voice.sample_rate
    rig.wait()
    assert len(rig.spoken("a")) == 50


@pytest.mark.parametrize("junk", ["[", "<b>", "* ", ". ", "|", "---\n", "，"])
def test_a_long_silence_is_skipped_a_little_at_a_time(rig, junk):
    rig.send("a", junk * (40_000 // len(junk)) + "\n\nFound it.")
    assert 0 < rig.session.speaker.text.position < 10_000
    rig.send("a", Finish())
    rig.wait()
    assert rig.spoken("a") == ["Found it."]


def test_a_slow_host_pauses_between_segments_and_not_inside_them(rig):
    rig.voices.default.costs.record(Usage(0, 30, 0, 10, 10), 1, rig.now)
    rig.voices.default.costs.step_seconds.add(1e-9, 1000, rig.now)
    rig.send("a", "One two three four five six seven eight nine ten.", Finish())
    while not rig.seconds("a"):
        rig.step()
        rig.read()
    made = rig.engine.samples_made / rig.engine.voice.sample_rate
    assert (3.0 - made) * 3 <= 3.0  # The rest is made before all of it has played.


@pytest.mark.parametrize(
    ("requests", "status", "says"),
    [
        ([Start(voice="../x.onnx")], Status.NOT_FOUND, "use one of fake"),
        ([Start(speaker="nobody")], Status.INVALID_ARGUMENT, "speaker"),
        ([Start(speed=float("nan"))], Status.INVALID_ARGUMENT, "0.25 to 4"),
        ([Start(speed=0)], Status.INVALID_ARGUMENT, "speed"),
        ([Start(volume=5)], Status.INVALID_ARGUMENT, "volume"),
        ([Start(pitch_semitones=2)], Status.INVALID_ARGUMENT, "cannot honour `pitch`"),
        ([Start(voice="fkae")], Status.NOT_FOUND, "did you mean fake"),
        ([Start(voice="en_US-ljspeech-medium")], Status.NOT_FOUND, "no longer the default"),
        ([Start(variation=float("inf"))], Status.INVALID_ARGUMENT, "variation"),
        ([Start(sample_rate_hz=7999)], Status.INVALID_ARGUMENT, "8000 to 48000"),
        ([Start(language="../en")], Status.INVALID_ARGUMENT, "BCP 47"),
        ([Start(lexicon=(Entry("x"),))], Status.INVALID_ARGUMENT, "no reading"),
        (["Hi", Start()], Status.INVALID_ARGUMENT, "late"),
        (["Hi", Finish(), "more"], Status.INVALID_ARGUMENT, "after `finish`"),
        (["x " * limits.TEXT_PER_UTTERANCE], Status.INVALID_ARGUMENT, "text per utterance"),
        (["你好，世界。", Finish()], Status.INVALID_ARGUMENT, "'zh'"),
        (["Now explode.", Finish()], Status.INTERNAL, "RuntimeError"),
    ],
)
def test_a_bad_request_fails_only_its_own_utterance(rig, caplog, requests, status, says):
    rig.send("bad", *requests)
    rig.send("good", "Fine.", Finish())
    rig.wait()
    assert rig.end("bad").error.status is status
    assert says in str(rig.end("bad").error)
    assert rig.end("good").reason is EndReason.COMPLETED
    assert "Now" not in caplog.text + str(rig.end("bad").error)


def test_what_was_made_before_a_failure_is_sent_and_counts_as_heard(rig):
    rig.send("a", "All is well. Now explode.", Finish())
    rig.wait(reading=False)
    rig.wait()
    assert (rig.end("a").reason, rig.end("a").heard_text) == (EndReason.FAILED, "All is well.")


def test_a_fault_in_the_text_stages_fails_only_its_utterance(rig, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr("firstword.core.routing.Router.route", lambda _, passage: {}[passage.raw])
        rig.send("bad", "A secret.", Finish())
    rig.send("good", "Fine.", Finish())
    rig.wait()
    assert rig.end("bad").error.status is Status.INTERNAL
    assert rig.end("good").reason is EndReason.COMPLETED
    assert "secret" not in caplog.text


def test_an_empty_delta_after_finish_is_ignored(rig):
    rig.send("a", "Hello there.", Finish(), "")
    rig.wait()
    assert rig.end("a").reason is EndReason.COMPLETED


def test_a_start_for_an_ended_id_is_answered_and_its_text_ignored(rig):
    rig.send("a", "Hello.", Finish())
    rig.wait()
    rig.events.clear()
    rig.send("a", Start(), "Again.", Finish())
    rig.wait()
    assert rig.events["a"] == [rig.end("a")]
    assert "a new one" in str(rig.end("a").error)


@pytest.mark.parametrize("starts_early", [False, True])
def test_text_queued_behind_audio_that_is_playing_is_waited_for(starts_early):
    rig = Rig(FakeEngine(starts_early=starts_early))
    rig.send("a", "One two three four five six. " * 7, Finish())
    rig.wait()
    rig.send("b", "It weighs about five ")
    rig.wait(2)
    rig.send("b", "kilograms in all.", Finish())
    rig.wait()
    assert rig.spoken("b") == ["It weighs about five kilograms in all."]


@pytest.mark.parametrize(("waited", "heard"), [(0.5, ""), (1.15, "Four")])
def test_cancelling_everything_credits_a_queued_utterance_only_to_the_playhead(rig, waited, heard):
    rig.send("a", "One two three", Finish())
    rig.send("b", "Four five six", Flush())
    rig.wait(waited)
    rig.send("", Cancel(850))
    rig.wait()
    assert rig.end("b").heard_text == heard


@pytest.mark.parametrize("bad", ["Now overflow.", "Now explode."])
def test_one_failure_spares_the_rest_of_its_batch(bad):
    rigs = [Rig(), Rig()]
    rigs[1].voices = rigs[0].voices
    for rig, text in zip(rigs, (bad, "All is well."), strict=True):
        rig.send("a", text, Finish())
    jobs = [rig.session.speaker.job for rig in rigs]
    run_step(jobs, 0.3, StepControl())
    for rig, job in zip(rigs, jobs, strict=True):
        rig.session.collect(job)
        rig.advance()
        rig.wait()
    assert [rig.end("a").reason for rig in rigs] == [EndReason.FAILED, EndReason.COMPLETED]


@pytest.mark.parametrize("most_ids", [900, 100])
@pytest.mark.parametrize("respelling", ["blah " * 80, "ba" * 200], ids=["words", "one word"])
def test_segments_are_bounded_as_they_are_read_and_nothing_is_lost(respelling, most_ids):
    rig, text = Rig(FakeEngine(most_ids=most_ids)), "z " * 10 + "end."
    rig.send("a", Start(lexicon=(Entry("z", respelling.strip()),)), text, Finish())
    rig.wait()
    assert rig.engine.most_ids <= min(most_ids, limits.SPOKEN_CHARACTERS)
    letters = re.sub(r"\W", "", "".join(rig.spoken("a")).lower())
    assert letters == re.sub(r"\W", "", respelling) * 10 + "end"
    assert [word.text for each in rig.segments("a") for word in each.words] == text.split()


def test_symbols_that_expand_are_bounded_too(rig):
    rig.send("a", "1 ≥ 2 ± ∞ ⑰ " * 24, Finish())
    rig.wait()
    assert rig.engine.most_ids <= limits.SPOKEN_CHARACTERS
    assert " ".join(rig.spoken("a")).count("seventeen") == 24


def test_only_a_bounded_trace_context_is_kept(rig):
    context = {"traceparent": "00-" + "1" * 52, "baggage": "x" * 100_000}
    rig.send("a", Start(trace_context=context), Finish())
    assert list(rig.reports[0].trace_context) == ["traceparent"]


def test_the_cache_is_keyed_by_all_that_changes_the_audio():
    rig = Rig(cache_bytes=1 << 20)
    starts = [Start(), Start(sample_rate_hz=16000), Start(speed=2), Start(seed=1), Start(seed=1)]
    for index, start in enumerate(starts):
        rig.send(str(index), start, "**Hello** there." if index else "Hello there.", Finish())
        rig.wait()
    assert [report.cache_hits for report in rig.reports] == [0, 1, 0, 0, 1]
    assert rig.events["1"][1].words[0].text_start == 2


def test_a_cancelled_segment_is_not_cached_and_the_cache_is_bounded():
    rig = Rig(cache_bytes=200_000)
    rig.send("a", "One two three four five six seven eight.", Finish())
    while not rig.engine.samples_made:
        rig.step()
    rig.send("a", Cancel())
    assert rig.cache.size == 0
    for number in range(40):
        rig.send(str(number), f"Phrase {number} here.", Finish())
        rig.wait()
    assert 100_000 < rig.cache.size <= 200_000
