"""Each limit lets through what is at it, and refuses what is past it by name."""

import json
import math
import re
from pathlib import Path

import aiohttp
import grpc
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from firstword.cli import main
from firstword.core import limits
from firstword.errors import Status
from firstword.text import lexicon
from firstword_client.v1 import speech_pb2 as wire
from firstword_client.v1 import speech_pb2_grpc
from tests.operations.clients import CLIENTS, Grpc
from tests.operations.support import ANY_PORT, EVERY_PORT, eventually, running


def request(utterance_id="u", **action):
    return wire.SynthesizeRequest(utterance_id=utterance_id, **action)


def entries(count):
    return [{"text": f"brand{number}", "respelling": "brand"} for number in range(count)]


def long_entries(characters):
    lengths = [50] * (characters // 50 - 1) + [50 + characters % 50]
    return [{"text": f"{n:0{length}}", "respelling": "x"} for n, length in enumerate(lengths)]


REQUESTS = {
    "text per utterance": (
        limits.TEXT_PER_UTTERANCE,
        lambda n: [request(text="Hi."), request(text=" " * (n - 3))],
    ),
    "flushes per utterance": (limits.FLUSHES_PER_UTTERANCE, lambda n: [request(flush={})] * n),
    "open utterances per stream": (
        limits.OPEN_UTTERANCES,
        lambda n: [request(str(number), start={}) for number in range(n)],
    ),
    "lexicon size": (limits.LEXICON_ENTRIES, lambda n: [request(start={"lexicon": entries(n)})]),
    "characters of `text`": (
        limits.LEXICON_CHARACTERS,
        lambda n: [request(start={"lexicon": long_entries(n)})],
    ),
    "utterance_id": (limits.NAME_LENGTH, lambda n: [request("u" * n, text="Hi.")]),
}


@pytest.mark.parametrize("name", REQUESTS)
async def test_a_limit_fails_only_the_utterance_that_passes_it(name):
    limit, requests = REQUESTS[name]
    async with running() as live:
        for size in (limit + 1, limit):
            failures = [r.ended for r in await live.call(requests(size)) if r.ended.error_code]
            assert len(failures) == size - limit
            for failure in failures:
                assert failure.error_code == Status.INVALID_ARGUMENT
                assert name in failure.error_message
                assert f"{limit:,}" in failure.error_message


async def test_an_oversized_message_ends_its_call():
    text = "a" * limits.MESSAGE_BYTES
    async with running(http=ANY_PORT) as live:
        with pytest.raises(grpc.aio.AioRpcError, match=f"larger than max.*{limits.MESSAGE_BYTES}"):
            await live.call([request("other", text="Hello, and"), request(text=text)])
        url = live.url("http", "/v1/audio/speech")
        async with aiohttp.request("POST", url, json={"input": text}) as response:
            assert "message size" in await response.text()
        assert (await live.say("Still here."))[1]
        await eventually(lambda: not live.service.streams)


async def test_the_limit_on_streams_spares_health_and_lifts_again():
    async with running(**EVERY_PORT) as live:
        async with grpc.aio.insecure_channel(live.address) as channel:
            stub = speech_pb2_grpc.SpeechServiceStub(channel)
            all_at_once = [stub.Synthesize() for _ in range(limits.STREAMS)]
            await eventually(lambda: len(live.service.streams) == len(all_at_once))
            with pytest.raises(grpc.aio.AioRpcError, match="limit on streams is 2,048"):
                await live.call([])
            assert await live.grpc_health()
            assert (await live.scrape())["firstword_refusals_total streams"] == 1
        await eventually(lambda: not live.service.streams)
        assert (await live.say("Hello."))[1]


@pytest.mark.parametrize("kind", CLIENTS)
async def test_the_rate_limit_is_shared_by_every_transport(kind):
    async with running(**EVERY_PORT, rate_limit=1e-4) as live:
        for client, outcome in ((Grpc(), "completed"), (kind(), "failed")):
            await client.speak(live, "Hello.")
            assert await client.outcome() == outcome
            await client.disconnect()
        error = live.reports[-1].error
        assert (error.status, "rate limit" in str(error)) == (Status.RESOURCE_EXHAUSTED, True)
        assert (await live.scrape())["firstword_refusals_total rate_limit"] == 1


@given(st.floats(0.1, 50), st.lists(st.floats(0, 2), min_size=1, max_size=200))
def test_a_rate_limit_allows_its_rate_and_a_burst_of_one_second(rate, gaps):
    bucket, now, allowed = limits.RateLimit(rate), 0.0, 0
    for gap in gaps:
        now += gap
        answer = bucket.allows(now)
        allowed += answer
        assert answer or gap * rate < 1.001
        assert allowed <= max(1, rate) + (now - gaps[0]) * rate + 1e-6


async def test_numbers_out_of_range_are_named_and_extreme_ones_in_range_work():
    wild = [math.nan, math.inf, -math.inf, -1, 1e30]
    bad = [("speed", {"speed": value}) for value in [*wild, 0, 0.24, 4.01]]
    bad += [("variation", {"variation": value}) for value in [*wild, 2.01]]
    bad += [("sample_rate_hz", {"format": {"sample_rate_hz": n}}) for n in (1, 48_001, 2**32 - 1)]
    good = [{name: n} for name in ("max_lead_ms", "max_chunk_ms") for n in (1, 2**32 - 1)]
    good += [{"seed": 2**64 - 1}, {"speed": 0.25}, {"speed": 4}, {"variation": 2}]
    async with running(http=ANY_PORT) as live:
        for name, start in bad:
            ended, _ = await live.say("Hi.", **start)
            assert (ended.error_code, name in ended.error_message) == (3, True), start
        for start in good:
            assert (await live.say("Hi.", **start))[0].reason == wire.END_REASON_COMPLETED, start
        for value in wild:
            body = json.dumps({"input": "Hi.", "speed": value})
            async with aiohttp.request(
                "POST", live.url("http", "/v1/audio/speech"), data=body
            ) as r:
                assert (r.status, "speed" in await r.text()) == (400, True)


@pytest.mark.parametrize("flag", ["--rate-limit", "--drain-seconds", "--cache-mb"])
@pytest.mark.parametrize("value", ["nan", "inf", "-1", "soon"])
def test_numeric_flags_are_checked(flag, value):
    result = CliRunner().invoke(main, ["serve", f"{flag}={value}"])
    assert (result.exit_code, flag in result.output) == (2, True)


def test_the_docs_give_every_limit_as_it_is():
    page = (Path(__file__).parents[2] / "docs/reference/limits.md").read_text("utf-8")
    stated = set(re.findall(r"-?(?:\d[\d,.]*\d|\d)", page))
    values = [value for name, value in vars(limits).items() if name.isupper()]
    values += [lexicon.MAX_ENTRIES, lexicon.MAX_TEXT_LENGTH, lexicon.MAX_READING_LENGTH]
    numbers = [n for value in values for n in (value if isinstance(value, tuple) else [value])]
    assert {f"{number:,.10g}" for number in numbers} <= stated
