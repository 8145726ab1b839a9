"""Presets, folders of voices, and voices that are fetched on first use."""

import asyncio
import threading
from dataclasses import replace
from pathlib import Path

import aiohttp
import pytest
from wyoming.client import AsyncClient as WyomingClient
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeVoice

from firstword.catalogue import PublishedVoice
from firstword.core.presets import Preset
from firstword.errors import FirstwordError, Status
from firstword_client import AsyncClient
from tests.fakes import FakeEngine
from tests.operations.support import ANY_PORT, EVERY_PORT, eventually, logged, running


class Engines:
    """Loads fake voices, and notes how each is asked to speak."""

    def __init__(self):
        self.loaded, self.deliveries = [], []
        self.downloading = threading.Event()
        self.downloading.set()

    def __call__(self, name, _):
        assert self.downloading.wait(30)
        if name == "broken":
            raise FirstwordError("cannot download it", Status.UNAVAILABLE)
        self.loaded.append(name)
        engine = FakeEngine(Path(name).stem)
        begin = engine.begin

        def noting(segment, delivery):
            self.deliveries.append((engine.voice.name, delivery.speed, segment.spoken_form))
            return begin(segment, delivery)

        engine.begin = noting
        return engine


async def wyoming(live, message):
    """The last event of the answer."""
    async with WyomingClient.from_uri(f"tcp://{live.addresses['wyoming']}") as client:
        await client.write_event(message.event())
        while (event := await client.read_event()).type.startswith(("audio-start", "audio-chunk")):
            pass
    return event


async def wyoming_voices(live):
    return [voice.name for voice in Info.from_event(await wyoming(live, Describe())).tts[0].voices]


async def speak_with(live, name=None, **choice):
    return await wyoming(live, Synthesize("Hi.", SynthesizeVoice(name, **choice)))


async def test_a_preset_is_a_voice_on_every_transport_and_is_reloaded(tmp_path, caplog):
    config, engines = tmp_path / "firstword.toml", Engines()
    config.write_text('[presets.nova]\nvoice = "other"\nspeed = 1.5\nlexicon = { Hi = "Howdy" }')
    async with (
        running(engines, config=config, defaults=Preset(speed=2), **EVERY_PORT) as live,
        AsyncClient(live.address) as client,
        aiohttp.ClientSession(live.url("http", "")) as http,
    ):

        async def post(**fields):
            await (await http.post("/v1/audio/speech", json={"input": "Hi."} | fields)).read()
            return engines.deliveries[-1]

        listed = (await (await http.get("/v1/audio/voices")).json())["voices"]
        assert [voice["id"] for voice in listed] == ["fake", "other", "nova"]
        assert [voice.name for voice in await client.voices()] == await wyoming_voices(live)
        engines.deliveries.clear()
        await live.say("Hi.", voice="nova")
        await speak_with(live, "nova")
        await post(voice="nova", speed=1.0)
        assert engines.deliveries == [("other", 1.5, "Howdy.")] * 3
        assert await post(voice="nova", speed=3) == ("other", 3, "Howdy.")
        assert await post(voice="alloy") == ("fake", 2, "Hi.")

        config.write_text("[presets.nova]\nsped = 0.5")
        live.server.reload.set()
        assert "line 2" in (await eventually(lambda: logged(caplog, "reload failed")))[0]["cause"]
        assert await post(voice="nova") == ("other", 1.5, "Howdy.")
        config.write_text("speed = 3\n[presets.nova]\nspeed = 0.5")
        live.server.reload.set()
        await eventually(lambda: logged(caplog, "reloaded"))
        assert await post(voice="nova") == ("fake", 0.5, "Hi.")
        assert await wyoming_voices(live) == ["fake", "nova"]
        assert "restart for the rest" in caplog.text
    assert engines.loaded == ["fake", "other"]


