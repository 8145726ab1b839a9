"""What one client may ask of the server. Each is well above ordinary use."""

import math

from firstword.errors import FirstwordError

TEXT_PER_UTTERANCE = 200_000  # Code points.
FLUSHES_PER_UTTERANCE = 10_000
OPEN_UTTERANCES = 256  # On one stream.
STREAMS = 2_048
BACKGROUND_REQUESTS = 256  # Waiting or under way on one device.
LEXICON_ENTRIES = 5_000  # In one utterance's lexicon.
LEXICON_CHARACTERS = 100_000  # In the `text` of all of them, which is indexed on the event loop.
MESSAGE_BYTES = 4 << 20
NAME_LENGTH = 256  # Of an utterance id, a voice, a speaker or a language.
TRACE_CONTEXT_CHARACTERS = 16_384  # Entries past it are dropped.
NOTICES = 1_000  # Skipped ranges, and tag problems, in one `Ended`.
BREAK_SECONDS_IN_A_ROW = 30
BREAK_SECONDS_PER_UTTERANCE = 300
SPOKEN_CHARACTERS = 400  # In one segment, as read. A longer one is spoken as several.

SPEEDS = (0.25, 4.0)
VARIATIONS = (0.0, 2.0)
PITCHES = (-12.0, 12.0)
VOLUMES = (0.0, 4.0)
PAUSES = (0.0, 5.0)
SAMPLE_RATES = (8_000, 48_000)


def check_range(name: str, value: float, bounds: tuple[float, float]) -> None:
    if not bounds[0] <= value <= bounds[1]:  # Which NaN fails too.
        raise FirstwordError(f"`{name}` is {value:g}: give {bounds[0]:g} to {bounds[1]:g}, or none")


class RateLimit:
    """A token bucket. A second's worth may come at once."""

    def __init__(self, per_second: float) -> None:
        self.per_second = per_second
        self._tokens, self._filled_at = 0.0, -math.inf

    def allows(self, now: float) -> bool:
        earned = (now - self._filled_at) * self.per_second
        self._tokens, self._filled_at = min(self._tokens + earned, max(1, self.per_second)), now
        allowed = self._tokens >= 1
        self._tokens -= allowed
        return allowed
