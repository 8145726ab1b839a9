"""What a phonemiser hands to a model."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from firstword.text.segments import Segment

NO_WORD = -1
PAUSE = "|"  # IPA's mark for a break.


@dataclass(frozen=True, slots=True)
class Transcription:
    """A segment as the model's input, with its start, end and padding ids. Empty: no sound."""

    ids: tuple[int, ...]
    # For each id, the index in `Segment.words` of the word that it sounds. Start and end ids,
    # and the spaces and punctuation between words, belong to NO_WORD.
    owners: tuple[int, ...]
    # For each id, what it stands for: ordinary IPA, a space, PAUSE, or "" for padding.
    symbols: tuple[str, ...] = ()
    unread_words: tuple[int, ...] = ()  # Those with letters for which the voice has no sound.
    # Of an open segment: this many words will keep their phonemes, whatever text follows.
    settled_words: int = 0
    # Words whose given phonemes the voice lacks, so that it reads their letters instead.
    ignored_phonemes: tuple[int, ...] = ()


NO_TRANSCRIPTION = Transcription((), ())


class Sound(NamedTuple):
    """A phoneme as it is heard, in samples."""

    symbol: str  # In IPA. Empty for a pause.
    viseme: str
    start: int
    end: int


class Phonemiser(Protocol):
    """Loaded and warm once built, and safe to call from any thread."""

    def transcribe(self, segment: Segment, language: str) -> Transcription: ...
