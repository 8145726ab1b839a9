"""What a peer can hold without authenticating, or without asking for anything."""

import asyncio
import contextlib
import json
import logging

import aiohttp
import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from firstword import logs
from firstword.core.limits import MESSAGE_BYTES
from firstword.transports import limits
from firstword.transports.grpc import server as grpc_server
from firstword_client import AsyncClient
from tests.operations.clients import Http, Wyoming
from tests.operations.support import ANY_PORT, EVERY_PORT, eventually, running
from tests.operations.test_security import TOKEN, pki  # noqa: F401
from tests.servers import FIRSTWORD, Server
from tests.transports.support import connect, host_and_port

SPEECH_HEAD = b"POST /v1/audio/speech HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"


@contextlib.asynccontextmanager
async def peer(address, opening=b""):
    reader, writer = await asyncio.open_connection(*host_and_port(address))
    writer.write(opening)
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


async def last_words(address, opening=b""):
    """What the server sends before it hangs up."""
    async with asyncio.timeout(20), peer(address, opening) as (reader, _):
        return await reader.read()


@pytest.mark.parametrize("tls", [False, True])
async def test_a_connection_that_asks_for_nothing_is_dropped(monkeypatch, pki, tls):  # noqa: F811
    monkeypatch.setattr(limits, "GREETING_SECONDS", 0.2)
    async with running(**EVERY_PORT, **(pki.settings(mutual=False) if tls else {})) as live:
        openings = [b""] if tls else [b"", b"GET /heal"]
        silent = [last_words(live.addresses[port], o) for port in EVERY_PORT for o in openings]
        assert set(await asyncio.gather(*silent)) == {b""}
        assert not live.service.streams


async def test_a_grpc_connection_that_asks_for_nothing_is_dropped(monkeypatch):
    for name in ("server_handshake_timeout_ms", "max_connection_idle_ms"):
        monkeypatch.setitem(grpc_server.OPTIONS, f"grpc.{name}", 1000)
    async with running() as live, AsyncClient(live.address) as client:
        assert await client.voices()
        assert await last_words(live.address)  # It sends its settings, and no more.
        await asyncio.sleep(0.5)
        assert [audio async for audio in client.speak("A client that was idle goes on.")]


