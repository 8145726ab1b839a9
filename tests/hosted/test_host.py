"""The host, through gRPC, on a real Piper voice."""

import itertools
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import psutil
import pytest

from firstword.audio.level import SPEECH_RMS
from firstword.errors import Status
from firstword_client import Client
from firstword_client.v1 import speech_pb2 as wire
from firstword_client.v1 import speech_pb2_grpc
from tests.hosted.conftest import PIPER
from tests.hosted.plugin import eventually
from tests.servers import Call, Server, say

SENTENCE = "The parcel should reach you on Thursday morning."
seeds = itertools.count(100)  # Each keeps an utterance from the phrase cache.


def completes(host, text="All is well.", **start):
    heard = say(host.address, text, **{"seed": next(seeds), **start})
    assert heard.ended.reason == wire.END_REASON_COMPLETED, heard.ended.error_message
    assert len(heard.samples)
    return heard


def begin(call, workshop, text, **start):
    """Returns once the worker is on it."""
    before = len(workshop.noted("speak"))
    call.send(start=start)
    call.send(text=text)
    call.send(finish={})
    eventually(lambda: len(workshop.noted("speak")) > before)


def test_the_docs_adapter_speaks_as_long_as_the_built_in_voice_and_at_once(host):
    hosted, own = (
        completes(host, SENTENCE, voice=voice, variation=0, seed=None).samples
        for voice in ("plain", PIPER)
    )
    assert len(hosted) == pytest.approx(len(own), rel=0.1)
    assert np.abs(hosted[:200]).max() > 0.01


def test_a_quiet_engine_is_brought_to_the_common_level(host):
    assert completes(host, SENTENCE).samples.std() == pytest.approx(SPEECH_RMS, rel=0.4)


@pytest.mark.parametrize(("text", "error_ms"), [(SENTENCE, 400), (f"Drip {SENTENCE}", 900)])
def test_estimated_word_times_are_marked_and_near_the_true_ones(host, text, error_ms):
    hosted, own = (completes(host, text, voice=v, variation=0) for v in ("unruly", PIPER))
    assert all(segment.times_estimated for segment in hosted.segments)
    estimated, true = ([w for s in each.segments for w in s.words] for each in (hosted, own))
    assert [word.text for word in estimated] == text.split()
    assert [w.end_ms for w in estimated] == pytest.approx([w.end_ms for w in true], abs=error_ms)


def test_a_repeated_phrase_comes_from_the_cache_unchanged(host, workshop):
    first = completes(host, "Drip by drip.", seed=1)
    spoken = len(workshop.noted("speak"))
    assert completes(host, "Drip by drip.", seed=1).chunks[0][:400] == first.chunks[0][:400]
    assert len(workshop.noted("speak")) == spoken
    completes(host, "Drip by drip.", seed=1, style="warm")
    assert len(workshop.noted("speak")) == spoken + 1


def test_streams_that_share_a_worker_each_get_their_own_audio(host):
    texts = ["Drip one.", "Drip and then some more.", "Whole.", "Drip for the very last time now."]

    def speak(text):
        with Client(host.address, retry_s=60) as client:
            return len(b"".join(client.speak(text, variation=0, seed=next(seeds))))

    with ThreadPoolExecutor(len(texts)) as pool:
        together = list(pool.map(speak, texts))
    assert together == pytest.approx([speak(text) for text in texts], rel=0.1)


def test_list_voices_says_what_each_can_do(host):
    with grpc.insecure_channel(host.address) as channel:
        stub = speech_pb2_grpc.SpeechServiceStub(channel)
        unruly, plain, own = stub.ListVoices(wire.ListVoicesRequest()).voices
    assert (unruly.styles, unruly.emotions) == (["warm"], ["happy", "sad"])
    assert (plain.engine, plain.controls) == ("plain-piper", ["speed", "variation", "volume"])
    assert (plain.times_estimated, own.times_estimated) == (True, False)
    assert "phonemes" in own.controls


def test_options_reach_the_adapter(host, workshop):
    with Client(host.address) as client:
        list(client.speak("It is $5.", emotion={"sad": 0.5}, speed=2, language="en-GB", seed=7))
        list(client.speak("Hello there.", style="warm", seed=2**63))
        list(client.speak("你好。"))
    sad, warm, chinese = workshop.noted("speak")[-3:]
    assert (sad["text"], sad["language"]) == ("It is five dollars.", "en-US")
    assert (sad["emotion"], sad["speed"], sad["seed"]) == ({"sad": 0.5}, 2, 7)
    assert (warm["style"], warm["seed"], chinese["language"]) == ("warm", 2**31, "zh")


@pytest.mark.parametrize(
    ("start", "named"),
    [
        ({"voice": "plain", "seed": 1}, "`seed`"),
        ({"voice": "plain", "language": "de"}, "`language`"),
        ({"lexicon": [{"text": "a", "phonemes": "eɪ"}]}, "`phonemes`"),
        ({"style": "clip.wav"}, "no style"),
        ({"emotion": {"bored": 1}}, "no emotion"),
        ({"emotion": {"sad": 2}}, "0 to 1"),
        ({"emotion": {"sad": float("nan")}}, "0 to 1"),
        ({"emotion": {"sad": 1}, "style": "warm"}, "only one"),
        ({"voice": PIPER, "style": "warm"}, "no style"),
        ({"voice": PIPER, "emotion": {"sad": 1}}, "no emotion"),
    ],
)
def test_what_a_voice_cannot_honour_is_refused(host, start, named):
    heard = say(host.address, "Hello.", **start)
    assert heard.started is None
    assert heard.ended.error_code == Status.INVALID_ARGUMENT
    assert named in heard.ended.error_message


