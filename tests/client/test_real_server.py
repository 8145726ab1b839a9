import subprocess
import sys

import grpc
import pytest

from firstword_client import Client, SpeechError
from tests.doc_examples import ROOT, doc_example
from tests.servers import Call, Server, say

TEXT = "Sure, it costs **$3.50** today. Dr. Li will call you at 9:30, if that suits you."


@pytest.mark.parametrize(
    ("page", "containing", "printed"),
    [
        ("docs/guides/python-client.md", "how are you", "bytes: Hello there, how are you?"),
        ("docs/guides/python-client.md", "played_ms=700", "Heard: The"),
        ("docs/guides/python-client.md", "conversation(", "Let me look that up. It opens at nine."),
    ],
)
def test_documented_examples_run_cleanly(server, page, containing, printed):
    example = doc_example(page, containing, replace={"127.0.0.1:50051": server.address})
    command = [sys.executable, "-X", "dev", "-c", example]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    assert printed in done.stdout


def test_the_audio_is_that_of_a_raw_call(server):
    with Client(server.address) as client:
        utterance = client.speak(TEXT, seed=1, sample_rate_hz=16_000)
        audio = b"".join(utterance)
        assert client.voices()[0].name == utterance.started.voice
    raw = say(server.address, TEXT, seed=1, format={"sample_rate_hz": 16_000})
    assert len(audio) == len(b"".join(raw.chunks))
    assert utterance.words == [word for segment in raw.segments for word in segment.words]


def test_heard_text_agrees_with_the_servers(server):
    with Client(server.address) as client, Call(server.address) as call:
        utterance = client.speak(TEXT, variation=0, speed=2)
        list(utterance)
        for played_ms in range(0, utterance.ended.audio_ms - 1, 410):
            key = str(played_ms)
            call.send(key, start={"variation": 0, "speed": 2})
            call.send(key, text=TEXT)
            call.send(key, flush={})
            call.until("flushed", key)
            call.send(key, cancel={"played_ms": played_ms})
            assert utterance.heard_text(played_ms) == call.until("ended", key).ended.heard_text


def test_a_bad_request_names_its_cause_and_the_conversation_goes_on(server):
    with Client(server.address) as client, client.conversation() as talk:
        with pytest.raises(SpeechError, match="nobody") as raised:
            list(talk.speak("Hello.", voice="nobody"))
        assert (raised.value.code, raised.value.unspoken_text) == (
            grpc.StatusCode.NOT_FOUND,
            "Hello.",
        )
        assert list(talk.speak("👍")) == []
        assert b"".join(talk.speak("Hello."))


def test_a_crash_reports_the_rest_and_a_restart_speaks_it(tmp_path):
    flags = ("--listen", f"unix:{tmp_path}/socket")
    with Client(flags[1], retry_s=120) as client, client.conversation() as talk:
        with Server(*flags) as first:
            utterance = talk.speak(TEXT * 3, max_lead_ms=1000)
            audio = iter(utterance)
            while not utterance.heard_text():
                next(audio)
            first.process.kill()
            with pytest.raises(SpeechError, match="UNAVAILABLE") as raised:
                list(audio)
        error = raised.value
        assert error.heard_text.startswith("Sure,")
        assert error.heard_text + error.unspoken_text == TEXT * 3
        rest = talk.speak(error.unspoken_text)
        with Server(*flags):
            assert b"".join(rest)
    assert rest.heard_text() == error.unspoken_text


def test_importing_the_client_loads_nothing_heavy():
    code = "import sys, firstword_client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "firstword", "opentelemetry", "sounddevice"} & set(loaded)