async def test_a_preset_may_be_the_default_or_adjust_a_voice(tmp_path):
    config, engines = tmp_path / "firstword.toml", Engines()
    config.write_text('presets.slow = { voice = "a", speed = 0.5 }\npresets.b = { speed = 2 }')
    async with running(engines, config=config, voices=("slow", "b")) as live:
        engines.deliveries.clear()
        for voice in ("", "a", "b"):
            await live.say("Hi.", voice=voice)
    assert [each[:2] for each in engines.deliveries] == [("a", 0.5), ("a", 1), ("b", 2)]


async def test_a_preset_that_its_voice_cannot_honour_is_told_by_its_place(tmp_path):
    config, engine = tmp_path / "firstword.toml", FakeEngine()
    engine.voice = replace(engine.voice, speakers=("prudence", "spike"))
    config.write_text('\n[presets.a]\nspeaker = "prudense"')
    with pytest.raises(FirstwordError, match=r"line 2: `presets.a` .* Did you mean `prudence`"):
        async with running(lambda *_: engine, config=config):
            pass


async def test_a_warm_phrase_that_cannot_be_said_is_told_by_its_line(tmp_path):
    (tmp_path / "phrases.txt").write_text("One moment.\n\n这句话它读不出来。\n")
    with pytest.raises(FirstwordError, match=r"phrases\.txt, line 3: none of the text"):
        async with running(warm_phrases=tmp_path / "phrases.txt"):
            pass


async def test_a_folder_gives_its_voices_and_a_reload_finds_new_ones(tmp_path, caplog):
    for name in ("b.onnx", "b.onnx.json", "a.bin", "voices.json", "._b.onnx", "firstword.toml"):
        (tmp_path / name).touch()
    engines, config = Engines(), tmp_path / "firstword.toml"
    async with running(engines, voices=("b", str(tmp_path)), config=config) as live:
        assert engines.loaded == [f"{tmp_path}/b.onnx", f"{tmp_path}/a.bin"]
        (tmp_path / "c.toml").touch()
        live.server.reload.set()
        assert await eventually(lambda: logged(caplog, "reloaded")) == [{"changed": ["c"]}]


@pytest.fixture
def published(monkeypatch):
    voices = [PublishedVoice(name, "fake", "en-US", False) for name in ("a", "b", "broken")]
    voices.append(PublishedVoice("c", "fake", "en-GB", False, aliases=("old-c",)))
    monkeypatch.setattr("firstword.catalogue.all_voices", lambda _: voices)


async def test_a_voice_is_fetched_once_in_the_background(published):
    engines = Engines()
    async with running(engines, wyoming=ANY_PORT, fetch_voices=2) as live:
        assert await wyoming_voices(live) == ["fake", "a", "b", "broken", "c"]
        engines.downloading.clear()
        impatient, *waiting = (asyncio.create_task(speak_with(live, "a")) for _ in range(3))
        assert (await speak_with(live)).type == "audio-stop"
        impatient.cancel()
        assert not any(request.done() for request in waiting)
        engines.downloading.set()
        assert {event.type for event in await asyncio.gather(*waiting)} == {"audio-stop"}
    assert engines.loaded == ["fake", "a"]
    assert engines.deliveries[-1][0] == "a"


async def test_the_fetched_voice_that_was_used_longest_ago_makes_way(published, caplog):
    engines = Engines()
    async with running(engines, wyoming=ANY_PORT, fetch_voices=2) as live:
        for name in ("a", "b", "a"):
            await speak_with(live, name)
        assert (await speak_with(live, "broken")).data["code"] == "UNAVAILABLE"
        assert (await speak_with(live, "../b.onnx")).data["code"] == "NOT_FOUND"
        assert list(live.service.voices.by_name) == ["fake", "a", "b"]
        await speak_with(live, language="en_GB")
        live.server.reload.set()
        await eventually(lambda: logged(caplog, "reloaded"))
        assert list(live.service.voices.by_name) == ["fake", "a", "c"]
    assert engines.loaded == ["fake", "a", "b", "c"]


async def test_nothing_is_fetched_without_the_flag(published):
    async with running(wyoming=ANY_PORT) as live:
        assert await wyoming_voices(live) == ["fake"]
        assert (await speak_with(live, "a")).data["code"] == "NOT_FOUND"
