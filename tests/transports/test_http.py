import asyncio
import base64
import http.client
import io
import json
import subprocess
import wave

import aiohttp
import openai
import pytest

from firstword.settings import DEFAULT_VOICE
from tests.doc_examples import doc_example
from tests.operations.support import ANY_PORT, running
from tests.servers import say
from tests.transports.support import (
    ALLOWED_ORIGIN,
    ENDLESS,
    FAILS_LATE,
    REPLY,
    connect,
    decode_file,
    likeness,
    outcome_of,
    pcm,
    wait_until_idle,
)

CODECS = {"wav": "pcm_s16le", "mp3": "mp3", "opus": "opus", "flac": "flac", "aac": "aac"}
SPEECH = "/v1/audio/speech"


@pytest.fixture
def client(url):
    with openai.OpenAI(base_url=f"{url}/v1", api_key="unused", max_retries=0) as opened:
        yield opened


def create(client, text=REPLY, voice="alloy", **options):
    extra = {"seed": 1}
    speech = client.audio.speech
    return speech.create(model="tts-1", voice=voice, input=text, extra_body=extra, **options)


def ask(url, method, path, body=None, **headers):
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=30)
    try:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response, response.read()
    finally:
        connection.close()


def raw_request(text, version="1.1"):
    body = json.dumps({"input": text, "response_format": "pcm"})
    head = f"POST {SPEECH} HTTP/{version}\r\nHost: localhost\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


def reference(server, rate=24_000):
    return say(server.address, REPLY, seed=1, format={"sample_rate_hz": rate}).samples


@pytest.mark.parametrize("voice", ["alloy", "cedar", DEFAULT_VOICE, {"id": "nova"}])
def test_pcm_is_what_grpc_gives_at_24_khz(every_transport, client, voice):
    audio = pcm(create(client, voice=voice, response_format="pcm").content)
    assert likeness(reference(every_transport), audio, 0)[0] > 0.99


@pytest.mark.parametrize("name", CODECS)
def test_each_format_holds_the_whole_reply(every_transport, client, name):
    audio, codec, rate = decode_file(create(client, response_format=name).content)
    assert codec == CODECS[name]
    # Opus decodes at twice the rate that it was given, so lengths are compared at that one.
    assert 0 <= len(audio) * 24_000 // rate - len(reference(every_transport)) < 0.12 * 24_000
    assert likeness(reference(every_transport, rate), audio, 3000)[0] > 0.9


@pytest.mark.parametrize("name", CODECS)
def test_nothing_to_say_is_still_a_file(client, name):
    audio, codec, rate = decode_file(create(client, "🙂", response_format=name).content)
    assert codec == CODECS[name]
    assert len(audio) < rate / 4
    assert abs(audio).sum() < 1e-3


def test_nothing_to_say_uncompressed_is_empty(client):
    assert create(client, "", response_format="pcm").content == b""
    with wave.open(io.BytesIO(create(client, "", response_format="wav").content)) as file:
        assert file.getnframes() == 0


def test_mp3_is_the_default_and_speed_applies(client):
    usual, quick = create(client), create(client, speed=2)
    assert usual.response.headers["Content-Type"] == "audio/mpeg"
    assert len(quick.content) < 0.8 * len(usual.content)


def test_server_sent_events(every_transport, client):
    body = create(client, response_format="pcm", stream_format="sse").text
    *deltas, done = (json.loads(e.removeprefix("data: ")) for e in body.strip().split("\n\n"))
    audio = pcm(b"".join(base64.b64decode(delta["audio"]) for delta in deltas))
    assert done["type"] == "speech.audio.done"
    assert likeness(reference(every_transport), audio, 0)[0] > 0.99


@pytest.mark.parametrize("name", ["pcm", *CODECS])
def test_it_streams_and_a_disconnect_cancels(every_transport, client, name):
    text = ENDLESS + " " * (1 + ["pcm", *CODECS].index(name))
    streaming = client.audio.speech.with_streaming_response
    with streaming.create(model="tts-1", voice="ash", input=text, response_format=name) as response:
        assert next(response.iter_bytes(2000))
    assert outcome_of(every_transport, len(text))["outcome"] == "cancelled"


def test_a_client_that_reads_nothing_gets_little_made(every_transport):
    text = ENDLESS + "Stalled."
    with connect(every_transport.serving["http"]) as client:
        client.sendall(raw_request(text))
        assert client.recv(12) == b"HTTP/1.1 200"
        wait_until_idle(every_transport)
    record = outcome_of(every_transport, len(text))
    assert record["outcome"] == "cancelled"
    assert record["audio_ms"] < 300_000  # What the system's socket buffers hold.


