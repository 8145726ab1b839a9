"""One span for each utterance."""

import time
from collections.abc import Iterable

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter

from firstword.core.events import Report
from firstword.errors import Status
from firstword.telemetry.environment import resource
from firstword.telemetry.figures import Figures

SERVER_FAULTS = (Status.INTERNAL, Status.UNAVAILABLE)  # As in the conventions for gRPC servers.


class Spans:
    def __init__(self, exporters: Iterable[SpanExporter]) -> None:
        self.provider = TracerProvider(resource=resource(), shutdown_on_exit=False)
        for exporter in exporters:
            self.provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = self.provider.get_tracer("firstword")

    def record(self, report: Report, figures: Figures, caller: Context) -> trace.Span:
        """The span is made afterwards, with its true times, so as to cost first audio nothing."""
        epoch = time.time() - time.monotonic()
        span = self._tracer.start_span(
            "firstword.utterance",
            caller,
            trace.SpanKind.SERVER,
            {f"firstword.{name}": value for name, value in figures.items()},
            start_time=int((epoch + report.opened_at) * 1e9),
        )
        if report.error and report.error.status in SERVER_FAULTS:
            span.set_status(trace.StatusCode.ERROR, str(report.error))
        span.end(int((epoch + report.ended_at) * 1e9))
        return span
