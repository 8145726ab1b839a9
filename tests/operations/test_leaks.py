"""However a call ends, on any transport, it leaves no task, thread, slot or buffer behind."""

import asyncio
import threading
import time

import psutil
import pytest

from firstword.core.events import EndReason
from firstword.core.segment_job import SegmentJob
from firstword.core.stream import Stream
from firstword.core.utterance import Utterance
from firstword.errors import Status
from firstword.transports.grpc import server as grpc_server
from tests.fakes import RATE
from tests.operations.clients import CLIENTS, Grpc, WebSocket
from tests.operations.support import EVERY_PORT, alive, eventually, running

ENDLESS_WORDS = 36_000
ENDLESS = "It is so to me. " * (ENDLESS_WORDS // 5)  # Three hours of audio.
SHORT = "One two three. Four five six."


@pytest.fixture
async def live(request, caplog):
    tasks_before, others = asyncio.all_tasks(), alive(Stream, Utterance, SegmentJob)
    async with running(**EVERY_PORT, drain_seconds=getattr(request, "param", 60)) as live:
        idle_tasks = len(asyncio.all_tasks())
        yield live
        service = live.service
        await eventually(lambda: not service.streams and len(asyncio.all_tasks()) <= idle_tasks + 2)
        for workers in service.workers.values():
            await eventually(lambda workers=workers: not workers.longest_running)
            assert workers.scheduler.queue_depth == 0
            assert workers.admission.load(time.monotonic()) == 0
        assert len(live.reports) == 1
        live.reports.clear()  # An error in it holds the frames that raised it.
        await eventually(lambda: len(alive(Stream, Utterance, SegmentJob)) <= len(others))
        await eventually(lambda: not _connections(live))
    await eventually(lambda: asyncio.all_tasks() - tasks_before <= {asyncio.current_task()})
    assert not [each for each in threading.enumerate() if each.name.startswith("firstword-fake")]
    unexpected = [r for r in caplog.get_records("call") if r.levelname != "INFO"]
    assert [r for r in unexpected if "Synthesis failed" not in r.getMessage()] == []


@pytest.fixture(params=CLIENTS)
async def client(request, live):
    client = request.param()
    yield client
    await client.disconnect()


def _connections(live):
    ports = {int(address.rpartition(":")[2]) for address in live.addresses.values()}
    ours = psutil.Process().net_connections("tcp")
    return [each for each in ours if each.laddr.port in ports and each.status != "LISTEN"]


async def ended(live):
    return (await eventually(lambda: live.reports))[0]


async def until_work_stops(live):
    """Returns the seconds of audio made by then."""
    before = -1
    while before != live.engine.samples_made:
        before = live.engine.samples_made
        await asyncio.sleep(0.2)
    return before / RATE


async def test_completion(live, client):
    await client.speak(live, SHORT)
    assert await client.outcome() == "completed"


async def test_a_cancel(live, client):
    await client.speak(live, ENDLESS)
    await client.until_audio()
    await client.cancel()
    if isinstance(client, Grpc | WebSocket):
        assert await client.outcome() == "cancelled"
    assert (await ended(live)).reason is EndReason.CANCELLED


async def test_a_disconnect_in_the_middle_of_a_step(live, client):
    live.engine.entered.clear()
    live.engine.gate.clear()
    await client.speak(live, SHORT)
    await eventually(live.engine.entered.is_set)
    await client.disconnect()
    assert (await ended(live)).reason is EndReason.CANCELLED


async def test_a_deadline(live, client):
    """Only gRPC tells the server of one. Other clients just hang up when it passes."""
    live.engine.gate.clear()
    if isinstance(client, Grpc):
        await client.speak(live, SHORT, timeout=2)
        assert await client.outcome() == "closed"
    else:
        await client.speak(live, SHORT)
        await eventually(lambda: any(w.longest_running for w in live.service.workers.values()))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.outcome(), 0.05)
        await client.disconnect()
    assert (await ended(live)).reason is EndReason.CANCELLED


async def test_a_reader_that_stops_costs_a_bounded_amount(live, client):
    await client.speak(live, ENDLESS)
    await client.until_audio()
    assert await until_work_stops(live) < ENDLESS_WORDS * 0.3 / 10
    await client.disconnect()
    assert (await ended(live)).reason is EndReason.CANCELLED


async def test_an_engine_error(live, client):
    await client.speak(live, "This is fine. But this will explode.")
    assert await client.outcome() == "failed"
    assert (await ended(live)).error.status is Status.INTERNAL


async def test_a_shutdown_lets_speech_finish(live, client):
    live.engine.entered.clear()
    live.engine.gate.clear()
    await client.speak(live, SHORT)
    await eventually(live.engine.entered.is_set)
    live.server.stop.set()
    await eventually(lambda: live.service.draining)
    live.engine.gate.set()
    assert await client.outcome() == "completed"
    await client.disconnect()
    await live.task


@pytest.mark.parametrize("live", [0.1], indirect=True)
async def test_a_shutdown_does_not_wait_for_a_reader_that_has_stopped(live, client):
    await client.speak(live, ENDLESS)
    await client.until_audio()
    live.server.stop.set()
    await live.task
    assert (await ended(live)).error.status is Status.UNAVAILABLE
    assert await client.outcome() != "completed"


@pytest.fixture
def impatient_pings(monkeypatch):
    for name in ("keepalive_time_ms", "keepalive_timeout_ms", "http2.ping_timeout_ms"):
        monkeypatch.setitem(grpc_server.OPTIONS, f"grpc.{name}", 1000)


async def test_a_grpc_peer_that_vanishes_is_noticed(impatient_pings, live):
    """A relay stops passing anything on, but closes nothing."""
    host, _, port = live.address.partition(":")
    vanished, writers = asyncio.Event(), []

    async def pump(reader, writer):
        writers.append(writer)
        while (data := await reader.read(1 << 16)) and not vanished.is_set():
            writer.write(data)

    async def relay(reader, writer):
        their_reader, their_writer = await asyncio.open_connection(host, port)
        await asyncio.gather(pump(reader, their_writer), pump(their_reader, writer))

    async with await asyncio.start_server(relay, host, 0) as front:
        live.address = f"{host}:{front.sockets[0].getsockname()[1]}"
        client = Grpc()
        await client.speak(live, ENDLESS)
        await client.until_audio()
        vanished.set()
        assert (await ended(live)).reason is EndReason.CANCELLED
        await client.disconnect()
        for writer in writers:
            writer.transport.abort()
