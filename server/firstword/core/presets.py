"""Names for a voice with its settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from firstword.text.lexicon import Entry
from firstword.text.segments import Ending

# Seconds of silence after a segment, when more speech follows.
PAUSES = {Ending.WORD: 0.03, Ending.CLAUSE: 0.18, Ending.SENTENCE: 0.32, Ending.PARAGRAPH: 0.5}


@dataclass(frozen=True)
class Preset:
    """A request's own settings replace these, and these replace the server's defaults."""

    name: str = ""
    voice: str = ""  # A loaded voice's name. Empty: the server's first.
    speaker: str = ""
    speed: float | None = None
    pitch_semitones: float | None = None
    volume: float | None = None
    variation: float | None = None
    pauses: Mapping[Ending, float] = field(default_factory=dict)  # Those that differ from PAUSES.
    lexicon: tuple[Entry, ...] = ()  # Between the request's and the server's.


NO_PRESET = Preset()
