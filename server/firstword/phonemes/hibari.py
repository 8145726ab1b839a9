"""hibari's phoneme ids. It speaks only English, in the accent of its voice."""

from firstword.phonemes import english
from firstword.phonemes.transcription import Transcription
from firstword.text.segments import Segment


class HibariPhonemiser:
    def __init__(self, language: str) -> None:
        self._reader = english.reader(english.is_british(language))

    def transcribe(self, segment: Segment, language: str) -> Transcription:
        return self._reader.transcribe(segment)
