"""Where `say` writes its audio, when it does not play it."""

import asyncio
import contextlib
import sys
import wave
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from firstword.audio.wav import wav_header
from firstword.errors import FirstwordError
from firstword_client import AsyncUtterance

RATE_OF_NOTHING = 24_000  # For a file with no speech in it.
FORMATS = {"": "wav", ".wav": "wav", ".mp3": "mp3", ".flac": "flac", ".aac": "aac"}
FORMATS |= {".opus": "opus", ".ogg": "opus", ".pcm": "pcm", ".raw": "pcm"}
RATES = {  # Of the formats that cannot have every rate.
    "opus": (8_000, 12_000, 16_000, 24_000, 48_000),
    "mp3": (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000),
}
RATES["aac"] = RATES["mp3"]


class AudioFile:
    """Its name gives its format."""

    def __init__(self, path: Path, rate: int | None) -> None:
        self._path, self._format = path, FORMATS.get(path.suffix.lower(), "")
        if not self._format:
            known = ", ".join(filter(None, FORMATS))
            raise FirstwordError(f"cannot write {path.suffix} files: end the name in {known}")
        rates = RATES.get(self._format)
        if rate and rates and rate not in rates:
            raise FirstwordError(
                f"{self._format} cannot be at {rate} Hz: "
                f"give --sample-rate one of {', '.join(map(str, rates))}"
            )
        # Every voice's own rate suits the others.
        self.rate = rate or (48_000 if self._format == "opus" else None)

    async def write(self, utterance: AsyncUtterance) -> None:
        audio = aiter(utterance)
        first = await anext(audio, b"")  # A request that is refused leaves an existing file alone.
        try:
            with self._path.open("wb") as file, self._encoding(file, _rate(utterance)) as write:
                write(first)
                async for data in audio:
                    write(data)
        except OSError as error:
            raise FirstwordError(
                f"cannot write {self._path} ({error.strerror}): give another -o"
            ) from error

    @contextlib.contextmanager
    def _encoding(self, file: BinaryIO, rate: int) -> Iterator[Callable[[bytes], object]]:
        if self._format == "pcm":
            yield file.write
        elif self._format == "wav":
            with wave.open(file, "wb") as wav:
                wav.setparams((1, 2, rate, 0, "NONE", ""))
                yield wav.writeframesraw
        else:  # Only these need FFmpeg's libraries, which are slow to import.
            from firstword.audio.containers import CompressedWriter
            from firstword.transports.file_formats import FILE_FORMATS

            compression = FILE_FORMATS[self._format].compression
            assert compression
            with contextlib.closing(CompressedWriter(compression, rate, file)) as writer:
                yield lambda data: data and writer.write(data)


async def write_to_pipe(utterance: AsyncUtterance) -> None:
    pipe, audio = sys.stdout.buffer, aiter(utterance)
    data = await anext(audio, b"")
    data = wav_header(_rate(utterance)) + data
    while data:
        await asyncio.to_thread(pipe.write, data)  # A player reads only as fast as it plays.
        await asyncio.to_thread(pipe.flush)
        data = await anext(audio, b"")


def _rate(utterance: AsyncUtterance) -> int:
    return utterance.format.sample_rate_hz if utterance.started else RATE_OF_NOTHING
