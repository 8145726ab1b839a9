"""What the text stages hand on. Offsets count code points, and ends are exclusive."""

import enum
from dataclasses import dataclass


class Ending(enum.Enum):
    """Where a cut fell, which decides the pause after it."""

    WORD = enum.auto()
    CLAUSE = enum.auto()
    SENTENCE = enum.auto()
    PARAGRAPH = enum.auto()
    OPEN = enum.auto()  # Nowhere yet: this is a look at text that is still arriving.


class Urgency(enum.IntEnum):
    """How badly speech is needed. It only decides whether to wait for text that has not come."""

    PATIENT = 0  # Audio is buffered: wait for a whole sentence (or, at first, a clause).
    STARVING = 1  # The player is about to run dry: take what is there up to its last clause mark.
    STALLED = 2  # No mark is coming in time: take what is there up to its last safe word gap.
    ABANDONED = 3  # Deltas have long stopped: take all but a last word or number that may go on.


@dataclass(frozen=True, slots=True)
class Prosody:
    """What tags ask of a word, relative to the rest of the utterance."""

    rate: float = 1.0
    volume: float = 1.0
    pitch_semitones: float = 0.0


PLAIN_PROSODY = Prosody()


@dataclass(frozen=True, slots=True)
class Direction:
    """How tags say to read `Passage.clean[start:end]`. A passage's never overlap."""

    start: int
    end: int
    prosody: Prosody = PLAIN_PROSODY
    say_as: str = ""  # characters, digits, telephone, cardinal, ordinal or date.
    format: str = ""  # Of a date, such as "dmy".
    alias: str = ""  # Read instead of the text.
    phonemes: str = ""  # Said instead of the text.


@dataclass(frozen=True, slots=True)
class Mark:
    name: str
    text_offset: int


@dataclass(frozen=True, slots=True)
class Notice:
    """Raw text that was not done as written. The reason never quotes the text."""

    text_start: int
    text_end: int
    reason: str


@dataclass(frozen=True, slots=True)
class Passage:
    """A cut of the raw text with its markup gone.

    Passages tile the raw text: each starts where the one before it ended.
    """

    text_start: int
    raw: str  # As the client wrote it.
    clean: str  # What is left to read. May have nothing speakable.
    origins: tuple[int, ...]  # For each character of `clean`, its index in `raw`; never falling.
    ending: Ending
    before: str = ""  # The end of the clean text before it, which may decide a reading.
    directions: tuple[Direction, ...] = ()  # In order.
    marks: tuple[Mark, ...] = ()
    # Seconds of silence that tags ask for after it, in place of its ending's usual pause.
    pause: float | None = None
    voice: str = ""  # Asked for by a tag, for all of it, as is the language.
    language: str = ""
    tag_problems: tuple[Notice, ...] = ()
    # Of an open passage: `clean[:settled]` will begin the closed one, whatever text follows.
    settled: int = 0

    @classmethod
    def whole(cls, text: str) -> "Passage":
        """Text that needs no cutting and has no markup."""
        return cls(0, text, text, tuple(range(len(text))), Ending.SENTENCE)

    @property
    def text_end(self) -> int:
        return self.text_start + len(self.raw)


@dataclass(frozen=True, slots=True)
class Word:
    """One thing as the client wrote it, such as "$3.50,", and where its reading is."""

    text: str
    text_start: int
    text_end: int
    spoken_start: int  # Its reading is `Segment.spoken_form[spoken_start:spoken_end]`,
    spoken_end: int  # which is never empty and includes the punctuation after it.
    phonemes: str = ""  # From a lexicon: said instead of the reading's letters.
    prosody: Prosody = PLAIN_PROSODY


@dataclass(frozen=True, slots=True)
class Segment:
    """What an engine speaks in one breath. With no words, there is nothing to say."""

    text_start: int
    text_end: int
    spoken_form: str
    words: tuple[Word, ...]
    ending: Ending
    # Of an open segment: this many words will begin the closed one, with the same readings, though
    # the last of them may gain punctuation. The words after them are a best guess.
    settled_words: int = 0
