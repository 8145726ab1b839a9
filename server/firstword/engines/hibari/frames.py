"""The model's units of time, and the excitation that each frame is given."""

import random

import numpy as np
import numpy.typing as npt

from firstword.audio import Floats

SAMPLE_RATE = 24000
HOP = 300  # Samples in a frame.
STEP = 2 * HOP  # Durations count steps of two frames.
FFT_SIZE = 4 * HOP
VOICED_HZ = 40.0  # Below this pitch there are no pulses.
NOISE_FRAMES = 251  # A prime, so that any stride visits them all: about three seconds' worth.


def noise_table() -> npt.NDArray[np.complex64]:
    """Spectra of white noise. Looking one up costs far less than drawing it."""
    shape = NOISE_FRAMES, FFT_SIZE // 2 + 1, 2
    return np.random.default_rng(0).standard_normal(shape, np.float32).view(np.complex64)[..., 0]


def noise_order(seed: int, frames: range) -> npt.NDArray[np.int64]:
    """Which of the table's spectra each frame takes."""
    stride, start = divmod(seed % (NOISE_FRAMES * (NOISE_FRAMES - 1)), NOISE_FRAMES)
    return (np.arange(frames.start, frames.stop) * (stride + 1) + start) % NOISE_FRAMES


def any_seed() -> int:
    return random.getrandbits(32)


def pulse_track(pitch: Floats) -> Floats:
    """From each frame's middle to the next's: the phase in turns, and the pitch at either end.

    Pitch runs straight between them, so the phase is a parabola and needs no running sum. The
    published phase runs no slower than `VOICED_HZ`. That counts only up to where pulses resume.
    """
    track = np.empty((len(pitch), 3))
    start, end = track[:, 1], track[:, 2]
    start[:], end[:-1], end[-1] = pitch, pitch[1:], pitch[-1]
    shortfalls = np.maximum(VOICED_HZ - track[:, 1:], 0)
    both = shortfalls[:, 0] + shortfalls[:, 1]
    # The mean of what the floor adds: over a triangle where the pitch crosses it.
    added = both * both / np.maximum(np.maximum(np.abs(end - start), both), 1e-9) / 2
    turns = ((start + end) / 2 + added) * (HOP / SAMPLE_RATE)
    opening = max(pitch[0], VOICED_HZ) * (HOP / 2 / SAMPLE_RATE)
    before = np.cumsum(turns) - turns + opening
    track[:, 0] = (before + (end > start) * added * (HOP / SAMPLE_RATE)) % 1
    return track.astype(np.float32)


def pulse_rows(pitch: Floats, frames: slice) -> Floats:
    """For each of these frames, the track two frames before it and then one after it."""
    track = np.zeros((len(pitch) + 3, 3), np.float32)
    track[2:-1] = pulse_track(pitch)
    return np.concatenate([track[:-3][frames], track[3:][frames]], axis=1)