def test_a_cancel_stops_the_worker_between_its_steps(host, workshop):
    with Call(host.address) as call:
        begin(call, workshop, "Ponder this.")
        call.send(cancel={})
        assert call.until("ended").ended.reason == wire.END_REASON_CANCELLED
        eventually(
            lambda: {"event": "stopped", "text": "Ponder this."} in workshop.noted("stopped")
        )
    completes(host)


@pytest.mark.parametrize("hang_up", [False, True])
def test_a_speech_dropped_between_steps_stops_the_worker(host, workshop, hang_up):
    closed = len(workshop.noted("closed"))
    with Call(host.address) as call:
        # Enough audio is waiting to be sent that the server asks for no more.
        text = "Drip forever and ever and ever and ever without any end in sight."
        begin(call, workshop, text, max_lead_ms=50, speed=0.5)
        call.until("audio")
        for _ in range(10):
            call.until("audio")
        assert len(workshop.noted("closed")) == closed
        call.responses.cancel() if hang_up else call.send(cancel={})
        eventually(lambda: len(workshop.noted("closed")) > closed, seconds=5)
    completes(host)


def test_slow_work_that_shows_progress_is_not_a_hang(host):
    completes(host, "Go slowly.")


@pytest.mark.parametrize(
    ("fault", "lost"),
    [("raise", "raise"), ("garble", "garble"), ("babble", None), ("mute", None)],
)
def test_text_that_the_model_cannot_say_is_skipped_and_reported(host, fault, lost):
    text = f"Please {fault} the zebras. Then go home."
    heard = say(host.address, text)
    assert heard.ended.reason == wire.END_REASON_COMPLETED
    skipped = " ".join(text[each.text_start : each.text_end] for each in heard.ended.skipped)
    assert skipped == (lost or f"Please {fault} the zebras.")
    assert len(heard.samples) > (1.2 if lost else 0.4) * 22050
    assert "zebras" not in "".join(host.lines)


def test_a_fault_of_the_device_harms_nothing_else_and_quotes_no_text(host, workshop):
    text, cause = "Exhaust zebras.", "RuntimeError"
    loads, failures = len(workshop.noted("load")), len(host.logged("engine failed"))
    ended = say(host.address, text).ended
    assert ended.error_code == Status.INTERNAL
    assert cause in ended.error_message
    completes(host)
    assert len(workshop.noted("load")) == loads
    assert cause in host.wait_for_log("engine failed", failures + 1)["cause"]
    assert "zebras" not in "".join(host.lines) + ended.error_message


def test_a_worker_gets_neither_our_settings_nor_the_network(host, workshop, listener):
    assert "FIRSTWORD_ANYTHING" not in workshop.noted("load")[0]["environment"]
    assert "PermissionError" in say(host.address, "Connect now.").ended.error_message
    with pytest.raises(BlockingIOError):
        listener.accept()


@pytest.mark.parametrize(("text", "cause"), [("Crash.", "signal 6"), ("Hang.", "no progress")])
def test_a_lost_worker_fails_its_own_utterance_and_is_restarted(host, workshop, text, cause):
    restarts, pid = len(host.logged("engine restarted")), workshop.noted("load")[-1]["pid"]
    with Call(host.address) as call:
        begin(call, workshop, text)
        completes(host, voice=PIPER)
        completes(host, f"After a {text}", voice="plain", seed=None)
        ended = call.until("ended").ended
    assert ended.error_code == Status.INTERNAL
    assert cause in ended.error_message
    host.wait_for_log("engine restarted", restarts + 1)
    assert not psutil.pid_exists(pid)
    assert "HF_HUB_OFFLINE" in workshop.noted("load")[-1]["environment"]
    completes(host)


def test_a_cancel_is_answered_while_the_worker_hangs(host, workshop):
    restarts, losses = len(host.logged("engine restarted")), len(host.logged("engine lost"))
    with Call(host.address) as call:
        begin(call, workshop, "Hang.")
        call.send(cancel={})
        assert call.until("ended").ended.reason == wire.END_REASON_CANCELLED
        assert len(host.logged("engine lost")) == losses
    assert say(host.address, "I was next in line.").ended.error_code == Status.UNAVAILABLE
    host.wait_for_log("engine restarted", restarts + 1)
    completes(host)


def test_restarts_back_off_and_a_worker_dies_with_its_server(own_workshop):
    workshop, broken = own_workshop, own_workshop.diary.with_suffix(".broken")
    with Server("--voice", workshop.unruly, env=workshop.environment) as host:
        broken.touch()
        os.kill(workshop.noted("load")[0]["pid"], signal.SIGKILL)  # While it is idle.
        assert "the weights have gone" in host.wait_for_log("engine restart failed", 3)["cause"]
        assert say(host.address, "Anyone?").ended.error_code == Status.UNAVAILABLE
        broken.unlink()
        host.wait_for_log("engine restarted")
        gaps = np.diff([load["at"] for load in workshop.noted("load")[1:5]])
        assert (gaps > [0.5, 1, 2]).all()
        completes(host)

        worker = psutil.Process(workshop.noted("load")[-1]["pid"])
        with Call(host.address) as call:
            begin(call, workshop, "Hang." if psutil.LINUX else "Ponder.")
            host.process.kill()
        eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
