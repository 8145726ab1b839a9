"""From samples to the bytes of audio messages."""

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from firstword.audio import Floats
from firstword.audio.pcm import Chunk, float32, pcm16
from firstword.errors import FirstwordError

OPUS_RATES = (8_000, 12_000, 16_000, 24_000, 48_000)


class Encoding(enum.Enum):
    """Named and numbered as on the wire."""

    PCM_S16LE = 1
    PCM_F32LE = 2
    MULAW = 3
    ALAW = 4
    OPUS = 5


class Encoder(Protocol):
    """One utterance's encoder."""

    def encode(self, audio: Floats) -> list[Chunk]: ...

    def drain(self) -> list[Chunk]:
        """What it holds back, padded as need be. More audio may follow."""


@dataclass(frozen=True)
class SampleEncoder:
    """For encodings that take each sample by itself."""

    convert: Callable[[Floats], bytes]
    most_samples: int

    def encode(self, audio: Floats) -> list[Chunk]:
        size = self.most_samples
        pieces = (audio[start : start + size] for start in range(0, len(audio), size))
        return [Chunk(self.convert(piece), len(piece)) for piece in pieces]

    def drain(self) -> list[Chunk]:
        return []


def default_rate(encoding: Encoding, voice_rate: int) -> int:
    """The voice's own, or for Opus the lowest that loses none of it."""
    if encoding is not Encoding.OPUS:
        return voice_rate
    return next((rate for rate in OPUS_RATES if rate >= voice_rate), OPUS_RATES[-1])


def make_encoder(encoding: Encoding, rate: int, longest_chunk_ms: float) -> Encoder:
    """An Opus packet is always 20 ms, whatever `longest_chunk_ms` is."""
    most_samples = max(1, int(rate * longest_chunk_ms / 1000))
    if convert := {Encoding.PCM_S16LE: pcm16, Encoding.PCM_F32LE: float32}.get(encoding):
        return SampleEncoder(convert, most_samples)

    from firstword.audio import codecs

    if encoding is not Encoding.OPUS:
        codec = f"pcm_{encoding.name.lower()}"
        return SampleEncoder(functools.partial(codecs.g711, codec), most_samples)
    if rate not in OPUS_RATES:
        raise FirstwordError(
            f"Opus has no `sample_rate_hz` of {rate}: give one of "
            f"{', '.join(map(str, OPUS_RATES))}, or none"
        )
    return codecs.OpusEncoder(rate)
