"""What HTTP offers beyond OpenAI's own fields: times, skipped words, and Kokoro-FastAPI's."""

import asyncio
import base64
import io
import json
import wave
from dataclasses import replace

import aiohttp
import pytest

from tests.fakes import FakeEngine
from tests.operations.support import ANY_PORT, running
from tests.transports.support import PAUSED, REPLY, UNREADABLE, pcm

SPEECH, CAPTIONED = "/v1/audio/speech", "/dev/captioned_speech"


async def post(url, path, text, **fields):
    body = {"input": text, "response_format": "pcm", "seed": 1} | fields
    async with aiohttp.request("POST", url + path, json=body) as response:
        data = await response.read()
    assert response.status == 200, data
    return data, response.headers


async def events(url, text, **fields):
    data, _ = await post(url, SPEECH, text, stream_format="sse", **fields)
    return [json.loads(each.removeprefix(b"data: ")) for each in data.strip().split(b"\n\n")]


async def test_many_requests_at_once_all_succeed(url):
    answers = await asyncio.gather(*(post(url, SPEECH, f"It is {n}.") for n in range(50)))
    assert min(len(audio) for audio, _ in answers) > 10_000


async def test_skipped_words_are_told_in_every_form_that_can_tell_them(url):
    [skipped] = (await events(url, UNREADABLE))[-1]["skipped"]
    assert "猫" in UNREADABLE[skipped["text_start"] : skipped["text_end"]]
    captioned, _ = await post(url, CAPTIONED, UNREADABLE)
    assert json.loads(captioned.splitlines()[-1])["skipped"] == [skipped]
    data, headers = await post(url, SPEECH, UNREADABLE, stream=False, response_format="wav")
    assert headers["Firstword-Skipped"] == "{text_start}-{text_end}".format(**skipped)
    with wave.open(io.BytesIO(data)) as file:
        assert 2 * file.getnframes() == len(data) - 44 > 48_000


async def test_times_come_with_the_audio_only_when_asked_for(url):
    assert "speech.segment" not in {event["type"] for event in await events(url, REPLY)}
    first, *_ = await events(url, REPLY, word_times=True)
    assert (first["type"], first["words"][0]["text"]) == ("speech.segment", "Sure,")
    assert not first["phonemes"]
    first, *_ = await events(url, REPLY, phoneme_times=True)
    assert "CH" in {phoneme["viseme"] for phoneme in first["phonemes"]}


@pytest.mark.parametrize("stream", [True, False])
async def test_captioned_speech_has_the_audio_and_each_word_once(url, stream):
    data, _ = await post(url, CAPTIONED, REPLY, stream=stream)
    lines = [json.loads(line) for line in data.splitlines()]
    audio = b"".join(base64.b64decode(line["audio"]) for line in lines)
    words = [word for line in lines for word in line["timestamps"]]
    assert (len(lines) > 1) == stream
    assert len(audio) == len((await post(url, SPEECH, REPLY))[0])
    assert [word["word"] for word in words] == REPLY.split()
    assert words[-1]["end_time"] == pytest.approx(len(audio) / 48_000, abs=0.3)


async def test_volume_applies_by_either_name(url):
    asked = [{}, {"volume": 0.5}, {"volume_multiplier": 0.5}]
    plain, *halves = [pcm((await post(url, SPEECH, "Hello.", **each))[0]).std() for each in asked]
    assert halves == pytest.approx([plain / 2] * 2, rel=0.05)


async def test_tags_are_read_unless_the_text_is_plain(url):
    assert 2.3 < len((await post(url, SPEECH, PAUSED))[0]) / 48_000 < 4.5
    assert len((await events(url, PAUSED))[-1]["tag_problems"]) == 1
    assert "tag_problems" not in (await events(url, PAUSED, plain_text=True))[-1]


async def test_the_websocket_has_every_field_of_the_contract(url):
    start = {"phoneme_times": True, "volume": 0.5}
    text = f'<mark name="here"/>{UNREADABLE}'
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}/v1/synthesize") as ws:
        for action in ({"start": start}, {"text": text}, {"finish": {}}):
            await ws.send_json({"utterance_id": 'a"é'} | action)
        messages = [await ws.receive_json()]
        while "ended" not in messages[-1]:
            messages.append(await ws.receive_json())
    assert {message["utterance_id"] for message in messages} == {'a"é'}
    segment = messages[1]["segment"]
    assert segment["voice"] == messages[0]["started"]["voice"]
    assert (segment["marks"][0]["name"], bool(segment["phonemes"])) == ("here", True)
    assert len(messages[-1]["ended"]["skipped"]) == 1


@pytest.mark.parametrize(
    ("fields", "language", "speaker"),
    [
        ({"lang_code": "b"}, "en-GB", ""),
        ({"lang_code": "fr-fr"}, "fr-fr", ""),
        ({"voice": "fake:p2"}, "en-US", "p2"),
        ({"voice": "alloy:1"}, "en-US", "p2"),
        ({"voice": "fake:p2", "speaker": 0}, "en-US", "p1"),
    ],
)
async def test_a_language_code_and_a_speaker_reach_the_voice(fields, language, speaker):
    engine, deliveries = FakeEngine(), []
    engine.voice, begin = replace(engine.voice, speakers=("p1", "p2")), engine.begin
    engine.begin = lambda segment, how: deliveries.append(how) or begin(segment, how)
    async with running(lambda *_: engine, http=ANY_PORT) as live:
        await post(live.url("http", ""), SPEECH, "Hello.", **fields)
    assert (deliveries[-1].language, deliveries[-1].speaker) == (language, speaker)
