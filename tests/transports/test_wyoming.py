import asyncio
import contextlib
import json
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from unittest import mock

import pytest
from wyoming.audio import AudioChunk
from wyoming.client import AsyncClient, AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeVoice,
)

from firstword.errors import FirstwordError
from firstword.settings import DEFAULT_VOICE
from firstword.transports.endpoints import Endpoint
from firstword.transports.security import Security
from firstword.transports.wyoming import discovery
from firstword.transports.wyoming.voices import VoiceMenu
from tests.doc_examples import doc_example
from tests.fakes import FakeEngine, fake_service
from tests.operations.support import ANY_PORT, running
from tests.servers import say
from tests.transports.support import (
    ENDLESS,
    FAILS_LATE,
    PAUSED,
    REPLY,
    UNREADABLE,
    connect,
    host_and_port,
    outcome_of,
    pcm,
    wait_until_idle,
)


@contextlib.asynccontextmanager
async def sending(server, *messages):
    async with AsyncTcpClient(*host_and_port(server.serving["wyoming"])) as client:
        for message in messages:
            await client.write_event(message.event())
        yield client


async def read_until(client, last=None):
    """Or until the server hangs up."""
    events = []
    async with asyncio.timeout(60):
        while event := await client.read_event():
            events.append(event)
            if event.type == last:
                break
    return events


def kinds(events):
    return list(dict.fromkeys(event.type for event in events))


def seconds(events):
    return sum(AudioChunk.from_event(e).seconds for e in events if e.type == "audio-chunk")


def streamed(*chunks, whole=None):
    """In Home Assistant's order."""
    whole = Synthesize("".join(chunks) if whole is None else whole)
    return SynthesizeStart(), *map(SynthesizeChunk, chunks), whole, SynthesizeStop()


async def test_describe(every_transport):
    async with sending(every_transport, Describe()) as client:
        (program,) = Info.from_event(await client.read_event()).tts
    (voice,) = program.voices
    assert (program.installed, program.supports_synthesize_streaming) == (True, True)
    assert (voice.name, voice.installed) == (DEFAULT_VOICE, True)
    assert (voice.languages[0], voice.speakers) == ("en_US", None)


async def test_speakers_and_languages_choose_and_describe():
    us, gb = FakeEngine("us"), FakeEngine("gb", "en-GB")
    gb.voice = replace(gb.voice, speakers=("p1", "p2", "0"))
    service = fake_service(us, gb)
    menu = VoiceMenu(service)
    described = Info.from_event(menu.describe()).tts[0].voices
    assert [speaker.name for speaker in described[1].speakers] == ["p1", "p2", "0"]

    async def chosen(**voice):
        choice = service.voices.choose(await menu.read_start({"voice": voice}))
        return choice.listed.name, choice.delivery.language, choice.delivery.speaker

    assert await chosen(language="en_GB") == ("gb", "en-GB", "")
    for language in ("en", "EN-au", "de", "not a tag"):
        assert await chosen(language=language) == ("us", "en-US", "")
    assert await chosen(name="gb", language="de") == ("gb", "en-GB", "")
    for asked, speaker in (("p2", "p2"), (1, "p2"), ("1", "p2"), ("0", "0")):
        assert (await chosen(name="gb", speaker=asked))[2] == speaker
    assert await chosen(name="us", speaker="0") == ("us", "en-US", "")


async def test_skipped_words_are_told_with_the_end(every_transport):
    async with sending(every_transport, Synthesize(UNREADABLE)) as client:
        events = await read_until(client, "audio-stop")
    [skipped] = events[-1].data["skipped"]
    assert "猫" in UNREADABLE[skipped["text_start"] : skipped["text_end"]]
    assert seconds(events) > 1


async def test_ssml_is_read(every_transport):
    message = Synthesize(f"<speak>{PAUSED}</speak>", text_format="ssml")
    async with sending(every_transport, message) as client:
        events = await read_until(client, "audio-stop")
    assert 2.3 < seconds(events) < 4.5
    assert len(events[-1].data["tag_problems"]) == 1


async def test_many_whole_texts_at_once_all_succeed(every_transport):
    async def announce(number):
        async with sending(every_transport, Synthesize(f"It is {number}.")) as client:
            return (await read_until(client, "audio-stop"))[-1].type

    assert set(await asyncio.gather(*map(announce, range(50)))) == {"audio-stop"}


async def test_a_unix_uri_is_served(tmp_path):
    uri = f"unix://{tmp_path}/wyoming"
    async with running(wyoming=uri), AsyncClient.from_uri(uri) as client:
        await client.write_event(Synthesize("Hello there.").event())
        assert seconds(await read_until(client, "audio-stop")) == pytest.approx(0.6)


async def test_plain_synthesis(every_transport):
    voice = SynthesizeVoice(DEFAULT_VOICE)
    async with sending(every_transport, Synthesize(REPLY, voice)) as client:
        events = await read_until(client, "audio-stop")
    assert kinds(events) == ["audio-start", "audio-chunk", "audio-stop"]
    rate = say(every_transport.address, "Hi.").started.format.sample_rate_hz
    assert events[0].data | {"rate": rate, "width": 2, "channels": 1} == events[0].data
    assert abs(pcm(b"".join(event.payload or b"" for event in events))).max() > 0.1