def test_errors_have_openai_types(client):
    with pytest.raises(openai.NotFoundError, match=DEFAULT_VOICE) as caught:
        create(client, voice="nobody")
    assert (caught.value.type, caught.value.code) == ("invalid_request_error", "not_found")


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{}", 400, "`input`"),
        ("not json", 400, "JSON object"),
        pytest.param("[" * 100_000, 400, "JSON object", id="deep"),
        ('{"input": "\\ud83d"}', 400, "surrogate"),
        ('{"input": "Hi", "speed": NaN}', 400, "`speed`"),
        ('{"input": "Hi", "speed": "2"}', 400, "`speed`"),
        pytest.param('{"input": "Hi", "speed": 1' + "0" * 400 + "}", 400, "`speed`", id="huge"),
        ('{"input": "Hi", "response_format": "wma"}', 400, "mp3, opus"),
        ('{"input": "\\u4f60\\u597d"}', 400, "--voice"),
        ('{"input": "Hi", "stream": "no"}', 400, "`stream`"),
        ('{"input": "Hi", "word_times": true}', 400, "sse"),
        pytest.param(json.dumps({"input": "a " * 150_000}), 400, "limit", id="long text"),
        pytest.param(" " * (5 << 20), 413, "message size", id="long body"),
        pytest.param(iter([b" " * (1 << 20)] * 5), 413, "message size", id="long chunked body"),
    ],
)
def test_bad_requests_get_a_status_and_a_cause(url, body, status, cause):
    response, answer = ask(url, "POST", SPEECH, body)
    assert response.status == status
    assert cause in json.loads(answer)["error"]["message"]


async def test_a_failure_after_audio_is_no_success():
    def read_both_ways(address):
        with pytest.raises(http.client.IncompleteRead):
            ask(address, "POST", SPEECH, json.dumps({"input": FAILS_LATE}))
        with connect(address) as client, client.makefile("rb") as answer:
            client.sendall(raw_request(FAILS_LATE, "1.0"))
            with pytest.raises(ConnectionResetError):
                answer.read()
        whole = json.dumps({"input": FAILS_LATE, "stream": False})
        assert ask(address, "POST", SPEECH, whole)[0].status == 500

    async with running(http=ANY_PORT) as live:
        await asyncio.to_thread(read_both_ways, live.addresses["http"])


def test_a_malformed_request_is_not_quoted_in_the_log(every_transport):
    with connect(every_transport.serving["http"]) as client:
        client.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nmy private words\r\n\r\n")
        assert b" 400 " in client.recv(100)
    every_transport.wait_for_log("An HTTP request failed with BadHttpMessage")
    assert "private" not in "".join(every_transport.lines)


def test_lists_health_and_wrong_paths(url, client):
    (voice,) = json.loads(ask(url, "GET", "/v1/audio/voices")[1])["voices"]
    assert (voice["id"], voice["languages"][0]) == (DEFAULT_VOICE, "en-US")
    assert [model.id for model in client.models.list()] == ["firstword"]
    assert client.models.retrieve("tts-1").id == "tts-1"
    assert json.loads(ask(url, "GET", "/health")[1]) == {"status": "SERVING"}
    assert SPEECH in json.loads(ask(url, "GET", "/speech")[1])["error"]["message"]
    assert ask(url, "GET", SPEECH)[0].headers["Allow"] == "POST"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:1", "Host": "localhost:2"}, 403),
        ({"Origin": "http://rebound.example:2", "Host": "rebound.example:2"}, 403),
        ({"Host": "localhost.rebound.example"}, 403),
        ({"Host": "printer.local"}, 403),
        ({"Origin": "http://localhost:2", "Host": "localhost:2"}, 200),
        ({"Origin": "http://[::1]:2", "Host": "[::1]:2"}, 200),
        ({"Host": "app.example"}, 200),
        ({"Origin": ALLOWED_ORIGIN}, 200),
    ],
)
def test_only_our_pages_and_allowed_ones_may_speak(url, headers, status):
    response, _ = ask(url, "POST", SPEECH, '{"input": ""}', **headers)
    assert response.status == status
    shared = ALLOWED_ORIGIN if headers.get("Origin") == ALLOWED_ORIGIN else None
    assert response.headers["Access-Control-Allow-Origin"] == shared


def test_preflight(url):
    asked = {"Access-Control-Request-Headers": "authorization"}
    response, _ = ask(url, "OPTIONS", SPEECH, Origin=ALLOWED_ORIGIN, **asked)
    assert response.headers["Access-Control-Allow-Headers"] == "authorization"
    assert ask(url, "OPTIONS", SPEECH, Origin="https://other.example", **asked)[0].status == 403


async def test_the_websocket_speaks_the_contract(every_transport, url):
    text = "Left unfinished. " + " " * 402
    async with aiohttp.ClientSession() as session:
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await session.ws_connect(f"{url}/v1/synthesize", origin="https://other.example")
        async with session.ws_connect(f"{url}/v1/synthesize") as socket:
            await socket.send_json({"utterance_id": "a", "text": text})
            events = [await socket.receive_json() for _ in range(3)]
        async with session.ws_connect(f"{url}/v1/synthesize") as socket:
            await socket.send_str("[")
            assert "SynthesizeRequest" in (await socket.receive()).extra
    kinds = [set(event) - {"utterance_id"} for event in events]
    assert kinds == [{"started"}, {"segment"}, {"audio", "first_audio"}]
    assert outcome_of(every_transport, len(text))["outcome"] == "cancelled"


def test_the_examples_in_the_docs(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    address = {"http://127.0.0.1:8000": url}
    exec(doc_example("docs/guides/openai-api.md", replace=address), {})
    subprocess.run(
        doc_example("docs/guides/openai-api.md", "curl", "sh", address), shell=True, check=True
    )
    for name in ("reply.wav", "reply.mp3"):
        assert abs(decode_file((tmp_path / name).read_bytes())[0]).max() > 0.1
