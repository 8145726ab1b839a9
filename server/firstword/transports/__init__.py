"""Ways in. Each is a thin layer over `firstword.core.stream.Stream`."""

from typing import Protocol

# What the propagators that OTEL_PROPAGATORS can name read: W3C, B3, Jaeger, X-Ray and OpenTracing.
TRACE_HEADERS = {"traceparent", "tracestate", "uber-trace-id", "x-amzn-trace-id", "b3"}
TRACE_HEADERS |= {f"x-b3-{name}" for name in ("traceid", "spanid", "sampled", "flags")}
TRACE_HEADERS |= {f"ot-tracer-{name}" for name in ("traceid", "spanid", "sampled")}


class Transport(Protocol):
    """It binds when it is made, so that an address in use is an error before any voice loads."""

    address: str  # As bound: for port 0 it has the port that the system chose.

    async def start(self) -> None:
        """Accepts connections, and reports itself as not serving."""

    async def set_serving(self, serving: bool) -> None: ...

    async def stop(self) -> None:
        """Drops whatever connections are left."""
