"""The arithmetic behind the figures, on inputs whose answers are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstword.audio.quality import snr_db
from firstword.errors import FirstwordError
from firstword_bench.compare.fidelity import align, gain
from firstword_bench.compare.latency import same_segments
from firstword_harness import loads
from firstword_harness.corpus import Script, read_replies
from firstword_harness.player import Player, speech_seconds
from firstword_harness.replay import Reply
from firstword_harness.targets import Audio, Segment

RATE = 1000


def audio(silence_s, sound_s):
    samples = [300] * round(silence_s * RATE) + [400] * round(sound_s * RATE)  # 1% is 328.
    return Audio(np.array(samples, "<i2").tobytes(), RATE)


def test_leading_silence_is_waiting_and_a_gap_in_it_is_no_stall():
    player = Player()
    player.feed(audio(0.1, 0), now=10.0)
    player.feed(audio(0.2, 0), now=10.5)
    player.feed(audio(0.05, 1), now=10.6)
    assert player.first_audio_at == pytest.approx(10.75)
    assert player.stall_s == 0


def test_stall_is_the_time_spent_empty():
    player = Player()
    for now in (0.0, 0.9, 2.25, 3.5):
        player.feed(audio(0, 1), now)
    assert player.stall_s == pytest.approx(0.5)
    assert player.empty_at == pytest.approx(4.5)


@pytest.mark.parametrize("level", [0.005, 1])
def test_speech_leaves_out_pauses_at_any_level(level):
    samples = np.repeat(np.float32([level, level / 200, level, 0]), RATE)
    assert speech_seconds(samples, RATE) == 2


@settings(derandomize=True)
@given(st.text(min_size=1))
def test_tokens_lose_nothing(text):
    script = Script.paced(text)
    assert script.text == text
    assert 0 <= script.first_clause_delta() < len(script.deltas)


def test_tokens_come_as_a_chat_model_sends_them():
    script = Script.paced("It's $1,240.50, I think. 好的。")
    assert "|".join(script.deltas) == "It|'s| $|1|,|240|.|50|,| I| think|.| |好|的|。"
    assert script.due_s[10] == 0.2
    assert script.first_clause_delta() == 8


def test_uneven_gaps_keep_the_average_pace_and_are_the_same_for_every_server():
    text = "word " * 2000
    script = Script.uneven(text, 8)
    gaps = np.diff(script.due_s)
    assert (gaps.mean(), gaps.std()) == pytest.approx((1 / 8, 0.7 / 8), rel=0.1)
    assert (script, script.text, script.due_s[0]) == (Script.uneven(text, 8), text, 0)


def test_the_split_graph_gets_each_segment_with_its_last_character():
    ours = Reply(Script.paced("Sure, it is 5."))
    ours.segments = [Segment(6, "Sure,"), Segment(14, "it is five.")]
    assert same_segments(ours) == Script(["", "Sure,", "it is five."], [0, 0.02, 0.12])


def test_a_corpus_reads_as_people_save_it(tmp_path):
    path = tmp_path / "replies.txt"
    path.write_bytes(b"\xef\xbb\xbfOne.\r\n\r\n Two. \r\n")
    assert read_replies(path) == ["One.", "Two."]
    path.write_text("\n")
    with pytest.raises(FirstwordError, match="one reply on each line"):
        read_replies(path)


@pytest.mark.parametrize(("true", "guess"), [(0, 2), (3, 2), (40, 50), (70, 50), (5000, 2000)])
async def test_the_search_reports_only_a_count_that_held(true, guess):
    tried = []

    async def holds(count):
        tried.append(count)
        return count <= true

    most = await loads.most_held(holds, guess)
    assert 0.9 * min(true, loads.MOST_LISTENERS) <= most <= true
    assert most in (0, *tried)
    assert len(tried) <= loads.MOST_TRIALS


@pytest.mark.parametrize(
    ("start", "end", "added", "matches"),
    [
        (0, 3000, (0, 0), True),
        (450, 2600, (0, 0), True),
        (0, 3000, (700, 900), True),
        (600, 3000, (0, 0), False),
        (0, 2400, (0, 0), False),
    ],
)
def test_alignment_forgives_trimmed_silence_but_not_lost_speech(start, end, added, matches):
    reference = np.pad(np.random.default_rng(0).normal(0, 0.1, 2000).astype(np.float32), 500)
    pair = align(reference, np.pad(2 * reference[start:end], added))
    assert (snr_db(pair[0] * gain([pair]), pair[1]) > 55) == matches
