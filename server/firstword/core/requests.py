"""What a client can say about an utterance, on any transport. The proto gives the meanings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from firstword.audio.encodings import Encoding
from firstword.errors import FirstwordError
from firstword.text.lexicon import Entry


@dataclass(frozen=True)
class Start:
    voice: str = ""
    language: str = ""
    speaker: str = ""
    encoding: Encoding = Encoding.PCM_S16LE
    sample_rate_hz: int = 0
    speed: float | None = None  # None, here and below: the preset's, or else the voice's own.
    variation: float | None = None
    seed: int | None = None
    max_lead_ms: int = 0
    max_chunk_ms: int = 0
    plain_text: bool = False
    lexicon: tuple[Entry, ...] = ()
    trace_context: Mapping[str, str] = field(default_factory=dict)
    style: str = ""
    emotion: Mapping[str, float] = field(default_factory=dict)
    wait_for_clause: bool = False
    volume: float | None = None
    pitch_semitones: float | None = None
    phoneme_times: bool = False


@dataclass(frozen=True)
class Flush:
    pass


@dataclass(frozen=True)
class Finish:
    pass


@dataclass(frozen=True)
class Cancel:
    played_ms: int | None = None


# A string is a delta. An error is a request that the transport could not make sense of.
Request = Start | str | Flush | Finish | Cancel | FirstwordError
