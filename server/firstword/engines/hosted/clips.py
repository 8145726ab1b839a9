"""Reference clips, made the same for every engine so that none needs a decoder of its own."""

import hashlib
import io
import tempfile
import wave
from pathlib import Path

import numpy as np

from firstword.audio import NO_AUDIO, Floats
from firstword.audio.pcm import pcm16
from firstword.errors import FirstwordError

LONGEST_SECONDS = 60
SHORTEST_SECONDS = 0.5
SILENCE = 0.01  # Of the peak. Engines copy a clip's pace, and silence at its ends would slow it.
MARGIN_SECONDS = 0.05


def convert_clip(source: Path, folder: Path) -> Path:
    """To a mono 16-bit WAV file with no silence at its ends, named by its contents."""
    audio, rate = _decode(source)
    peak = np.abs(audio).max(initial=0)
    sound = np.flatnonzero(np.abs(audio) > max(peak * SILENCE, 1e-4))
    if not len(sound) or sound[-1] - sound[0] < SHORTEST_SECONDS * rate:
        raise FirstwordError(f"{source} has almost no sound: give 3 to 12 seconds of speech")
    margin = round(MARGIN_SECONDS * rate)
    with wave.open(converted := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        audio = audio[max(0, sound[0] - margin) : sound[-1] + margin] / max(peak, 1)
        file.writeframes(pcm16(audio))
    target = folder / f"{hashlib.sha256(converted.getvalue()).hexdigest()[:32]}.wav"
    try:
        if not target.exists():
            folder.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as scratch:
                scratch.write(converted.getvalue())
            Path(scratch.name).replace(target)
    except OSError as error:
        raise FirstwordError(f"cannot write {target} ({error}): check --cache-dir") from error
    return target


def _decode(source: Path) -> tuple[Floats, int]:
    import av

    pieces, seconds, rate = [NO_AUDIO], 0.0, 0
    to_floats = av.AudioResampler("fltp")
    try:
        with source.open("rb") as file, av.open(file, "r") as container:
            for frame in container.decode(audio=0):
                rate = frame.sample_rate
                if (seconds := seconds + frame.samples / rate) > LONGEST_SECONDS:
                    raise FirstwordError(
                        f"the limit on a clip is {LONGEST_SECONDS} seconds: "
                        f"cut {source} to 3 to 12 seconds of speech"
                    )
                pieces += [part.to_ndarray().mean(axis=0) for part in to_floats.resample(frame)]
    except (OSError, av.FFmpegError, IndexError) as error:
        raise FirstwordError(
            f"cannot read the clip {source} ({error}): give a WAV, FLAC or MP3 file"
        ) from error
    return np.concatenate(pieces), rate
