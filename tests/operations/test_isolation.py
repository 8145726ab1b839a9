"""What one client does shows to no other, and costs no other its speech."""

import asyncio
import contextlib

import grpc
import psutil
import pytest

from firstword.core import limits
from firstword.core.events import Ended
from firstword.core.requests import Finish, Start
from firstword.errors import Status
from firstword.runtimes import Device
from firstword.text.lexicon import Entry
from firstword_client.v1 import speech_pb2 as wire
from firstword_client.v1 import speech_pb2_grpc
from tests.fakes import FakeEngine, fake_service
from tests.operations.support import eventually, logged, running
from tests.servers import Server, say

SECRET = "Your door code is ready."


def utterances(*texts):
    return [wire.SynthesizeRequest(utterance_id=str(n), text=text) for n, text in enumerate(texts)]


@pytest.mark.parametrize(("share", "hits"), [(False, [0, 1, 0, 1]), (True, [0, 1, 1, 1])])
async def test_a_phrase_is_reused_only_in_its_stream_or_if_it_is_warm(tmp_path, share, hits):
    (phrases := tmp_path / "phrases.txt").write_text("One moment.\n")
    async with running(cache_mb=1, share_cache=share, warm_phrases=phrases) as live:
        warm = live.service.cache.size
        await live.call(utterances(SECRET, SECRET))
        await live.call(utterances(SECRET, "One moment."))
        await eventually(lambda: len(live.reports) == 4 and not live.service.streams)
        assert [report.cache_hits for report in live.reports] == hits
        assert (live.service.cache.size > warm) == share

        await live.call(utterances(*(f"{SECRET} Phrase {n} is here." for n in range(40))))
        await live.say("One moment.")
        await eventually(lambda: len(live.reports) == 45)
        assert live.reports[-1].cache_hits == 1, "others' speech pushed a warm phrase out"


async def test_the_budget_refuses_quickly_spares_others_and_is_given_back():
    service = fake_service(memory_bytes=40 << 20)
    start = Start(lexicon=tuple(Entry(f"brand {n}", "x" * 100) for n in range(1000)))

    async def fill(stream):
        for number in range(10):
            await stream.send(str(number), start)
        return (await anext(stream))[1].error

    with contextlib.ExitStack() as streams:
        first, *others = (streams.enter_context(service.open_stream()) for _ in range(8))
        error = await fill(first)
        assert (error.status, "one stream" in str(error)) == (Status.RESOURCE_EXHAUSTED, True)
        await others[0].send("u", "Hello.")
        await others[0].send("u", Finish())
        assert (await anext(e async for _, e in others[0] if isinstance(e, Ended))).error is None
        assert "used up" in str([await fill(stream) for stream in others][-1])
        assert 30 << 20 < service.budget.held <= 40 << 20
    assert service.budget.held == 0
    await service.close()


async def test_queued_utterances_are_not_charged_as_if_they_spoke():
    service = fake_service(engine := FakeEngine(), memory_bytes=40 << 20)
    engine.gate.clear()
    with service.open_stream() as stream:
        for number in range(limits.OPEN_UTTERANCES):
            await stream.send(str(number), "Hello, there.")
        assert not any(service.refusals.values())
    await service.close()


async def test_background_work_leaves_listeners_their_share_of_the_budget():
    service = fake_service(engine := FakeEngine(), memory_bytes=40 << 20)
    engine.gate.clear()
    with contextlib.ExitStack() as streams:
        for _ in range(30):
            last = streams.enter_context(service.open_stream(background=True))
            await last.send("u", "Hello, there. " * 10_000)
        assert "memory budget" in str((await anext(last))[1].error)
        listener = streams.enter_context(service.open_stream())
        await listener.send("u", "Hello, there.")
        assert not isinstance((await anext(listener))[1], Ended)
    await service.close()


