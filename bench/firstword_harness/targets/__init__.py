"""What the harness needs of a speech server, and a module for each protocol that provides it."""

import enum
import importlib
import os
import random
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import urlsplit

import numpy as np

from firstword.audio import Floats
from firstword.errors import FirstwordError

MODULES = {
    "grpc": "grpc",
    "unix": "grpc",
    "wyoming": "wyoming",
    "http": "http",
    "https": "http",
    "ws": "websocket",
    "wss": "websocket",
}


@dataclass(frozen=True, slots=True)
class Audio:
    data: bytes
    rate: int
    width: int = 2  # Bytes in a sample: PCM16, or 4 for float.

    @property
    def seconds(self) -> float:
        return len(self.data) / self.width / self.rate

    def samples(self) -> Floats:
        if self.width == 4:
            return np.frombuffer(self.data, "<f4")
        return np.asarray(np.frombuffer(self.data, "<i2") / 32768, np.float32)


@dataclass(frozen=True, slots=True)
class Segment:
    text_end: int
    spoken_form: str


class Outcome(enum.StrEnum):
    COMPLETED = "completed"
    CANCELLED = "cancelled"  # And the server said so.
    DROPPED = "dropped"  # Cancelled by hanging up, which has no answer to time.
    REFUSED = "refused"
    FAILED = "failed"


Event = Audio | Segment | Outcome


class Target(Protocol):
    """One listener's connection, for one reply after another. A fault is a FirstwordError."""

    async def begin(self) -> None:
        """Whatever a client can do before the LLM's first token. It is not timed."""

    async def send(self, delta: str, *, last: bool) -> None: ...

    async def cancel(self) -> None: ...

    def events(self) -> AsyncIterator[Event]:
        """The current reply's, ending with its outcome."""


class NamedTarget(Target, Protocol):
    @property
    def name(self) -> str:
        """The server and the voice, as far as the protocol tells, once a reply has been spoken."""


@dataclass(frozen=True)
class Endpoint:
    address: str
    voice: str = ""  # Empty: the server's own default.
    options: Mapping[str, Any] = field(default_factory=dict)  # For the protocol's request.
    vary_speed: bool = False  # Too little to hear, but enough to miss a cache.

    def fields(self) -> dict[str, Any]:
        """The options for one request."""
        speed = {"speed": random.uniform(0.99, 1.01)} if self.vary_speed else {}
        return {**speed, **self.options}

    @property
    def url(self) -> str:
        """A bare HOST:PORT is gRPC, as in the other commands."""
        bare = "://" not in self.address and not self.address.startswith("unix:")
        return f"grpc://{self.address}" if bare else self.address

    @property
    def protocol(self) -> str:
        try:
            parts = urlsplit(self.url)
            needs_port = parts.scheme in ("grpc", "wyoming")
            place = parts.path if parts.scheme == "unix" else parts.hostname
            if parts.scheme in MODULES and place and (parts.port or not needs_port):
                return MODULES[parts.scheme]
        except ValueError:
            pass
        raise FirstwordError(
            f"{self.address!r} is not an address: use grpc://HOST:PORT, unix:PATH, "
            "wyoming://HOST:PORT, ws://HOST:PORT or http://HOST:PORT"
        )

    def connect(self) -> AbstractAsyncContextManager[NamedTarget]:
        module = importlib.import_module(f"{__name__}.{self.protocol}")
        connection: AbstractAsyncContextManager[NamedTarget] = module.connect(self)
        return connection


def authorisation() -> dict[str, str]:
    token = os.environ.get("FIRSTWORD_TOKEN")
    return {"authorization": f"Bearer {token}"} if token else {}
