"""Spans and metrics as a real OTLP receiver and a Prometheus scraper get them, and the log."""

import asyncio
import json
import re
from pathlib import Path

import aiohttp
import pytest

from firstword.logs import JsonFormatter, log_loop_error
from firstword.telemetry import Telemetry
from firstword_client import AsyncClient
from tests.fakes import FakeEngine
from tests.operations.clients import Grpc
from tests.operations.otlp import receiver
from tests.operations.support import ANY_PORT, eventually, logged, running

SECRET = "Rumpelstiltskin"
TEXT = f"{SECRET} is my name."
CALLER, OTHER_CALLER, PARENT = "a1" * 16, "b2" * 16, "c3" * 8
DOCS = Path(__file__).parents[2] / "docs/running/telemetry.md"


def traceparent(trace_id):
    return {"traceparent": f"00-{trace_id}-{PARENT}-01"}


def attributes(item):
    return {each.key: each.value.ListFields()[0][1] for each in item.attributes}


def log_lines(caplog):
    return [JsonFormatter().format(record) for record in caplog.records]


async def converse(live):
    """Four utterances: spoken, spoken from the cache, failed and cancelled."""
    metadata = tuple(traceparent(CALLER).items())
    await live.say(TEXT, metadata)
    await live.say(TEXT, metadata, trace_context=traceparent(OTHER_CALLER))
    await live.say(f"{SECRET} will explode.", trace_context={"traceparent": SECRET})
    live.engine.gate.clear()
    client = Grpc()
    await client.speak(live, f"{SECRET} is not heard.")
    await client.cancel()
    await client.outcome()
    await client.disconnect()
    await eventually(lambda: len(live.reports) == 4)
    live.engine.gate.set()


@pytest.mark.parametrize("protocol", ["grpc", "http/protobuf"])
async def test_otlp_export(protocol, monkeypatch, caplog):
    with receiver(protocol) as received:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", received.endpoint)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
        monkeypatch.setenv("OTEL_SERVICE_NAME", "kitchen")
        monkeypatch.setattr(Telemetry.close, "__defaults__", (60,))  # For a busy machine.
        async with running(cache_mb=1, share_cache=True) as live:
            await converse(live)

    spoken, cached, failed, cancelled = received.spans
    assert attributes(received.traces[0].resource_spans[0].resource)["service.name"] == "kitchen"
    assert {span.name for span in received.spans} == {"firstword.utterance"}
    assert (spoken.trace_id.hex(), spoken.parent_span_id.hex()) == (CALLER, PARENT)
    assert (cached.trace_id.hex(), failed.parent_span_id) == (OTHER_CALLER, b"")
    figures = {name.removeprefix("firstword."): v for name, v in attributes(spoken).items()}
    expected = {"voice": "fake", "model_version": "1", "text_length": len(TEXT), "cache_hits": 0}
    assert figures.items() >= (expected | {"outcome": "completed"}).items()
    parts = [
        figures[f"{part}_ms"] for part in ("text_wait", "queue", "text_processing", "synthesis")
    ]
    assert sum(parts) == pytest.approx(figures["time_to_first_audio_ms"], abs=0.01)
    assert 0 < sum(parts) <= (spoken.end_time_unix_nano - spoken.start_time_unix_nano) / 1e6
    assert attributes(cached)["firstword.cache_hits"] == 1
    assert failed.status.code == failed.status.STATUS_CODE_ERROR
    assert attributes(cancelled)["firstword.outcome"] == "cancelled"

    for name, count in (("time_to_first_audio", 2), ("real_time_factor", 2), ("cancel_latency", 1)):
        assert received.metrics[f"firstword.{name}"].histogram.data_points[0].count == count
    first_audio = received.metrics["firstword.time_to_first_audio"]
    assert first_audio.unit == "s"
    assert received.metrics["firstword.cache_hits"].sum.data_points[0].as_int == 1

    lines = logged(caplog, "utterance")
    assert [line["trace_id"] for line in lines] == [span.trace_id.hex() for span in received.spans]
    assert SECRET not in str([received.traces, received.metrics, log_lines(caplog)])
    assert not {f"`{name}`" for line in lines for name in line} - set(
        re.findall(r"`\w+`", DOCS.read_text("utf-8"))
    )


async def test_prometheus_gets_every_documented_metric():
    async with running(cache_mb=1, share_cache=True, metrics=ANY_PORT) as live:
        await converse(live)
        await eventually(lambda: not live.service.streams)
        figures = await live.scrape()
    exported = {re.sub(r"(_bucket|_count|_sum)?( .*)?$", "", name) for name in figures}
    documented = set(re.findall(r"`(firstword_\w+)`", DOCS.read_text("utf-8")))
    assert exported - {"target_info"} == documented
    expected = {
        "utterances_total completed": 2,
        "utterances_total cancelled": 1,
        "errors_total INTERNAL": 1,
        "time_to_first_audio_seconds_count fake": 2,
        "cache_hits_total": 1,
        "segments_total": 2,
        "stalls_total": 0,
        "queue_depth fake": 0,
        "streams": 0,
        "serving": 1,
    }
    assert {name: figures[f"firstword_{name}"] for name in expected} == expected
    assert figures["firstword_memory_bytes"] > figures["firstword_cache_size_bytes"] > 0


