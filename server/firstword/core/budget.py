"""One bound on the memory that clients can make the server hold."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from firstword.core.requests import Request, Start
from firstword.errors import FirstwordError, Status
from firstword.runtimes.cpus import available_cpus
from firstword.text.lexicon import Entry

BASE_BYTES, BYTES_PER_CORE = 256 << 20, 128 << 20  # More cores hold more listeners.
STREAM_SHARE = 0.25  # So that no one stream can have the others refused.
BACKGROUND_SHARE = 0.5  # Nor can work that waits its turn have listeners refused.

# Estimates, each rounded up from what was measured.
UTTERANCE_BYTES = 16_000
SPEAKING_BYTES = 800_000  # Unsent audio, and an engine's state.
CHARACTER_BYTES = 12  # The text, the cutter's copy, and the times of its words.
MESSAGE_BYTES = 200  # A flush's place, or an end that has not been read.
ENTRY_BYTES, ENTRY_TOKEN_BYTES = 400, 200


class Budget:
    def __init__(self, most_bytes: int | None, on_refusal: Callable[[], None]) -> None:
        self._on_refusal = on_refusal
        self.most_bytes = most_bytes or BASE_BYTES + BYTES_PER_CORE * available_cpus()
        self.held = 0

    def check(self, size: int, held_by_stream: int = 0, *, background: bool = False) -> None:
        """Raises if `size` more bytes may not be held."""
        if self.held + size > self.most_bytes * (BACKGROUND_SHARE if background else 1):
            self._on_refusal()
            raise FirstwordError(
                f"the server's memory budget of {self.most_bytes >> 20:,} MB for requests is used "
                "up: retry shortly, or on another replica",
                Status.RESOURCE_EXHAUSTED,
            )
        if held_by_stream + size > self.most_bytes * STREAM_SHARE:
            self._on_refusal()
            raise FirstwordError(
                f"one stream may hold {STREAM_SHARE:.0%} of the server's memory budget of "
                f"{self.most_bytes >> 20:,} MB: wait for its open utterances to end",
                Status.RESOURCE_EXHAUSTED,
            )

    @contextlib.contextmanager
    def holding(self, size: int) -> Iterator[None]:
        self.check(size)
        self.held += size
        try:
            yield
        finally:
            self.held -= size


def request_bytes(request: Request) -> int:
    """What a request adds to its utterance."""
    if isinstance(request, str):
        return CHARACTER_BYTES * len(request)
    return lexicon_bytes(request.lexicon) if isinstance(request, Start) else MESSAGE_BYTES


def lexicon_bytes(entries: Sequence[Entry]) -> int:
    return sum(map(_entry_bytes, entries))


def _entry_bytes(entry: Entry) -> int:
    tokens = 1 if entry.text.isascii() and entry.text.isalpha() else len(entry.text)
    characters = len(entry.text) + len(entry.respelling) + len(entry.phonemes)
    return ENTRY_BYTES + ENTRY_TOKEN_BYTES * tokens + 4 * characters
