"""The audio files that HTTP and `say` write, by the names that OpenAI's API gives them."""

from dataclasses import dataclass

from firstword.audio import containers
from firstword.audio.containers import CompressedWriter, Compression, FileWriter


@dataclass(frozen=True)
class FileFormat:
    content_type: str
    compression: Compression | None = None

    def open(self, rate: int) -> FileWriter:
        if self.compression:
            return CompressedWriter(self.compression, rate)
        return containers.WavWriter(rate) if self is WAV else containers.RawWriter()


WAV = FileFormat("audio/wav")
FILE_FORMATS = {
    "mp3": FileFormat("audio/mpeg", containers.MP3),
    "opus": FileFormat("audio/ogg", containers.OGG_OPUS),
    "aac": FileFormat("audio/aac", containers.AAC),
    "flac": FileFormat("audio/flac", containers.FLAC),
    "wav": WAV,
    "pcm": FileFormat("audio/pcm"),
}
