"""What any `EarlyEngine` needs, to begin a segment whose end has not arrived.

An open segment is planned with a filler after it, so that its words do not sound like an ending.
A later plan takes over at the first id of the first word that is not committed.
"""

from dataclasses import dataclass, replace

import numpy as np

from firstword.audio import NO_AUDIO, Floats
from firstword.phonemes.transcription import NO_WORD, Phonemiser, Transcription
from firstword.text.segments import Passage
from firstword.text.spoken import speak

FILLER = "that is on the table over there."


class Filler:
    def __init__(self, phonemiser: Phonemiser, language: str) -> None:
        said = phonemiser.transcribe(speak(Passage.whole(f"Now {FILLER}"), language), language)
        gap = _end_of_words(said.owners[: said.owners.index(1)])
        self._ids = said.ids[gap:]  # From the gap before it to the model's end ids.

    def after(self, own: Transcription) -> Transcription:
        """With the filler in place of what follows the last word. No word owns its ids."""
        if not own.ids:
            return own
        end, count = _end_of_words(own.owners), len(self._ids)
        return replace(
            own,
            ids=own.ids[:end] + self._ids,
            owners=own.owners[:end] + (NO_WORD,) * count,
            symbols=own.symbols[:end] + ("",) * count,
        )


def first_id(transcription: Transcription, word: int) -> int:
    """Of that word, or of the next one that has any; or else where the last word ends."""
    later = (index for index, owner in enumerate(transcription.owners) if owner >= word)
    return next(later, _end_of_words(transcription.owners))


def joined(old: Transcription, new: Transcription, word: int) -> Transcription:
    """The old one up to that word, and the new one from there."""
    stop, start = first_id(old, word), first_id(new, word)
    return replace(
        new,
        ids=old.ids[:stop] + new.ids[start:],
        owners=old.owners[:stop] + new.owners[start:],
        symbols=old.symbols[:stop] + new.symbols[start:],
    )


def _end_of_words(owners: tuple[int, ...]) -> int:
    return max((index + 1 for index, owner in enumerate(owners) if owner != NO_WORD), default=0)


@dataclass
class Splice:
    """Gives out a run's audio up to `limit`, and fades from one plan's run into the next's.

    A decoder looks ahead, so two plans differ slightly even before the place where they part.
    """

    overlap: int  # Samples.
    position: int = 0  # How much has been given out.
    limit: int = 0
    _ahead: Floats | None = None  # Made, and not yet given out.
    _fading: Floats | None = None  # What the last run made after `position`.

    @property
    def remaining(self) -> int:
        return self.limit - self.position

    def needs(self, samples: int) -> int:
        """How much more the run must make before that many can be given out."""
        ahead = 0 if self._ahead is None else len(self._ahead)
        return max(0, min(samples, self.remaining) + self.overlap - ahead)

    def push(self, audio: Floats, *, last: bool) -> Floats:
        """`last` says that the run has no more."""
        if self._ahead is not None:
            audio = np.concatenate([self._ahead, audio])
        count = min(self.remaining, len(audio) - (0 if last else self.overlap))
        if count <= 0:
            self._ahead = audio
            return NO_AUDIO
        if self._fading is not None:
            old, self._fading = self._fading[: len(audio)], None
            audio[: len(old)] += (old - audio[: len(old)]) * np.linspace(1, 0, len(old))
        self.position += count
        self._ahead = audio[count:].copy()
        return audio[:count]

    def restart(self) -> None:
        """The next audio comes from a new run, which starts at `position`."""
        if self._fading is None and self._ahead is not None:
            self._fading = self._ahead[: self.overlap]
        self._ahead = None
