"""Samples as bytes."""

from dataclasses import dataclass

import numpy as np

from firstword.audio import Floats


@dataclass(frozen=True, slots=True)
class Chunk:
    data: bytes
    samples: int


def pcm16(audio: Floats) -> bytes:
    return np.rint(audio * 32767).astype("<i2").tobytes()


def float32(audio: Floats) -> bytes:
    return audio.astype("<f4", copy=False).tobytes()