async def test_background_work_is_bounded_and_is_no_load():
    service = fake_service(engine := FakeEngine(), memory_bytes=1 << 30)
    engine.gate.clear()
    service.voices.default.costs.load = lambda _: 0.5
    with contextlib.ExitStack() as streams:
        for _ in range(limits.BACKGROUND_REQUESTS + 1):
            last = streams.enter_context(service.open_stream(background=True))
            await last.send("u", "Hello, there.")
        assert "wait their turn" in str((await anext(last))[1].error)
        for _ in range(2):
            listener = streams.enter_context(service.open_stream())
            await listener.send("u", "Hello, there.")
            assert not isinstance((await anext(listener))[1], Ended)
    await service.close()


@pytest.mark.parametrize("voices", [("local", "hosted"), ("hosted",)])
async def test_a_hosted_engines_restart_spares_the_health_of_other_voices(
    voices, monkeypatch, caplog
):
    def load(name, _):
        engine = FakeEngine(name)
        engine.device = Device(f"{name}-1", 1)
        return engine

    def die(*_):
        trials.append(None)
        raise RuntimeError

    monkeypatch.setattr("firstword.server.HEALTH_CHECK_SECONDS", 0.01)
    async with running(load, voices=voices) as live:
        trials, live.service.voices.by_name["hosted"].engine.advance = [], die
        assert (await live.say("Hello.", voice="hosted"))[0].error_code == Status.INTERNAL
        await eventually(lambda: len(trials) > 3)
        assert bool(logged(caplog, "unhealthy")) == (len(voices) == 1)


def heavy_lexicon(number):
    entries = [{"text": f"{number} {n} " + "語" * 8, "respelling": "x" * 400} for n in range(5000)]
    return {"utterance_id": str(number), "start": {"lexicon": entries}}


LOADS = {
    "lexicons": (40, heavy_lexicon),
    "trace contexts": (
        150,
        lambda n: {
            "utterance_id": str(n),
            "start": {"trace_context": {"baggage": "x" * 4_000_000}},
        },
    ),
    "refused ids": (150, lambda n: {"utterance_id": str(n) + "x" * 4_000_000, "text": "Hi."}),
}


@pytest.fixture(scope="module")
def capped():
    with Server("--request-memory-mb", "256") as server:
        process = psutil.Process(server.process.pid)
        cap = process.memory_info().data + (500 << 20)
        process.rlimit(psutil.RLIMIT_DATA, (cap, cap))
        yield server


@pytest.mark.parametrize("load", LOADS)
async def test_one_stream_within_every_limit_stays_under_a_memory_cap(capped, load):
    count, request = LOADS[load]
    async with grpc.aio.insecure_channel(capped.address) as channel:
        call = speech_pb2_grpc.SpeechServiceStub(channel).Synthesize()
        with contextlib.suppress(TimeoutError):  # The server stops reading from one who does not.
            for number in range(count):
                await asyncio.wait_for(call.write(wire.SynthesizeRequest(**request(number))), 3)
        heard = await asyncio.to_thread(say, capped.address, "Still here.")
    assert heard.ended.reason == wire.END_REASON_COMPLETED
    assert "MemoryError" not in "".join(capped.lines)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("z " * 10, {"lexicon": [{"text": "z", "respelling": "≥ 77 " * 80}]}),
        ("z " * 10, {"lexicon": [{"text": "z", "phonemes": "bɑ" * 200}]}),
        ("1 ≥ ± ∞ ⑰ " * 29, {}),
    ],
    ids=["respelling", "phonemes", "symbols"],
)
def test_text_that_expands_is_spoken_under_a_memory_cap(capped, text, start):
    heard = say(capped.address, text, speed=2, **start)
    assert heard.ended.reason == wire.END_REASON_COMPLETED
    assert max(len(segment.spoken_form) for segment in heard.segments) <= limits.SPOKEN_CHARACTERS
    assert heard.ended.audio_ms > 10_000
