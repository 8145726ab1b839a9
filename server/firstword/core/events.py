"""What a session tells its client and its operator. The proto gives the meanings."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field

from firstword.audio.encodings import Encoding
from firstword.engines.engine import Voice
from firstword.errors import FirstwordError
from firstword.text.segments import Notice


@dataclass(frozen=True, slots=True)
class Started:
    voice: Voice
    encoding: Encoding
    sample_rate_hz: int


@dataclass(frozen=True, slots=True)
class TimedWord:
    text: str
    text_start: int
    text_end: int
    start_ms: int
    end_ms: int


@dataclass(frozen=True, slots=True)
class TimedPhoneme:
    symbol: str
    viseme: str
    start_ms: int
    end_ms: int


@dataclass(frozen=True, slots=True)
class TimedMark:
    name: str
    text_offset: int
    at_ms: int


@dataclass(frozen=True, slots=True)
class TimedSegment:
    text_start: int
    text_end: int
    spoken_form: str
    start_ms: int
    words: tuple[TimedWord, ...]
    times_estimated: bool
    voice: str = ""
    language: str = ""
    phonemes: tuple[TimedPhoneme, ...] = ()
    marks: tuple[TimedMark, ...] = ()


@dataclass(frozen=True, slots=True)
class Audio:
    data: bytes
    seconds: float
    first: "FirstAudio | None" = None  # On an utterance's first.


@dataclass(frozen=True, slots=True)
class Flushed:
    text_end: int
    audio_ms: int


class EndReason(enum.Enum):
    """Numbered as on the wire."""

    COMPLETED = 1
    CANCELLED = 2
    FAILED = 3


@dataclass(frozen=True, slots=True)
class FirstAudio:
    """From the first delta to the first audio message, in seconds, by where the time went."""

    total: float
    text_wait: float
    text_processing: float
    synthesis: float

    @property
    def queue(self) -> float:
        return max(0.0, self.total - self.text_wait - self.text_processing - self.synthesis)


@dataclass(frozen=True, slots=True)
class Ended:
    reason: EndReason
    heard_text: str = ""
    audio_ms: int = 0
    played_ms: int = 0
    first_audio: FirstAudio | None = None
    error: FirstwordError | None = None
    skipped: tuple[Notice, ...] = ()
    tag_problems: tuple[Notice, ...] = ()
    text_stall_seconds: float = 0.0


Event = Started | TimedSegment | Audio | Flushed | Ended


@dataclass(slots=True)
class Report:
    """An utterance's figures, for traces, metrics and the log. It holds none of the text."""

    opened_at: float  # By the session's clock, as is `ended_at`.
    ended_at: float = 0.0
    trace_context: Mapping[str, str] = field(default_factory=dict)
    voice: Voice | None = None
    reason: EndReason = EndReason.FAILED
    error: FirstwordError | None = None
    text_length: int = 0
    first_audio: FirstAudio | None = None
    audio_seconds: float = 0.0
    compute_seconds: float = 0.0
    stall_seconds: float = 0.0  # How long the player sat empty although there was text to speak.
    text_stall_seconds: float = 0.0  # And how long because the text was late.
    segments: int = 0
    skipped: int = 0  # Ranges of words that were not spoken.
    tag_problems: int = 0
    # Seconds of audio and of computation by voice, since a segment may go to another than `voice`.
    work: dict[Voice, tuple[float, float]] = field(default_factory=dict)
    cache_hits: int = 0
    cancel_seconds: float | None = None  # From a cancel until its computation had stopped.