async def test_a_connection_that_has_been_served_may_rest(monkeypatch):
    monkeypatch.setattr(limits, "GREETING_SECONDS", 0.5)
    requests = {
        "wyoming": (b'{"type": "ping"}\n', b"pong"),
        "http": (b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n", b"SERVING"),
    }
    async with running(**EVERY_PORT) as live:
        for port, (request, answer) in requests.items():
            async with peer(live.addresses[port], request) as (reader, writer):
                await reader.readuntil(answer)
                await asyncio.sleep(0.6)
                writer.write(request)
                await reader.readuntil(answer)
                assert not live.service.streams


async def test_a_request_with_no_token_keeps_no_connection():
    async with running(http=ANY_PORT, token=TOKEN) as live:
        for path, status in (("/health", b" 200 "), ("/v1/models", b" 401 ")):
            request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
            assert status in await last_words(live.addresses["http"], request)


@pytest.mark.parametrize(
    ("port", "kind", "opening"),
    [("http", Http, b""), ("http", Http, SPEECH_HEAD % 9), ("wyoming", Wyoming, b"")],
)
async def test_idle_connections_make_way_and_busy_ones_stay(monkeypatch, port, kind, opening):
    monkeypatch.setattr(limits, "IDLE_CONNECTIONS", 4)
    monkeypatch.setattr("firstword.transports.acceptor.SPARED_SECONDS", 0.2)
    async with running(**EVERY_PORT) as live, contextlib.AsyncExitStack() as stack:
        address, before, after = live.addresses[port], kind(), kind()
        live.engine.gate.clear()
        await before.speak(live, "Hello there.")
        await eventually(live.engine.entered.is_set)
        idle = [await stack.enter_async_context(peer(address, opening)) for _ in range(12)]
        await after.speak(live, "Hello there.")
        await eventually(lambda: sum(reader.at_eof() for reader, _ in idle) >= 8, 9)
        live.engine.gate.set()
        for client in (before, after):
            assert await client.outcome() == "completed"
            await client.disconnect()


async def test_a_request_that_is_never_finished_is_ended(monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.1)
    monkeypatch.setattr(limits, "SILENT_SECONDS", 0.1)
    async with running(**EVERY_PORT) as live:
        async with peer(live.addresses["http"], SPEECH_HEAD % 100 + b"{") as (reader, _):
            assert b" 408 " in await reader.readline()
        for opening in (b'{"type": "synthesize-start"}\n', b'{"type": "ping"}\n' + b" " * 99_000):
            assert b"did not come" in await last_words(live.addresses["wyoming"], opening)
        assert (live.service.streams, live.service.budget.held) == (set(), 0)


@pytest.mark.parametrize(
    ("port", "head", "refusal"),
    [
        ("http", SPEECH_HEAD % MESSAGE_BYTES, b" 429 "),
        ("wyoming", b"", b"RESOURCE_EXHAUSTED"),
        ("wyoming", b'{"type": "synthesize", "data_length": 4000000}\n', b"RESOURCE_EXHAUSTED"),
    ],
)
async def test_unfinished_messages_count_in_the_budget(port, head, refusal):
    opening = head + b" " * 3_900_000
    async with running(**EVERY_PORT, request_memory_mb=16) as live:
        budget = live.service.budget
        async with contextlib.AsyncExitStack() as stack:
            for count in range(1, 5):
                await stack.enter_async_context(peer(live.addresses[port], opening))
                await eventually(lambda count=count: budget.held > count * 3_800_000)
            reader, _ = await stack.enter_async_context(peer(live.addresses[port], opening))
            await asyncio.wait_for(reader.readuntil(refusal), 20)
        await eventually(lambda: budget.held == 0)


async def test_health_calls_are_bounded_and_watching_still_works(monkeypatch):
    monkeypatch.setattr(limits, "HEALTH_WATCHES", 2)
    monkeypatch.setattr(limits, "HEALTH_REQUEST_SECONDS", 1.0)
    async with running(token=TOKEN) as live, grpc.aio.insecure_channel(live.address) as channel:
        stub, states = health_pb2_grpc.HealthStub(channel), health_pb2.HealthCheckResponse
        ours, unknown = (stub.Watch(health_pb2.HealthCheckRequest(service=s)) for s in ("", "x"))
        assert (await ours.read()).status == states.SERVING
        assert (await unknown.read()).status == states.SERVICE_UNKNOWN
        one_more = stub.Watch(health_pb2.HealthCheckRequest())
        assert await one_more.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        silent = channel.stream_unary("/grpc.health.v1.Health/Check")()
        assert await live.grpc_health()
        assert await silent.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        await live.server.transports["address"].set_serving(False)
        assert (await ours.read()).status == states.NOT_SERVING


async def test_strangers_cannot_use_up_a_real_servers_memory_files_or_log(server, monkeypatch):
    caps = ["prlimit", "--data=1200000000", "--nofile=256"]
    monkeypatch.setattr("tests.servers.FIRSTWORD", [*caps, *FIRSTWORD])
    flags = [f"--{port}={address}" for port, address in EVERY_PORT.items()]
    with Server(*flags, env={"FIRSTWORD_TOKEN": TOKEN}) as capped, contextlib.ExitStack() as stack:
        process, peak = psutil.Process(capped.process.pid), 0
        at_rest = process.memory_info().rss
        async with grpc.aio.insecure_channel(capped.address) as channel:
            huge = health_pb2.HealthCheckRequest(service="x" * (MESSAGE_BYTES - 16))
            calls = [health_pb2_grpc.HealthStub(channel).Watch(huge) for _ in range(90)]
            codes = asyncio.gather(*(call.code() for call in calls))
            while not codes.done():
                peak = max(peak, process.memory_info().rss)
                await asyncio.wait([codes], timeout=0.01)
        assert grpc.StatusCode.INVALID_ARGUMENT in codes.result()
        assert peak - at_rest < 200e6

        for port in ("http", "wyoming"):
            for _ in range(130):
                stack.enter_context(connect(capped.serving[port]))
        for _ in range(40):
            await last_words(capped.serving["metrics"], b"GET / HTTP/1.1\r\nno colon\r\n\r\n")
        url, headers = f"http://{capped.serving['http']}", {"Authorization": f"Bearer {TOKEN}"}
        async with aiohttp.ClientSession(url, headers=headers) as session:
            assert (await session.post("/v1/audio/speech", json={"input": "Hello."})).ok
        assert process.num_fds() < 150
    assert len(capped.lines) < 3 * logs.REPEATS


def test_failed_handshakes_are_not_logged(server, pki):  # noqa: F811
    flags = ["--tls-cert", pki.files["tls_cert"], "--tls-key", pki.files["tls_key"]]
    with Server(*flags, "--http", ANY_PORT) as secure:
        for port in ("address", "http"):
            with connect(secure.serving[port]) as stranger, contextlib.suppress(ConnectionError):
                stranger.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
                stranger.recv(100)
    assert {json.loads(line)["level"] for line in secure.lines} == {"info"}


def test_a_repeated_warning_is_left_out_and_counted(monkeypatch):
    def record(level=logging.WARNING, line=1):
        return logging.LogRecord("firstword", level, "module.py", line, "again", (), None)

    limit = logs.RepeatLimit()
    assert sum(limit.filter(record()) for _ in range(100)) == logs.REPEATS
    assert limit.filter(record(line=2))
    assert limit.filter(record(logging.INFO))
    monkeypatch.setattr(logs, "REPEAT_SECONDS", 0)
    assert limit.filter(later := record())
    assert json.loads(logs.JsonFormatter().format(later))["repeats_left_out"] == 100 - logs.REPEATS
