"""The wire contract, on a real server with a real voice."""

import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from firstword.audio.quality import snr_db
from firstword_client.v1 import speech_pb2 as wire
from tests.servers import Call, Server, say

REPLY = "Sure, it costs **$3.50**, I think. The shop closes at 9 PM.\n\n- Bring a bag 🛍️"
LONG = "This sentence is one of very many that nobody will stay to hear. " * 1000


def test_the_first_audio_carries_its_own_timing(server):
    with Call(server.address) as call:
        call.send(text="Of course, here it is.")
        call.send(finish={})
        responses = [next(call.responses)]
        while not responses[-1].HasField("ended"):
            responses.append(next(call.responses))
    first, *later = (response for response in responses if response.audio)
    assert first.first_audio.first_audio_ms == responses[-1].ended.first_audio_ms > 0
    assert not any(response.HasField("first_audio") for response in later)


def test_audio_comes_before_the_sentence_has_ended(server):
    with Call(server.address) as call:
        call.send(text="Of course,")
        heard = call.until("audio")
        assert (heard.started.voice, heard.started.format.sample_rate_hz) == ("heart", 24_000)
        call.send(text=" here it is.")
        ended = call.half_close()["u"].ended
    assert (ended.reason, ended.heard_text) == (wire.END_REASON_COMPLETED, "Of course, here it is.")
    parts = ended.text_wait_ms + ended.queue_ms + ended.text_processing_ms + ended.synthesis_ms
    assert 0 < ended.first_audio_ms == pytest.approx(parts, abs=0.1)


@pytest.mark.parametrize("rate", [0, 8000, 44100, 12345])
def test_words_point_into_the_text_and_the_audio_at_any_rate(server, rate):
    heard = say(server.address, list(REPLY), seed=1, format={"sample_rate_hz": rate})
    rate = heard.started.format.sample_rate_hz
    assert heard.ended.audio_ms == pytest.approx(len(heard.samples) * 1000 / rate, abs=1)
    words = [word for segment in heard.segments for word in segment.words]
    assert all(word.text == REPLY[word.text_start : word.text_end] for word in words)
    times = [time for word in words for time in (word.start_ms, word.end_ms)]
    assert times == sorted(times)
    assert times[-1] <= heard.ended.audio_ms
    for word in words:
        sound = heard.samples[word.start_ms * rate // 1000 : word.end_ms * rate // 1000]
        assert np.abs(sound).max() > 0.02


def test_joins_have_pauses_and_no_clicks(server):
    heard = say(server.address, "Hello there. This is next. And the last.", seed=2)
    for segment in heard.segments[1:]:
        join = segment.start_ms * 24_000 // 1000
        assert np.abs(heard.samples[join - 4000 : join]).max() < 0.013


def test_a_seed_gives_the_same_audio_whatever_the_load(server):
    def speak(seed):
        return say(server.address, REPLY, seed=seed).samples

    alone = speak(7)
    with ThreadPoolExecutor(2) as pool:
        crowded = [clip for clip in pool.map(speak, [7] * 4) if len(clip)]
    assert min(snr_db(alone, clip) for clip in crowded) > 60
    assert snr_db(alone, speak(8)) < 50


@pytest.mark.parametrize("speed", [0.5, 1.5, 2])
def test_speed_scales_the_length(server, speed):
    text = "The quick brown fox jumps over the lazy dog near the river"
    usual, changed = (say(server.address, text, variation=0, speed=s) for s in (1, speed))
    assert usual.ended.audio_ms / changed.ended.audio_ms == pytest.approx(speed, rel=0.08)


def test_encodings_carry_the_same_samples_in_bounded_chunks(server):
    floats = say(server.address, "Hello.", seed=1, format={"encoding": wire.ENCODING_PCM_F32LE})
    integers = say(server.address, "Hello.", seed=1, max_chunk_ms=20)
    np.testing.assert_allclose(integers.samples, floats.samples, atol=1e-3)
    assert max(map(len, integers.chunks)) == 2 * 480


def test_a_lexicon_and_plain_text_can_be_asked_for(server):
    lexicon = [
        {"text": "nginx", "respelling": "engine ex"},
        {"text": "Siobhan", "phonemes": "ʃɪvˈɔːn"},
    ]
    heard = say(server.address, "Siobhan runs NGINX <think>now", lexicon=lexicon, plain_text=True)
    assert "engine ex" in heard.segments[0].spoken_form
    assert "now" in heard.segments[-1].spoken_form


def test_bad_requests_fail_alone(server):
    with Call(server.address) as call:
        call.send("no action")
        call.send("", text="no id")
        call.send("encoding", start={"format": {"encoding": 99}})
        call.send("voice", start={"voice": "/etc/passwd"})
        call.send("language", start={"language": "tlh-Qaak"})
        call.send("language", text="Hello.")
        call.send("good", text="Still here.")
        codes = {name: heard.ended.error_code for name, heard in call.half_close().items()}
    assert codes == {"no action": 3, "": 3, "encoding": 3, "voice": 5, "language": 3, "good": 0}


@pytest.mark.parametrize("how", ["cancel", "drop"])
@pytest.mark.parametrize("lead", [0, 200])
def test_barge_in_stops_the_work(server, how, lead):
    text = LONG + "." * lead + how  # Its length picks it out in the log.
    with Call(server.address) as call:
        call.send(start={"max_lead_ms": lead})
        call.send(text=text)
        call.until("audio")
        if how == "cancel":
            call.send(cancel={})
            assert call.until("ended").ended.reason == wire.END_REASON_CANCELLED
            call.send("next", text="Yes?")
            assert call.half_close()["next"].chunks
    assert server.wait_for_log("utterance", text_length=len(text))["outcome"] == "cancelled"
    process = psutil.Process(server.process.pid)
    time.sleep(0.2)
    used = sum(process.cpu_times()[:2])
    time.sleep(0.5)
    assert sum(process.cpu_times()[:2]) - used < 0.1  # Carrying on would take all of that time.


def test_a_unix_socket_with_health_reflection_and_a_warmed_phrase(tmp_path):
    phrases = tmp_path / "phrases.txt"
    phrases.write_bytes("\ufeffOne moment, please.\r\n\r\n".encode())
    address = f"unix:{tmp_path}/speech"
    with (
        Server("--listen", address, env={"FIRSTWORD_WARM_PHRASES": str(phrases)}) as server,
        grpc.insecure_channel(address) as channel,
    ):
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health.SERVING
        services = ProtoReflectionDescriptorDatabase(channel).get_services()
        assert "firstword.v1.SpeechService" in services
        assert say(address, "One moment, please.").chunks
        assert server.wait_for_log("utterance")["cache_hits"] == 2
