"""Recording a chat model, reading its trace, and telling a cache from synthesis."""

import asyncio
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as HttpServer

from firstword.errors import FirstwordError
from firstword_harness.caches import uncached
from firstword_harness.corpus import Script
from firstword_harness.targets import Endpoint
from firstword_harness.traces import read_trace, record


def serving(path, handler):
    app = web.Application()
    app.router.add_post(path, handler)
    return HttpServer(app, host="127.0.0.1")


async def test_a_recorded_trace_has_the_deltas_and_their_gaps(tmp_path, monkeypatch):
    async def chat(request):
        assert request.headers["authorization"] == "Bearer for the LLM"
        if (await request.json())["messages"][-1]["content"] == "fail":
            return web.Response(status=404, text="no such model")
        response = web.StreamResponse()
        await response.prepare(request)
        for delta in ({"role": "assistant"}, {"content": "Oui"}, {"content": " ça\u2028va."}):
            await asyncio.sleep(0.2)
            await response.write(
                b"data: %s\n\n" % json.dumps({"choices": [{"delta": delta}]}).encode()
            )
        await response.write(b': comment\n\ndata: {"choices": []}\n\ndata: [DONE]\n\n')
        return response

    monkeypatch.setenv("FIRSTWORD_LLM_TOKEN", "for the LLM")
    monkeypatch.setenv("FIRSTWORD_TOKEN", "for speech")
    async with serving("/v1/chat/completions", chat) as server:
        with pytest.raises(FirstwordError, match="no such model"):
            await record(str(server.make_url("/v1")), "m", ["Hi", "fail"], tmp_path / "t.jsonl")
    [script] = read_trace(tmp_path / "t.jsonl")
    assert script.deltas == ["Oui", " ça\u2028va.", ""]
    assert script.due_s[0] == 0
    assert script.due_s[1] > 0.15


def test_a_trace_reads_as_people_save_it(tmp_path):
    line = json.dumps({"deltas": [{"at_ms": at, "text": t} for at, t in enumerate(["", "a", "b"])]})
    (path := tmp_path / "t.jsonl").write_bytes(f"\ufeff{line}\r\n\r\n{line}\r\n".encode())
    assert read_trace(path) == [Script(["a", "b"], [0, 0.001])] * 2


@pytest.mark.parametrize(
    "deltas",
    [
        [],
        ["a"],
        [{"text": "a"}],
        [{"at_ms": 0, "text": 5}],
        [{"at_ms": 0, "text": "\ud800"}],
        *([{"at_ms": 0, "text": "a"}, {"at_ms": at, "text": "b"}] for at in (-1, 1e9, "5")),
    ],
)
def test_a_bad_line_is_named(tmp_path, deltas):
    (path := tmp_path / "t.jsonl").write_text("\n" + json.dumps({"deltas": deltas}))
    with pytest.raises(FirstwordError, match="line 2, is not a reply"):
        read_trace(path)


@pytest.mark.parametrize("key", [None, ("input", "speed"), ("input",)])
async def test_a_cache_is_avoided_or_else_refused(key):
    seen = set()

    async def speech(request):
        asked = await request.json()
        entry = key and tuple(map(asked.get, key))
        if not key or entry not in seen:
            await asyncio.sleep(0.1)
        seen.add(entry)
        return web.Response(body=b"\x00\x10" * 240)

    async with serving("/v1/audio/speech", speech) as server:
        checking = uncached(Endpoint(str(server.make_url("/"))), ["Some words to draw on."])
        if key == ("input",):
            with pytest.raises(FirstwordError, match="turn the cache off"):
                await checking
        else:
            assert (await checking).vary_speed == bool(key)
