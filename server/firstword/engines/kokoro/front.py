"""Everything before the generator, which needs a whole segment at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt

from firstword.audio import Floats
from firstword.engines.kokoro.source import ROW, VOICED_HZ
from firstword.engines.prosody import whole_steps
from firstword.runtimes import Copies, Network, StepControl
from firstword.runtimes.backends import PLAIN, Backend

STYLE = 128  # A style is this many values for the sound, and then as many for the prosody.
FRAME = 2 * ROW
# Energy is a logarithm: near -9 in silence and 7 in vowels. A last consonant can be very weak.
ONSET, OFFSET = -3.0, -6.0
LEAD_ROWS, TAIL_ROWS = 2, 3  # Kept around the sound.


@dataclass(frozen=True)
class Script:
    """Everything that the model is given."""

    ids: Sequence[int]
    style: Floats
    speed: float = 1.0
    # What tags ask of the frames of each id.
    rates: Floats | None = None
    semitones: Floats | None = None


@dataclass(frozen=True)
class ClipPlan:
    """What the front makes of a script."""

    script: Script
    frames: npt.NDArray[np.int64]  # For each id.
    sounds: Floats  # For each id.
    pitch: Floats  # Two rows for each frame.
    energy: Floats

    @property
    def audible(self) -> range:
        """The samples that are not leading or trailing silence."""
        # If nothing passes a threshold, nothing is cut at that end.
        lead = int(np.argmax(self.energy >= ONSET)) - LEAD_ROWS
        tail = int(np.argmax(self.energy[::-1] >= OFFSET)) - TAIL_ROWS
        return range(max(lead, 0) * ROW, (len(self.energy) - max(tail, 0)) * ROW)


class Front:
    """Always float32: a duration may round the other way, and errors of pitch add up in phase."""

    def __init__(self, folder: Path, plain: Backend = PLAIN) -> None:
        self._text = plain.load(folder / "text.onnx", Copies.ONE)
        self._prosody = plain.load(folder / "prosody.onnx", Copies.ONE)

    def read(self, scripts: Sequence[Script], control: StepControl) -> list[ClipPlan]:
        style = np.stack([script.style[None, STYLE:] for script in scripts])
        ids, mask = padded([np.array(script.ids, np.int64) for script in scripts])
        durations, context, sounds = self._text.run(
            {"ids": ids, "mask": mask, "style": style}, control
        )
        frames = [
            _frames(script, each[: len(script.ids), 0])
            for script, each in zip(scripts, durations, strict=True)
        ]
        x, mask = padded([_spread(*pair) for pair in zip(context, frames, strict=True)])
        pitch, energy = self._prosody.run({"x": x, "mask": mask, "style": style}, control)
        return [
            ClipPlan(
                script,
                counts,
                sounds[row].copy(),
                _shifted(pitch[row, : counts.sum()].flatten(), script.semitones, counts),
                energy[row, : counts.sum()].flatten(),
            )
            for row, (script, counts) in enumerate(zip(scripts, frames, strict=True))
        ]


def _frames(script: Script, durations: Floats) -> npt.NDArray[np.int64]:
    """A NaN gets a frame, so that it spoils only its own clip, and not the batch."""
    scaled = np.nan_to_num(durations) / script.speed
    if script.rates is None:
        return np.asarray(np.maximum(np.rint(scaled), 1), np.int64)
    return whole_steps(scaled, script.rates)


def _shifted(pitch: Floats, semitones: Floats | None, frames: npt.NDArray[np.int64]) -> Floats:
    if semitones is None:
        return pitch
    steps = np.pad(np.repeat(semitones, 2 * frames), 1, "edge")
    glide = np.convolve(steps, np.array([0.25, 0.5, 0.25], np.float32), "valid")
    return np.where(pitch > VOICED_HZ, pitch * np.exp2(glide / 12), pitch)


def decode(decoder: Network, plans: Sequence[ClipPlan], control: StepControl) -> list[Floats]:
    """The generator's input for each."""
    x, mask = padded([_spread(each.sounds, each.frames) for each in plans])
    feed = {
        "x": x,
        "mask": mask,
        "style": np.stack([each.script.style[None, :STYLE] for each in plans]),
        "pitch": padded([each.pitch.reshape(-1, 2) for each in plans])[0],
        "energy": padded([each.energy.reshape(-1, 2) for each in plans])[0],
    }
    outputs = decoder.run(feed, control)[0]
    return [rows[: len(each.pitch)].copy() for rows, each in zip(outputs, plans, strict=True)]


def padded(arrays: Sequence[np.ndarray], length: int = 0) -> tuple[np.ndarray, Floats]:
    """One batch of at least `length` rows, and its mask."""
    length = max(length, *map(len, arrays))
    batch = np.zeros((len(arrays), length, *arrays[0].shape[1:]), arrays[0].dtype)
    mask = np.zeros((len(arrays), length, 1), np.float32)
    for row, array in enumerate(arrays):
        batch[row, : len(array)], mask[row, : len(array)] = array, 1
    return batch, mask


def _spread(rows: Floats, frames: npt.NDArray[np.int64]) -> Floats:
    return np.repeat(rows[: len(frames)], frames, axis=0)
