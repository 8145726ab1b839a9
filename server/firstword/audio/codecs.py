"""G.711 and Opus, from the FFmpeg libraries in PyAV. Slow to import: not on the event loop."""

import functools
from typing import Any, cast

import av
import numpy as np
import numpy.typing as npt

from firstword.audio import NO_AUDIO, Floats
from firstword.audio.pcm import Chunk, pcm16

OPUS_PACKET_MS = 20
OPUS_BITS_PER_SECOND = 32_000
OPUS_LOOKAHEAD_MS = 6.5  # How far libopus's output lags its input.


def frame_of(samples: npt.NDArray[Any], rate: int) -> av.AudioFrame:
    """From 16-bit or float samples."""
    kind = "flt" if samples.dtype == np.float32 else "s16"
    frame = av.AudioFrame.from_ndarray(samples[None], format=kind, layout="mono")
    frame.sample_rate = rate
    return frame


def _encoder(codec: str, kind: str, rate: int) -> av.AudioCodecContext:
    context = cast("av.AudioCodecContext", av.CodecContext.create(codec, "w"))
    context.format, context.layout, context.sample_rate = kind, "mono", rate
    return context


@functools.cache
def _g711_table(codec: str) -> npt.NDArray[np.uint8]:
    """The code of every 16-bit sample. G.711 has no state, so utterances can share this."""
    every_sample = np.arange(1 << 16, dtype=np.uint16).view(np.int16)
    packets = _encoder(codec, "s16", 8000).encode(frame_of(every_sample, 8000))
    return np.frombuffer(b"".join(map(bytes, packets)), np.uint8)


def g711(codec: str, audio: Floats) -> bytes:
    return bytes(_g711_table(codec)[np.frombuffer(pcm16(audio), "<u2")])


class OpusEncoder:
    def __init__(self, rate: int) -> None:
        self._rate, self._packet_samples = rate, rate * OPUS_PACKET_MS // 1000
        self._context = _encoder("libopus", "flt", rate)  # Opened by its first frame, on a worker.
        self._context.bit_rate = OPUS_BITS_PER_SECOND
        self._context.options = {"frame_duration": str(OPUS_PACKET_MS)}
        self._held = NO_AUDIO
        self._drained = True

    def encode(self, audio: Floats) -> list[Chunk]:
        self._drained &= not len(audio)
        audio = np.concatenate([self._held, audio], dtype=np.float32)
        whole = len(audio) - len(audio) % self._packet_samples
        self._held = audio[whole:]
        packets = self._context.encode(frame_of(audio[:whole], self._rate)) if whole else []
        return [Chunk(bytes(packet), self._packet_samples) for packet in packets]

    def drain(self) -> list[Chunk]:
        if self._drained:
            return []
        lookahead = round(self._rate * OPUS_LOOKAHEAD_MS / 1000)
        padding = lookahead + -(len(self._held) + lookahead) % self._packet_samples
        chunks = self.encode(np.zeros(padding, np.float32))
        self._drained = True
        return chunks
