import asyncio
import importlib
import runpy
import sys
import threading
import time
import types
from pathlib import Path

import grpc
import pytest

from firstword_client import Client, SpeechError
from tests.client.scripted_server import RATE, WORD_MS, eventually, scripted_words
from tests.doc_examples import doc_example

LATENCY_S = 0.3
BLOCK_S = 0.02


class Device:
    """PortAudio's callback stream: takes a block at a time, and sounds it after a long delay."""

    latency = LATENCY_S
    gives_times = True

    def __init__(self, samplerate, callback, **_):
        Device.opened.append(self)
        self.audio, self.active = bytearray(), False
        self.blocks = []  # When each sounds.
        self._frames, self._callback = round(samplerate * BLOCK_S), callback
        self._thread = threading.Thread(target=self._run, name="firstword-test-device")

    def start(self):
        self.active = True
        self._thread.start()

    def close(self):
        self.active = False
        self._thread.join()

    def sounds_at(self, word):
        block, offset = divmod(self.audio.index(word.encode()), 2 * self._frames)
        return self.blocks[block] + offset / 2 / RATE

    def _run(self):
        due = time.monotonic()
        while self.active:
            now, block = time.monotonic() * self.gives_times, bytearray(2 * self._frames)
            times = types.SimpleNamespace(currentTime=now, outputBufferDacTime=now + LATENCY_S)
            self._callback(block, self._frames, times, None)
            self.blocks.append(time.monotonic() + LATENCY_S)
            self.audio += block
            due += BLOCK_S
            time.sleep(max(0, due - time.monotonic()))


@pytest.fixture
def speaker(monkeypatch):
    Device.opened = []
    fake = types.SimpleNamespace(RawOutputStream=Device, PortAudioError=OSError)
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    monkeypatch.delitem(sys.modules, "firstword_client.speaker", raising=False)
    with importlib.import_module("firstword_client.speaker").Speaker() as opened:
        yield opened
    del sys.modules["firstword_client.speaker"]


def played():
    return scripted_words(b"".join(device.audio for device in Device.opened))


async def test_play_returns_once_all_has_sounded_and_keeps_the_device_open(scripted, speaker):
    with Client(scripted.address) as client:
        for text in ("one two", "three"):
            utterance = client.speak(text)
            assert await asyncio.to_thread(speaker.play, utterance) == text
            assert utterance.position() == pytest.approx(WORD_MS * len(text.split()))
    assert (played(), len(Device.opened)) == ("one two three", 1)


@pytest.mark.parametrize("gives_times", [True, False])
async def test_cancel_takes_its_position_from_the_device_less_its_latency(
    scripted, async_client, speaker, monkeypatch, gives_times
):
    monkeypatch.setattr(Device, "gives_times", gives_times)
    async with async_client.conversation() as talk:
        utterance = talk.speak("word " * 50)
        playing = asyncio.create_task(speaker.play_async(utterance))
        await eventually(lambda: len(played().split()) >= 8)
        handed_ms = 500 * len(Device.opened[0].audio.lstrip(b"\0")) / RATE
        talk.cancel()
        heard = await playing
        await eventually(lambda: scripted.received("cancel"))
    played_ms = scripted.received("cancel")[0].played_ms
    assert played_ms == pytest.approx(handed_ms - 1000 * LATENCY_S, abs=120)
    assert len(heard.split()) == pytest.approx(played_ms / WORD_MS, abs=0.51)
    await asyncio.sleep(0.3)
    assert len(played().split()) <= handed_ms / WORD_MS + 2


async def test_a_filler_sounds_between_the_parts_of_a_reply(async_client, speaker):
    async with async_client.conversation() as talk:
        reply = talk.speak()
        playing = asyncio.create_task(speaker.play_async(reply))
        reply.push("one two ")
        await eventually(lambda: played())
        await speaker.play_async(talk.speak("wait"))
        reply.push("three")
        reply.finish()
        await playing
    assert played() == "one two wait three"


async def test_a_failure_is_raised_after_its_heard_text_has_sounded(
    scripted, async_client, speaker
):
    scripted.failures["four"] = [grpc.StatusCode.INTERNAL]
    with pytest.raises(SpeechError) as raised:
        await speaker.play_async(async_client.speak("one two three four"))
    assert raised.value.heard_text == played() == "one two three"


async def test_a_device_that_stops_is_an_error_not_a_hang(async_client, speaker):
    utterance = async_client.speak("word " * 50)
    playing = asyncio.create_task(speaker.play_async(utterance))
    await eventually(lambda: played())
    Device.opened[0].active = False
    with pytest.raises(OSError, match="device stopped"):
        await playing
    assert utterance.cancelled


class Calls(list):
    """What a speaker called back with, in order."""

    def callbacks(self):
        return {
            "on_word": lambda word: self.append((word.text, time.monotonic())),
            "on_viseme": lambda phoneme: self.append((phoneme.viseme, time.monotonic())),
            "on_mark": lambda mark: self.append((f"#{mark.name}", time.monotonic())),
        }

    def said(self):
        return " ".join(name for name, _ in self if name not in ("PP", "sil"))


