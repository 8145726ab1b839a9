"""Wyoming and HTTP, against servers that stall, refuse and fail on cue."""

import asyncio
import contextlib
import itertools

import pytest
from aiohttp import web
from wyoming.audio import AudioChunk
from wyoming.event import Event, async_read_event, async_write_event

from firstword_harness import loads
from firstword_harness.corpus import Script
from firstword_harness.replay import replay
from firstword_harness.summary import holds, summarise
from firstword_harness.targets import Endpoint, Outcome

RATE = 24_000
TENTH_S = b"\x00\x10" * (RATE // 10)
GAP_S = 0.3


@contextlib.asynccontextmanager
async def wyoming_server(asked, streams=True):
    async def serve(reader, writer):
        async def send(event):
            await async_write_event(event, writer)

        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while event := await async_read_event(reader):
                if event.type == "describe":
                    await send(Event("info", {"tts": [{"supports_synthesize_streaming": streams}]}))
                elif event.type == "synthesize":
                    asked.append(text := event.data["text"])
                    if text in ("busy", "broken"):
                        code = "RESOURCE_EXHAUSTED" if text == "busy" else "INTERNAL"
                        await send(Event("error", {"code": code, "text": "it broke"}))
                        continue
                    for gap_s in (0, GAP_S):
                        await asyncio.sleep(gap_s)
                        await send(AudioChunk(RATE, 2, 1, TENTH_S).event())
                    await send(Event("synthesize-stopped" if streams else "audio-stop"))

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield Endpoint(f"wyoming://127.0.0.1:{server.sockets[0].getsockname()[1]}")


@contextlib.asynccontextmanager
async def http_server(asked):
    async def speech(request):
        assert request.headers["authorization"] == "Bearer secret"
        asked.append(text := (await request.json())["input"])
        if text in ("busy", "broken"):
            return web.Response(status=429 if text == "busy" else 500, text="it broke")
        response = web.StreamResponse()
        await response.prepare(request)
        with contextlib.suppress(ConnectionError):
            await response.write(TENTH_S + TENTH_S[:1])
            await asyncio.sleep(GAP_S)
            await response.write(TENTH_S[1:])
        return response

    app = web.Application()
    app.router.add_post("/v1/audio/speech", speech)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield Endpoint(f"http://127.0.0.1:{runner.addresses[0][1]}/v1")
    finally:
        await runner.cleanup()


SERVERS = [wyoming_server, lambda asked: wyoming_server(asked, streams=False), http_server]


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("FIRSTWORD_TOKEN", "secret")


@pytest.mark.parametrize("start", SERVERS)
async def test_each_outcome_is_told_apart_on_one_target(start):
    asked = []
    async with start(asked) as endpoint, endpoint.connect() as target:
        refused = await replay(target, Script.whole("busy"))
        failed = await replay(target, Script.whole("broken"))
        dropped = await replay(target, Script.whole("Hello."), barge_in_s=0)
        heard = await replay(target, Script.paced("Hello there."), keep_audio=True)
    assert asked == ["busy", "broken", "Hello.", "Hello there."]
    assert (refused.outcome, failed.outcome) == (Outcome.REFUSED, Outcome.FAILED)
    assert "it broke" in failed.error
    assert (dropped.outcome, dropped.cancel_ms) == (Outcome.DROPPED, None)
    assert heard.clip()[0].tolist() == [0.125] * (RATE // 5)
    assert heard.first_audio_ms >= 39  # The third token is sent at 40 ms.
    assert heard.stall_ms > 0


async def test_http_gets_each_sentence_as_it_completes_or_a_whole_text_at_once():
    asked = []
    async with http_server(asked) as endpoint, endpoint.connect() as target:
        await replay(target, Script.paced("It is 3.5 now. Go."))
        await replay(target, Script.whole("One. Two."))
    assert asked == ["It is 3.5 now. ", "Go.", "One. Two."]


async def test_listeners_wait_for_their_turn_and_stalls_count_against_the_server():
    async with wyoming_server([]) as endpoint:
        heard = await loads.listeners([endpoint] * 3, ["Hi."], seconds=1)
    for replies in heard:
        for earlier, later in itertools.pairwise(replies):
            assert later.sent_at[0] > earlier.player.empty_at - 0.002
    assert any(len(replies) > 1 for replies in heard)
    assert not holds(summarise(reply for replies in heard for reply in replies))
