"""Audio that is kept until its clause has been played, so that the clause can be said again."""

import re
from collections import deque

from firstword_client.playback import sample_bytes
from firstword_client.utterance import BaseUtterance
from firstword_client.v1 import speech_pb2 as pb

_CLOSERS = r"[\"'”’»」』)）\]*_]*$"
_CLAUSE_END = re.compile(r"[,;:!?…—،؟।，、；：。！？]" + _CLOSERS)
_FULL_STOP = re.compile(r"\." + _CLOSERS)


class HeldAudio:
    """An utterance's audio from the start of the clause that is playing. Offsets are in bytes."""

    def __init__(self, utterance: BaseUtterance) -> None:
        self.read_at = 0
        self.end = 0
        self._utterance = utterance
        self._bytes = bytearray()
        self._clause_starts = deque([0])
        self._last_word: pb.Word | None = None

    def append(self, audio: bytes) -> None:
        self._bytes += audio
        self.end += len(audio)

    def note_clauses(self, segment: pb.Segment) -> None:
        """A clause spoken in parts has several segments, so only its punctuation shows its end."""
        if not segment.words:
            return
        last, self._last_word = self._last_word, segment.words[-1]
        ends = [word for word in segment.words if _CLAUSE_END.search(word.text)]
        if last and "\n" in self._utterance.text[last.text_end : segment.words[0].text_start]:
            ends.insert(0, last)
        if _FULL_STOP.search(self._last_word.text):  # Before that, it is an abbreviation's.
            ends.append(self._last_word)
        audio_format = self._utterance.format
        for word in ends:
            samples = word.end_ms * audio_format.sample_rate_hz // 1000
            self._clause_starts.append(samples * sample_bytes(audio_format))

    def read(self, most: int) -> bytes:
        first = self.end - len(self._bytes)
        audio = bytes(self._bytes[self.read_at - first : self.read_at - first + most])
        self.read_at += len(audio)
        while len(self._clause_starts) > 1 and self._clause_starts[1] <= self.read_at:
            self._clause_starts.popleft()
        del self._bytes[: self._clause_starts[0] - first]
        return audio

    def back_to_clause_start(self) -> None:
        self.read_at = self._clause_starts[0]

    def position_ms(self) -> float:
        audio_format = self._utterance.format
        return 1000 * self.read_at / sample_bytes(audio_format) / audio_format.sample_rate_hz