async def test_callbacks_come_as_their_audio_sounds_not_as_it_arrives(async_client, speaker):
    calls, utterance = Calls(), async_client.speak("one TWO three", phoneme_times=True)
    await speaker.play_async(utterance, **calls.callbacks())
    assert calls.said() == "one #TWO TWO three"
    assert [name for name, _ in calls if name in ("PP", "sil")] == ["PP", "sil"] * 3
    for word in utterance.words:
        assert -0.03 < dict(calls)[word.text] - Device.opened[0].sounds_at(word.text) < 0.15
    timeline = utterance.segments, utterance.phonemes, utterance.marks
    assert list(map(len, timeline)) == [3, 3, 1]


async def test_callbacks_come_while_the_text_is_late(async_client, speaker):
    calls, utterance = Calls(), async_client.speak(phoneme_times=True)
    playing = asyncio.create_task(speaker.play_async(utterance, **calls.callbacks()))
    utterance.push("one two ")
    await eventually(lambda: calls.said() == "one two" and calls[-1][0] == "sil")
    utterance.cancel()
    await playing


async def test_a_pause_holds_the_audio_and_the_position(async_client, speaker):
    text = " ".join(f"w{number}" for number in range(15))
    utterance = async_client.speak(text)
    playing = asyncio.create_task(speaker.play_async(utterance))
    await eventually(lambda: "w1" in played())
    speaker.pause()
    await asyncio.sleep(LATENCY_S + 0.1)
    held = played(), utterance.position()
    await asyncio.sleep(0.2)
    assert (played(), utterance.position()) == held
    speaker.resume()
    assert await playing == played() == text


@pytest.mark.parametrize(
    ("first", "again"), [("a,", "B c d"), ('a."', "B c d"), ("a\n", "B c d"), ("a", "a B c d")]
)
async def test_urgent_speech_cuts_in_and_the_clause_is_said_again_with_no_synthesis(
    scripted, async_client, speaker, first, again
):
    text, calls = f"{first} B c d ", Calls()
    reply = async_client.speak(phoneme_times=True)
    reply.push(text)
    playing = asyncio.create_task(speaker.play_async(reply, **calls.callbacks()))
    await eventually(lambda: played().endswith("d"))
    speaker.pause()
    reply.push("e.")
    reply.finish()
    await speaker.play_async(async_client.speak("look out"), urgent=True)
    speaker.resume()
    assert await playing == f"{text}e."
    assert played() == f"{first.strip()} B c d look out {again} e."
    assert calls.said() == f"{first.strip()} #B B c d {again} e."
    assert scripted.sent_words == 7


async def test_urgent_speech_is_whole_and_a_cancel_keeps_what_was_heard_before_it(
    async_client, speaker
):
    reply, alarm = async_client.speak("word " * 50), async_client.speak()
    playing = asyncio.create_task(speaker.play_async(reply))
    await eventually(lambda: reply.position() > 2 * WORD_MS)
    urgent = asyncio.create_task(speaker.play_async(alarm, urgent=True))
    alarm.push("look ")
    await eventually(lambda: alarm.position() == WORD_MS)
    before = played().split()
    assert (before[-1], len(before) < 50) == ("look", True)
    assert len(reply.cancel().split()) in (len(before) - 1, len(before) - 2)
    alarm.push("out")
    alarm.finish()
    await asyncio.gather(playing, urgent)
    assert played().split() == [*before, "out"]


async def test_a_wrong_or_failing_callback_stops_the_utterance(async_client, speaker):
    for error, callbacks in (
        (ValueError, {"on_viseme": print}),
        (TypeError, {"on_words": print}),
        (ZeroDivisionError, {"on_word": lambda _: 1 / 0}),
    ):
        utterance = async_client.speak("word " * 50)
        with pytest.raises(error):
            await speaker.play_async(utterance, **callbacks)
        assert utterance.cancelled


def test_the_robot_example(server, speaker, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["robot.py", server.address])
    runpy.run_path(Path(__file__).parents[2] / "clients/examples/robot.py", run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    said = " ".join(line.removeprefix("word: ") for line in lines if line.startswith("word: "))
    assert said.startswith("Hello! The kitchen ")
    assert said.endswith("Mind the step! The kitchen is down this long hall, on your left.")
    assert [line for line in lines if line.startswith("arm: ")] == ["arm: wave", "arm: point"]
    shapes = [line for line in lines if line.startswith("mouth: ")]
    assert (shapes[-1], "mouth: PP" in shapes, "mouth: FF" in shapes) == ("mouth: sil", True, True)


def test_the_documented_barge_in(server, speaker, capsys):
    example = doc_example(
        "docs/guides/python-client.md", "Speaker", replace={"127.0.0.1:50051": server.address}
    )
    exec(example, {})
    heard = capsys.readouterr().out.removeprefix("Heard:").strip()
    assert "This sentence is far too long to be played".startswith(heard)
    assert any(Device.opened[0].audio)
