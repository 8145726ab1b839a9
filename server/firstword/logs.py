"""The log: one JSON object a line for a program, and plain lines for a person at a terminal."""

import json
import logging
import time
import traceback
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

REPEATS, REPEAT_SECONDS = 20, 60.0
ADDRESS_LABELS = {
    "address": "gRPC",
    "wyoming": "Wyoming",
    "http": "HTTP",
    "playground": "Playground",
    "metrics": "Metrics",
    "health_file": "Health file",
}


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # Another formatter's, with the exception's message.
        return self._line(record, super().format(record), getattr(record, "fields", {}))

    def _line(self, record: logging.LogRecord, message: str, fields: dict[str, Any]) -> str:
        raise NotImplementedError

    def formatException(self, ei: Any) -> str:
        """The place and the type, but not the message, which may quote users' text."""
        kind, _, frames = ei
        return "".join(traceback.format_tb(frames)) + getattr(kind, "__name__", "")


class JsonFormatter(_Formatter):
    def _line(self, record: logging.LogRecord, message: str, fields: dict[str, Any]) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": message,
        }
        return json.dumps(line | fields, ensure_ascii=False)


class TextFormatter(_Formatter):
    def _line(self, record: logging.LogRecord, message: str, fields: dict[str, Any]) -> str:
        if message == "serving":
            rows = (f"  {ADDRESS_LABELS[n]:<12}{fields[n]}" for n in ADDRESS_LABELS if n in fields)
            message = "\n".join([f"Serving {', '.join(fields['voices'])}. Ctrl-C stops.", *rows])
        elif message == "utterance":
            message = _summary(fields)
        elif fields:
            message += ": " + ", ".join(f"{name} {value}" for name, value in fields.items())
        level = f"{record.levelname.capitalize()}: " if record.levelno > logging.INFO else ""
        return f"{self.formatTime(record, '%H:%M:%S')} {level}{message}"


def _summary(figures: dict[str, Any]) -> str:
    parts = [f"{figures['text_length']:,} characters"]
    if "time_to_first_audio_ms" in figures:
        parts.append(f"{figures['audio_ms'] / 1000:.1f} s of {figures['voice']}")
        parts.append(f"first audio in {figures['time_to_first_audio_ms']:.0f} ms")
    if stall := round(figures["stall_ms"] + figures["text_stall_ms"]):
        parts.append(f"stalled for {stall} ms")
    if figures["skipped"]:
        parts.append(f"{figures['skipped']} skipped")
    if "error_code" in figures:
        parts.append(figures["error_code"])
    return f"Utterance {figures['outcome']}: {', '.join(parts)}"


@dataclass
class _Repeats:
    since: float
    count: int = 0


class RepeatLimit(logging.Filter):
    """Peers can cause a warning or an error at will, so each line of code gets a few a minute."""

    def __init__(self) -> None:
        super().__init__()
        self._repeats: dict[tuple[str, int], _Repeats] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        now = time.monotonic()
        repeats = self._repeats.setdefault((record.pathname, record.lineno), _Repeats(now))
        if now - repeats.since > REPEAT_SECONDS:
            if repeats.count > REPEATS:
                left_out = {"repeats_left_out": repeats.count - REPEATS}
                record.fields = getattr(record, "fields", {}) | left_out
            repeats.since, repeats.count = now, 0
        repeats.count += 1
        return repeats.count <= REPEATS


def log_loop_error(_loop: object, context: dict[str, Any]) -> None:
    """asyncio's own handler prints the arguments of a callback and the result of a task."""
    message = context["message"].partition("(")[0]
    logging.getLogger("asyncio").error("%s", message, exc_info=context.get("exception"))


def start_logging(*, server_format: str | None = None) -> None:
    """A server's is "json" or "text". Other commands print bare messages."""
    handler = logging.StreamHandler()
    if server_format:
        handler.setFormatter(JsonFormatter() if server_format == "json" else TextFormatter())
        handler.addFilter(RepeatLimit())
        logging.captureWarnings(True)
    logging.basicConfig(handlers=[handler], format="%(message)s")
    logging.getLogger("firstword").setLevel(logging.INFO)
