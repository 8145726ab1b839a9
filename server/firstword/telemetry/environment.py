"""What the standard `OTEL_*` variables ask for.

As the specification requires, a value that cannot be used is a warning, and counts as unset.
"""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Collection
from importlib.metadata import entry_points, version
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from opentelemetry.propagators.composite import CompositePropagator
from opentelemetry.propagators.textmap import TextMapPropagator
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

if TYPE_CHECKING:
    from opentelemetry.sdk.resources import Resource

log = logging.getLogger(__name__)

PROTOCOLS = {"grpc": "otlp_proto_grpc", "http/protobuf": "otlp_proto_http"}
NUMBER_VARIABLE = re.compile(r"OTEL_\w+_(TIMEOUT|INTERVAL|DELAY|SIZE|LIMIT)")
MAY_BE_ZERO = ("TIMEOUT", "LIMIT")


def disabled() -> bool:
    return os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true"


def ignore(variable: str, why: str) -> None:
    """It is unset, since the SDK would read it for itself and fail."""
    log.warning("%s is ignored: %s", variable, why)
    os.environ.pop(variable, None)


def propagator() -> TextMapPropagator:
    if os.environ.get("OTEL_PROPAGATORS"):
        known = entry_points(group="opentelemetry_propagator")
        remedy = "or install the propagator's package"
        if names := _choices("OTEL_PROPAGATORS", [*sorted(known.names), "none"], remedy):
            return CompositePropagator([known[name].load()() for name in names if name != "none"])
    return TraceContextTextMapPropagator()


def exporters(signal: str) -> list[Any]:
    """For "traces" or "metrics". With no variable set, there are none."""
    if disabled():
        return []
    variable, remedy = f"OTEL_{signal.upper()}_EXPORTER", "and for Prometheus give --metrics"
    names = _choices(variable, ("otlp", "console", "none"), remedy)
    protocol = _protocol(signal)
    if _has_endpoint(signal, protocol) and not names:
        names = ["otlp"]
    if not (names := [PROTOCOLS[protocol] if n == "otlp" else n for n in names if n != "none"]):
        return []
    _check_numbers()
    known = entry_points(group=f"opentelemetry_{signal}_exporter")
    return [known[name].load()() for name in names]


def resource() -> Resource:
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource

    defaults = Resource({"service.name": "firstword", "service.version": version("firstword")})
    return Resource.create().merge(defaults).merge(OTELResourceDetector().detect())


def _choices(variable: str, known: Collection[str], remedy: str) -> list[str]:
    """Those of a list of names that are known. The variable is left with only these."""
    asked = dict.fromkeys(os.environ.get(variable, "").lower().replace(",", " ").split())
    names = [name for name in asked if name in known]
    if unknown := [name for name in asked if name not in known]:
        log.warning(
            "%s has %r, which is ignored: use %s, %s",
            *(variable, ",".join(unknown), ", ".join(known), remedy),
        )
    if asked:
        os.environ[variable] = ",".join(names)
    return names


def _otlp(signal: str, setting: str) -> list[tuple[str, str]]:
    """The variables that are set and their values, with the one that prevails first."""
    variables = f"OTEL_EXPORTER_OTLP_{signal.upper()}_{setting}", f"OTEL_EXPORTER_OTLP_{setting}"
    return [(name, value) for name in variables if (value := os.environ.get(name, "").strip())]


def _protocol(signal: str) -> str:
    for variable, protocol in _otlp(signal, "PROTOCOL"):
        if protocol.lower() in PROTOCOLS:
            return protocol.lower()
        ignore(variable, f"it is {protocol!r}, and not {' or '.join(PROTOCOLS)}")
    return "grpc"


def _has_endpoint(signal: str, protocol: str) -> bool:
    for variable, endpoint in _otlp(signal, "ENDPOINT"):
        bare = protocol == "grpc" and "://" not in endpoint
        if endpoint.startswith("unix:") or _is_url("http://" * bare + endpoint):
            return True
        ignore(variable, "it is not a URL like http://collector:4317")  # It may hold a password.
    return False


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        host_is_sound = bool(parts.hostname) and " " not in parts.netloc and parts.port != 0
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and host_is_sound


def _check_numbers() -> None:
    for name, value in list(os.environ.items()):
        if NUMBER_VARIABLE.fullmatch(name) and value.strip():
            is_number = re.fullmatch(r"\d+(\.\d+)?", value.strip())
            if not (is_number and (float(value) or name.endswith(MAY_BE_ZERO))):
                ignore(name, f"it is {value!r}, and not a positive number with no unit")
