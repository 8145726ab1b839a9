import asyncio
import json
import subprocess
from unittest import mock

import aiohttp
import pytest
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe
from wyoming.tts import SynthesizeChunk, SynthesizeStart, SynthesizeStop

from firstword.core.service import Service
from firstword.transports.http.server import HttpTransport
from firstword.transports.wyoming.server import WyomingTransport
from tests.servers import FIRSTWORD, Server, clean_environment
from tests.transports.support import EVERY_PORT, host_and_port


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--http {http}", "in use"),
        ("--wyoming 10200", "HOST:PORT"),
        ("--zeroconf", "--wyoming as well"),
        ("--fetch-voices 2", "--wyoming as well"),
        ("--http 127.0.0.1:0 --allow-origin example.com", "not an origin"),
    ],
)
def test_bad_flags_are_refused(every_transport, flags, cause):
    flags = flags.format(**every_transport.serving).split()
    command = [*FIRSTWORD, "serve", "--listen", "127.0.0.1:0", *flags]
    run = subprocess.run(command, capture_output=True, text=True, env=clean_environment())
    assert run.returncode == 1
    assert cause in run.stderr
    assert "Traceback" not in run.stderr


async def test_while_voices_load_clients_are_told_to_retry():
    service = Service()
    http, wyoming = HttpTransport(service, "127.0.0.1:0"), WyomingTransport(service, "127.0.0.1:0")
    await asyncio.gather(http.start(), wyoming.start())
    async with aiohttp.ClientSession(f"http://{http.address}") as session:
        assert (await session.get("/health")).status == 503
        response = await session.post("/v1/audio/speech", json={"input": "Hi."})
        assert (response.status, response.headers["Retry-After"]) == (503, "1")
    async with AsyncTcpClient(*host_and_port(wyoming.address)) as client:
        await client.write_event(Describe().event())
        assert (await client.read_event()).data["code"] == "UNAVAILABLE"
    await asyncio.gather(http.stop(), wyoming.stop())
    assert not service.streams


async def test_a_shutdown_finishes_speech_and_closes_idle_connections():
    with Server(*EVERY_PORT) as server:
        address = host_and_port(server.serving["wyoming"])
        async with (
            AsyncTcpClient(*address) as idle,
            AsyncTcpClient(*address) as busy,
            aiohttp.ClientSession() as session,
            session.ws_connect(f"http://{server.serving['http']}/v1/synthesize") as socket,
        ):
            await busy.write_event(SynthesizeStart().event())
            await busy.write_event(SynthesizeChunk("This has begun. And").event())
            assert (await busy.read_event()).type == "audio-start"
            server.process.terminate()
            assert await idle.read_event() is None
            assert (await socket.receive()).data == aiohttp.WSCloseCode.GOING_AWAY
            await busy.write_event(SynthesizeStop().event())
            while event := await busy.read_event():
                last = event.type
        assert last == "synthesize-stopped"
        assert server.process.wait(15) == 0
    assert {json.loads(line)["level"] for line in server.lines} == {"info"}


async def test_a_disconnect_frees_an_http_stream_that_has_written_nothing():
    opened, closed = asyncio.Event(), asyncio.Event()
    stream = mock.MagicMock(send=mock.AsyncMock())
    stream.__enter__.side_effect = lambda: opened.set() or stream
    stream.__exit__.side_effect = lambda *_: closed.set()

    async def never(_):
        yield await asyncio.Future()

    stream.__aiter__ = never
    http = HttpTransport(mock.MagicMock(open_stream=lambda *_, **__: stream), "127.0.0.1:0")
    await http.start()
    async with asyncio.timeout(10), aiohttp.ClientSession(f"http://{http.address}") as session:
        request = asyncio.ensure_future(session.post("/v1/audio/speech", json={"input": "Hi."}))
        await opened.wait()
        assert not closed.is_set()
        request.cancel()
        await closed.wait()
    await http.stop()