async def test_backlog_load_and_refusals_show_in_the_metrics():
    async with running(metrics=ANY_PORT) as live:
        live.engine.gate.clear()
        clients = [Grpc() for _ in range(3)]
        for client in clients:
            await client.speak(live, TEXT)
        [workers] = live.service.workers.values()
        await eventually(lambda: workers.scheduler.queue_depth)
        live.service.voices.default.costs.load = lambda _: 1.0  # Each now takes a whole worker.
        assert "at capacity" in (await live.say(TEXT))[0].error_message
        figures = await live.scrape()
        for client in clients:
            await client.disconnect()
    assert (figures["firstword_queue_depth fake"], figures["firstword_streams"]) == (1, 3)
    assert figures["firstword_load fake"] > 1
    assert figures["firstword_refusals_total capacity"] == 1


async def test_with_no_exporter_the_log_still_has_the_callers_trace(caplog):
    async with running() as live:
        await converse(live)
    traces = [line["trace_id"] for line in logged(caplog, "utterance")]
    assert traces[:2] == [CALLER, OTHER_CALLER]
    assert len(set(traces)) == 4


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OTEL_TRACES_EXPORTER", "jaeger"),
        ("OTEL_METRICS_EXPORTER", "prometheus"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "ftp://127.0.0.1"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:port"),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "5s"),
        ("OTEL_METRIC_EXPORT_INTERVAL", "nan"),
        ("OTEL_METRIC_EXPORT_INTERVAL", "0"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "0"),
        ("OTEL_SDK_DISABLED", "true"),
        ("OTEL_PROPAGATORS", "unheard-of"),
    ],
)
async def test_a_bad_variable_is_a_warning_and_the_rest_still_works(
    name, value, monkeypatch, caplog
):
    with receiver("grpc") as received:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", received.endpoint)
        monkeypatch.setenv(name, value)
        monkeypatch.setattr(Telemetry.close, "__defaults__", (60,))
        async with running(metrics=ANY_PORT) as live:
            await live.say(TEXT)
            assert (await live.scrape())["firstword_serving"] == 1
    [warning] = [record.getMessage() for record in caplog.records if record.levelname != "INFO"]
    assert name in warning
    assert len(received.spans) == (name not in ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_SDK_DISABLED"))


async def test_settings_that_the_sdk_refuses_do_not_stop_the_server(monkeypatch, caplog):
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "console")
    monkeypatch.setenv("OTEL_BSP_MAX_QUEUE_SIZE", "1")  # It is smaller than a batch.
    async with running() as live:
        assert (await live.say(TEXT))[1]
    assert "no traces are exported" in caplog.text


@pytest.mark.parametrize(
    ("propagators", "expected"),
    [("", [CALLER]), ("b3", [OTHER_CALLER]), ("B3multi, unheard-of", [OTHER_CALLER]), ("none", [])],
)
async def test_the_propagators_that_are_asked_for_are_used(
    propagators, expected, monkeypatch, caplog
):
    monkeypatch.setenv("OTEL_PROPAGATORS", propagators)
    headers = traceparent(CALLER) | {"x-b3-traceid": OTHER_CALLER, "x-b3-spanid": PARENT}
    async with running(http=ANY_PORT) as live:
        await live.say(TEXT, tuple(headers.items()))
        url = live.url("http", "/v1/audio/speech")
        async with aiohttp.request("POST", url, json={"input": TEXT}, headers=headers) as response:
            await response.read()
    traces = [line["trace_id"] for line in logged(caplog, "utterance")]
    assert [trace for trace in traces if trace in (CALLER, OTHER_CALLER)] == expected * 2


async def test_a_clients_mistake_is_no_error_of_the_server(monkeypatch):
    with receiver("grpc") as received:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", received.endpoint)
        monkeypatch.setattr(Telemetry.close, "__defaults__", (60,))
        async with running() as live:
            await live.say(TEXT, voice="nobody")
    [span] = received.spans
    assert span.status.code == span.status.STATUS_CODE_UNSET
    assert attributes(span)["firstword.error_code"] == "NOT_FOUND"


async def test_speech_counts_for_the_voice_that_spoke_it(caplog):
    def load(name, _):
        return FakeEngine(name, language=name)

    async with running(load, voices=("en", "ru"), metrics=ANY_PORT) as live:
        await live.say("Москва стоит на реке. Yes, 猫 is a cat.")
        await eventually(lambda: live.reports)
        figures = await live.scrape()
    assert figures["firstword_time_to_first_audio_seconds_count ru"] == 1
    for voice in ("en", "ru"):
        assert figures[f"firstword_voice_audio_seconds_total {voice}"] >= 1.2
        assert figures[f"firstword_real_time_factor_count {voice}"] == 1
    assert figures["firstword_skipped_total"] == 1
    [line] = logged(caplog, "utterance")
    assert (line["voice"], line["spoken_by"], line["skipped"]) == ("ru", "ru,en", 1)


async def test_time_that_a_listener_waits_for_text_is_reported(caplog):
    async def slow_llm():
        yield "Yes. The"
        await asyncio.sleep(1.2)
        yield " door is locked."

    async with running(metrics=ANY_PORT) as live, AsyncClient(live.address) as client:
        assert [audio async for audio in client.speak(slow_llm())]
        await eventually(lambda: live.reports)
        waited = (await live.scrape())["firstword_text_stall_seconds_total"]
    assert (
        0.3 < waited == pytest.approx(logged(caplog, "utterance")[0]["text_stall_ms"] / 1000, 0.01)
    )


async def test_an_unexpected_exception_is_logged_without_its_message(caplog):
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(log_loop_error)
    loop.call_soon(int, SECRET)
    await eventually(lambda: caplog.records)
    [line] = log_lines(caplog)
    assert json.loads(line)["level"] == "error"
    assert "ValueError" in line
    assert SECRET not in line
