"""What a listener makes of it, with Whisper as the listener."""

import re

import numpy as np
import pytest

from firstword.engines.piper.catalogue import published_voice
from firstword_bench.whisper import error_rate, transcribe
from tests.piper.published import piper_voice, published_audio
from tests.servers import Call, Server, say

VOICE, RATE = "en_US-ljspeech-medium", 22050
REPLIES = [
    "Sure, I can help with that. The nearest pharmacy is just around the corner.",
    "Good morning! You have a meeting with the design team, and then lunch with your sister.",
    "I turned off the lights in the living room. Would you like me to lock the front door?",
    "Well, it depends on the weather. If it rains, the game will move to next week.",
]


@pytest.fixture(scope="module")
def server():
    with Server("--voice", VOICE, "--cache-mb", "0") as running:
        yield running


def test_streamed_replies_are_understood_as_well_as_piper_s(server, cache_dir):
    voice = piper_voice(published_voice(VOICE, cache_dir).model)
    ours = [say(server.address, re.findall(r" ?\w+|\W", r), variation=0).samples for r in REPLIES]
    theirs = [published_audio(voice, reply) for reply in REPLIES]
    our_rate, their_rate = (
        error_rate(" ".join(REPLIES), " ".join(transcribe(clip, RATE) for clip in clips))
        for clips in (ours, theirs)
    )
    assert our_rate <= their_rate + 0.005


@pytest.mark.parametrize(("played_ms", "rate"), [(1300, 16000), (2900, 48000), (4700, RATE)])
def test_heard_text_agrees_with_the_audio_that_was_played(server, played_ms, rate):
    text = (
        "Well, the **garden** looks lovely today. 🌷 "
        "Please [water](http://a.b) the roses before dinner, then come back inside."
    )
    with Call(server.address) as call:
        call.send(start={"variation": 0, "format": {"sample_rate_hz": rate}})
        call.send(text=text)
        call.send(flush={})
        call.until("flushed")
        call.send(cancel={"played_ms": played_ms})
        heard = call.until("ended")
    played = np.pad(heard.samples[: played_ms * rate // 1000], (0, rate // 2))
    claimed = re.findall(r"[a-z]+", heard.ended.heard_text.replace("http://a.b", "").lower())
    transcript = re.findall(r"[a-z]+", transcribe(played, rate).lower())
    assert abs(len(claimed) - len(transcript)) <= 1
    assert claimed[: len(claimed) - 1] == transcript[: len(claimed) - 1]
