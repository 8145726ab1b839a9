"""The metrics, defined once for OTLP and for Prometheus."""

import time
from collections.abc import Callable, Iterable, Mapping

import psutil
from opentelemetry.exporter.prometheus import PrometheusMetricReader
from opentelemetry.metrics import CallbackT, Counter, Histogram, Observation
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import MetricReader
from prometheus_client import CollectorRegistry

from firstword.core.events import EndReason, Report
from firstword.core.service import Service
from firstword.core.workers import Workers
from firstword.errors import Status
from firstword.telemetry import environment

LATENCY_BUCKETS = (0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 5, 10)
FACTOR_BUCKETS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 2, 5)


def _queue_depth(workers: Workers) -> float:
    return workers.scheduler.queue_depth


def _load(workers: Workers) -> float:
    return workers.admission.load(time.monotonic())


class Metrics:
    def __init__(
        self, service: Service, exporting: Iterable[MetricReader], *, prometheus: bool
    ) -> None:
        self.registry, readers = CollectorRegistry(), list(exporting)
        if prometheus:
            readers.append(PrometheusMetricReader(scope_info_enabled=False, registry=self.registry))
        self.provider = MeterProvider(readers, environment.resource(), shutdown_on_exit=False)
        self._meter = self.provider.get_meter("firstword")
        self._watch(service)

        self._first_audio = self._histogram(
            "time_to_first_audio", "s", "From the first delta to the first audio", LATENCY_BUCKETS
        )
        self._factor = self._histogram(
            "real_time_factor", "1", "Seconds of work for a second of audio", FACTOR_BUCKETS
        )
        self._cancel = self._histogram(
            "cancel_latency", "s", "From a cancel until its work has stopped", LATENCY_BUCKETS
        )
        outcomes = [{"outcome": reason.name.lower()} for reason in EndReason]
        codes = [{"code": status.name} for status in Status]
        self._utterances = self._counter("utterances", "", "Utterances that ended", outcomes)
        self._errors = self._counter("errors", "", "Utterances that failed", codes)
        self._stalls = self._counter("stalls", "", "Utterances whose listener ran dry")
        self._stalled = self._counter("stall", "s", "Time for which listeners were dry")
        self._audio = self._counter("audio", "s", "Audio sent")
        self._voice_audio = self._counter("voice_audio", "s", "Audio by the voice that spoke", ())
        self._text_stalled = self._counter("text_stall", "s", "Time that listeners waited for text")
        self._skipped = self._counter("skipped", "", "Ranges of words that were not spoken")
        self._tag_problems = self._counter("tag_problems", "", "Tags clamped or ignored")
        self._segments = self._counter("segments", "", "Segments spoken")
        self._cache_hits = self._counter("cache_hits", "", "Segments from the phrase cache")

    def record(self, report: Report) -> None:
        voice = {"voice": report.voice.name} if report.voice else {}
        if report.first_audio:
            self._first_audio.record(report.first_audio.total, voice)
        for each, (audio, compute) in report.work.items():
            self._voice_audio.add(audio, {"voice": each.name})
            if audio and report.reason is EndReason.COMPLETED:
                self._factor.record(compute / audio, {"voice": each.name})
        if report.cancel_seconds is not None:
            self._cancel.record(report.cancel_seconds, voice)
        self._utterances.add(1, {"outcome": report.reason.name.lower()})
        if report.error:
            self._errors.add(1, {"code": report.error.status.name})
        self._stalls.add(int(report.stall_seconds > 0))
        self._stalled.add(report.stall_seconds)
        self._text_stalled.add(report.text_stall_seconds)
        self._skipped.add(report.skipped)
        self._tag_problems.add(report.tag_problems)
        self._audio.add(report.audio_seconds)
        self._segments.add(report.segments)
        self._cache_hits.add(report.cache_hits)

    def _watch(self, service: Service) -> None:
        """These are read at each export, from the exporter's thread."""

        def plain(read: Callable[[], float]) -> CallbackT:
            return lambda _: [Observation(read())]

        def by_device(read: Callable[[Workers], float]) -> CallbackT:
            return lambda _: [
                Observation(read(workers), {"device": device.name})
                for device, workers in list(service.workers.items())
            ]

        process = psutil.Process()
        for name, unit, meaning, callback in (
            ("queue_depth", "", "Streams waiting for a worker", by_device(_queue_depth)),
            ("load", "", "Share of capacity in use", by_device(_load)),
            ("streams", "", "Open streams", plain(lambda: len(service.streams))),
            ("serving", "", "1 while health is SERVING", plain(lambda: int(service.serving))),
            ("cache_size", "By", "The phrase cache's size", plain(lambda: service.cache.size)),
            ("memory", "By", "Resident memory", plain(lambda: process.memory_info().rss)),
        ):
            self._meter.create_observable_gauge(f"firstword.{name}", [callback], unit, meaning)
        self._meter.create_observable_counter(
            "firstword.refusals",
            [lambda _: [Observation(n, {"reason": r.value}) for r, n in service.refusals.items()]],
            description="Requests turned away",
        )

    def _histogram(
        self, name: str, unit: str, meaning: str, buckets: tuple[float, ...]
    ) -> Histogram:
        return self._meter.create_histogram(
            f"firstword.{name}", unit, meaning, explicit_bucket_boundaries_advisory=buckets
        )

    def _counter(
        self, name: str, unit: str, meaning: str, series: Iterable[Mapping[str, str]] = ({},)
    ) -> Counter:
        """Each series starts at 0, or Prometheus would miss its first increase."""
        counter = self._meter.create_counter(f"firstword.{name}", unit, meaning)
        for labels in series:
            counter.add(0, labels)
        return counter
