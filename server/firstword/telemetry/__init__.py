"""A log line, a span and metrics for each utterance. None of them holds its text.

OpenTelemetry's SDK is imported only for a signal that has somewhere to go.
"""

from __future__ import annotations

import contextlib
import logging
import os
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from threading import Thread
from typing import TYPE_CHECKING, Any

from opentelemetry import trace
from opentelemetry.propagators.textmap import DefaultGetter

from firstword.core.events import Report
from firstword.core.service import Service
from firstword.telemetry import environment
from firstword.telemetry.figures import describe

if TYPE_CHECKING:
    from firstword.telemetry.metrics import Metrics
    from firstword.telemetry.spans import Spans

log = logging.getLogger(__name__)


class _AnyCase(DefaultGetter):
    """Headers reach us in lower case, and some propagators ask for them in another."""

    def get(self, carrier: Mapping[str, Any], key: str) -> list[str] | None:
        return super().get(carrier, key) or super().get(carrier, key.lower())


@contextlib.contextmanager
def _tolerated(signal: str) -> Iterator[None]:
    """Around the SDK's set-up, which reads many more variables than we check."""
    try:
        yield
    except Exception as error:  # Its errors share no base class.
        names = ", ".join(sorted(name for name in os.environ if name.startswith("OTEL_")))
        log.warning("no %s are exported (%s): check %s", signal, error, names)


class Telemetry:
    def __init__(self, service: Service, *, prometheus: bool = False) -> None:
        self._spans: Spans | None = None
        self.metrics: Metrics | None = None
        self._shutdowns: list[Callable[[], None]] = []
        self._propagator = environment.propagator()
        with _tolerated("traces"):
            if exporters := environment.exporters("traces"):
                from firstword.telemetry import spans

                self._spans = spans.Spans(exporters)
                self._shutdowns.append(self._spans.provider.shutdown)
        readers = []
        with _tolerated("metrics"):
            if exporters := environment.exporters("metrics"):
                from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

                readers = [PeriodicExportingMetricReader(each) for each in exporters]
        if prometheus and environment.disabled():
            environment.ignore("OTEL_SDK_DISABLED", "it would leave --metrics empty")
        if readers or prometheus:
            with _tolerated("metrics"):
                from firstword.telemetry import metrics

                self.metrics = metrics.Metrics(service, readers, prometheus=prometheus)
                self._shutdowns.append(self.metrics.provider.shutdown)
        service.observers.append(self._observe)

    def close(self, seconds: float = 2.0) -> None:
        """Sends what is pending, but does not wait long for a collector that is down."""
        closers = [Thread(target=shutdown, daemon=True) for shutdown in self._shutdowns]
        deadline = time.monotonic() + seconds
        for closer in closers:
            closer.start()
        for closer in closers:
            closer.join(max(0.0, deadline - time.monotonic()))

    def _observe(self, report: Report) -> None:
        if self.metrics:
            self.metrics.record(report)
        figures = describe(report)
        caller = self._propagator.extract(report.trace_context, getter=_AnyCase())
        if self._spans:
            span = self._spans.record(report, figures, caller)
        else:
            span = trace.get_current_span(caller)
        trace_id = span.get_span_context().trace_id or secrets.randbits(128)
        log.info("utterance", extra={"fields": figures | {"trace_id": f"{trace_id:032x}"}})
