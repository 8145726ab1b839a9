"""Audio files that are sent while they are still being written."""

from dataclasses import dataclass, field
from typing import BinaryIO, Protocol, cast

import av
import numpy as np

from firstword.audio.codecs import OPUS_BITS_PER_SECOND, frame_of
from firstword.audio.wav import UNKNOWN_SIZE, wav_header

SHORTEST_SECONDS = 0.1  # Decoders refuse a compressed file with no frames.


class FileWriter(Protocol):
    """Each call returns the file's next bytes, which may be none."""

    def write(self, pcm: bytes) -> bytes: ...

    def close(self) -> bytes: ...


class RawWriter:
    def write(self, pcm: bytes) -> bytes:
        return pcm

    def close(self) -> bytes:
        return b""


class WavWriter:
    def __init__(self, rate: int) -> None:
        self._rate, self._begun = rate, False

    def write(self, pcm: bytes) -> bytes:
        return self._header(UNKNOWN_SIZE) + pcm

    def close(self) -> bytes:
        return self._header(0)

    def _header(self, size: int) -> bytes:
        if self._begun:
            return b""
        self._begun = True
        return wav_header(self._rate, size)


@dataclass(frozen=True)
class Compression:
    container: str
    codec: str
    bits_per_second: int = 0
    options: dict[str, str] = field(default_factory=dict)


MP3 = Compression("mp3", "libmp3lame", 64_000, {"id3v2_version": "0"})
OGG_OPUS = Compression("ogg", "libopus", OPUS_BITS_PER_SECOND, {"page_duration": "40000"})
AAC = Compression("adts", "aac", 64_000)
FLAC = Compression("flac", "flac", options={"metadata_header_padding": "0"})


class _Pipe:
    """It cannot seek, which tells FFmpeg not to go back and fill in lengths."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


class CompressedWriter:
    """A call takes milliseconds and releases the GIL, so make it in a thread."""

    def __init__(self, compression: Compression, rate: int, file: BinaryIO | None = None) -> None:
        """Given a `file`, it writes there, with lengths in the header, and returns no bytes."""
        self._rate, self._samples, self._pipe = rate, 0, _Pipe()
        options = {"flush_packets": "1", **compression.options}
        self._file = av.open(
            file or self._pipe, "w", compression.container, container_options=options
        )
        stream = self._file.add_stream(compression.codec, rate, layout="mono")
        self._stream = cast("av.AudioStream", stream)
        self._stream.codec_context.bit_rate = compression.bits_per_second

    def write(self, pcm: bytes) -> bytes:
        frame = frame_of(np.frombuffer(pcm, "<i2"), self._rate)
        frame.pts = self._samples
        self._samples += frame.samples
        self._file.mux(self._stream.encode(frame))
        return self._pipe.take()

    def close(self) -> bytes:
        silence = (
            b"" if self._samples else self.write(bytes(2 * int(self._rate * SHORTEST_SECONDS)))
        )
        self._file.mux(self._stream.encode(None))
        self._file.close()
        return silence + self._pipe.take()
