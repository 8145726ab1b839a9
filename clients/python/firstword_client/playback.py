"""How long audio lasts, how much of it has been played, and which words that covers."""

import time
from collections.abc import Iterable

from firstword_client.v1 import speech_pb2 as pb

_OPUS_PACKET_S = 0.02
_SAMPLE_BYTES = {pb.ENCODING_PCM_F32LE: 4, pb.ENCODING_MULAW: 1, pb.ENCODING_ALAW: 1}


def sample_bytes(audio_format: pb.AudioFormat) -> int:
    return _SAMPLE_BYTES.get(audio_format.encoding, 2)


def duration_s(audio: bytes, audio_format: pb.AudioFormat) -> float:
    if audio_format.encoding == pb.ENCODING_OPUS:
        return _OPUS_PACKET_S
    return len(audio) / sample_bytes(audio_format) / audio_format.sample_rate_hz


def brief_silence(sample_rate_hz: int) -> bytes:
    """50 ms of 16-bit PCM, for frameworks that take a reply with no audio for a failure."""
    return bytes(2 * (sample_rate_hz // 20))


def heard_end(words: Iterable[pb.Word], played_ms: float) -> int:
    """The contract's rule: the text is heard up to the last word that is at least half played."""
    if played_ms <= 0:
        return 0
    return max((w.text_end for w in words if w.start_ms + w.end_ms <= 2 * played_ms), default=0)


class Playhead:
    """When a real-time player will have played all that it was given."""

    def __init__(self) -> None:
        self.idle_at = 0.0


class Schedule:
    """When one utterance's audio sounds, on the monotonic clock, among others on one player."""

    def __init__(self, playhead: Playhead) -> None:
        self._playhead = playhead
        self._spans: list[tuple[float, float]] = []

    def add(self, seconds: float, not_before: float) -> None:
        start = max(not_before, self._playhead.idle_at)
        end = self._playhead.idle_at = start + seconds
        if self._spans and self._spans[-1][1] == start:
            self._spans[-1] = (self._spans[-1][0], end)
        else:
            self._spans.append((start, end))

    @property
    def ends_at(self) -> float:
        return self._spans[-1][1]

    def played_ms(self) -> float:
        now = time.monotonic()
        return 1000 * sum(min(now, end) - start for start, end in self._spans if start < now)

    def unplayed_s(self) -> float:
        now = time.monotonic()
        return sum(end - max(now, start) for start, end in self._spans if end > now)

    def drop_unplayed(self) -> None:
        self._playhead.idle_at -= self.unplayed_s()