@pytest.mark.parametrize("chunks", [(REPLY[:9], REPLY[9:]), ()])
async def test_a_streamed_reply_is_spoken_once(every_transport, chunks):
    expected = say(every_transport.address, REPLY).ended.audio_ms / 1000
    async with sending(every_transport, *streamed(*chunks, whole=REPLY)) as client:
        events = await read_until(client, "synthesize-stopped")
    assert kinds(events) == ["audio-start", "audio-chunk", "audio-stop", "synthesize-stopped"]
    assert seconds(events) == pytest.approx(expected, rel=0.3)


async def test_audio_comes_before_the_text_has_ended(every_transport):
    opening = SynthesizeStart(), SynthesizeChunk("Sure, I can do that. And")
    async with sending(every_transport, *opening) as client:
        assert kinds(await read_until(client, "audio-chunk")) == ["audio-start", "audio-chunk"]


async def test_one_connection_carries_replies_in_order_and_empty_ones_too(every_transport):
    messages = Synthesize("Hello there."), *streamed("🙂"), Synthesize(""), *streamed("Goodbye.")
    async with sending(every_transport, *messages) as client:
        ends = ["audio-stop", "synthesize-stopped"] * 2
        replies = [await read_until(client, end) for end in ends]
    assert [kinds(r)[:3] for r in replies] == [["audio-start", "audio-chunk", "audio-stop"]] * 4
    assert [seconds(reply) > 0.2 for reply in replies] == [True, False, False, True]


async def test_a_disconnect_cancels_while_waiting_for_text(every_transport):
    text = "Never finished. " + " " * 301
    async with sending(every_transport, SynthesizeStart(), SynthesizeChunk(text)) as client:
        await read_until(client, "audio-chunk")
    assert outcome_of(every_transport, len(text))["outcome"] == "cancelled"


def test_a_client_that_reads_nothing_gets_little_made(every_transport):
    with connect(every_transport.serving["wyoming"]) as client:
        client.sendall(json.dumps(Synthesize(ENDLESS).event().to_dict()).encode() + b"\n")
        assert client.recv(1)
        wait_until_idle(every_transport)
    record = outcome_of(every_transport, len(ENDLESS))
    assert record["outcome"] == "cancelled"
    assert record["audio_ms"] < 300_000  # What the system's socket buffers hold.


@pytest.mark.parametrize(
    ("messages", "code", "before"),
    [
        ([Synthesize("Hi.", SynthesizeVoice("nobody"))], "NOT_FOUND", []),
        ([Synthesize("<speak>Hi</speak>", text_format="pdf")], "INVALID_ARGUMENT", []),
        ([SynthesizeChunk("Hi.")], "INVALID_ARGUMENT", []),
        (streamed(FAILS_LATE), "INTERNAL", ["audio-start", "audio-chunk"]),
    ],
)
async def test_a_failure_is_an_error_and_a_hang_up(messages, code, before):
    async with (
        running(wyoming=ANY_PORT) as live,
        sending(SimpleNamespace(serving=live.addresses), *messages) as client,
    ):
        events = await read_until(client)
    assert kinds(events) == [*before, "error"]
    assert events[-1].data["code"] == code


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'POST / HTTP/1.1\r\n\r\n{"type": "describe"}\n', "not a Wyoming event"),
        (b"[1]\n", "not a Wyoming event"),
        (b'{"type": "synthesize", "data": [1]}\n', "not a Wyoming event"),
        (b'{"type": "synthesize", "data_length": "x"}\n', "not a Wyoming event"),
        (b'{"type": "synthesize", "data": {"text": 5}}\n', "`text`"),
        (b'{"type": "synthesize", "data": {"text": "\\ud83d"}}\n', "surrogate"),
        (b'{"type": "synthesize", "payload_length": 9999999999}\n', "message size"),
        pytest.param(b"x" * (5 << 20), "message size", id="endless line"),
    ],
)
def test_bad_input_gets_a_clear_error(every_transport, data, cause):
    with connect(every_transport.serving["wyoming"]) as client, client.makefile("rb") as answer:
        client.sendall(data)
        assert json.loads(answer.readline())["type"] == "error"
        assert cause in json.loads(answer.read())["text"]


async def test_discovery_announces_and_withdraws(monkeypatch):
    endpoint = partial(
        Endpoint, "--wyoming", security=Security("", None, True), authenticates=False
    )
    responder = mock.AsyncMock()
    monkeypatch.setattr(discovery, "AsyncZeroconf", lambda **_: responder)
    announcer = discovery.Announcer(endpoint("192.0.2.7:10200"))
    await announcer.announce()
    await announcer.withdraw()
    (service,) = responder.async_register_service.await_args.args
    assert service.type == "_wyoming._tcp.local."
    assert (service.parsed_addresses(), service.port) == (["192.0.2.7"], 10200)
    responder.async_close.assert_awaited_once()
    with pytest.raises(FirstwordError, match="beyond loopback"):
        discovery.Announcer(endpoint("127.0.0.1:10200"))


def test_the_example_in_the_docs(every_transport, capsys):
    address = {"127.0.0.1:10200": every_transport.serving["wyoming"]}
    exec(doc_example("docs/guides/home-assistant.md", replace=address), {})
    assert 1 < float(capsys.readouterr().out.split()[0]) < 4
