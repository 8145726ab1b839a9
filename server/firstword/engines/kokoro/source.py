"""The generator's excitation: harmonics of the pitch, as short spectra."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from firstword.audio import Floats

SAMPLE_RATE = 24000
ROW = 300  # Samples for each value of pitch.
BINS, SPAN, HOP = 11, 20, 5
VOICED_HZ = 10
AMPLITUDE = 0.1
# As it was for the predictor's examples, so that another machine's rounding cannot matter.
SOURCE = Path(__file__).with_name("data") / "source.npz"


@dataclass(frozen=True)
class Source:
    """The network reads the phases of bins that hold only rounding error, so the published
    transform's errors count. `basis` and `unvoiced` are measured from it."""

    mix: Floats  # Each harmonic's weight, and then a bias.
    basis: Floats  # [SPAN, 2 * BINS]: the real parts, and then the imaginary ones.
    unvoiced: Floats  # The spectrum where there are no harmonics.

    def spectra(self, pitch: Floats) -> Floats:
        """Rows of sizes and then phases. The published graph has one more, before the first."""
        voiced = pitch > VOICED_HZ
        wave = np.zeros((len(pitch), ROW), np.float32)
        wave[voiced] = (self.mix[:-1] * AMPLITUDE) @ self._harmonics(pitch, voiced)
        padded = np.pad(np.tanh(wave.ravel() + self.mix[-1]), SPAN // 2, "reflect")
        frames = np.lib.stride_tricks.sliding_window_view(padded, SPAN)[HOP::HOP]
        frames = frames.reshape(len(pitch), -1, SPAN)

        near = np.convolve(voiced, np.ones(3))[1:-1] > 0
        parts = frames[near] @ self.basis  # Many small products, which start no BLAS threads.
        found = polar(parts[..., :BINS], parts[..., BINS:])
        found[(frames[..., 1] == frames[..., -1])[near] & (found[..., 2] < 1e-6)] = self.unvoiced
        spectra = np.tile(self.unvoiced, (len(pitch), ROW // HOP, 1))
        spectra[near] = found
        return spectra.reshape(-1, 2 * BINS)

    def _harmonics(self, pitch: Floats, voiced: np.ndarray) -> Floats:
        """[voiced rows, harmonics, ROW], with phases rounded as in the published graph."""
        steps = pitch[:, None] * np.arange(1, len(self.mix), dtype=np.float32) / SAMPLE_RATE
        phases = (np.cumsum(steps % 1, axis=0) * 2 * np.pi * ROW)[..., None]
        rows = np.flatnonzero(voiced)
        samples = (rows[:, None] * ROW + np.arange(ROW)).astype(np.float32)
        places = np.clip((samples + 0.5) / ROW - 0.5, 0, len(pitch) - 1)
        halves = []
        for half, step in zip(np.split(places, 2, axis=1), (-1, 0), strict=True):
            left = np.maximum(rows + step, 0)
            share = (half - left[:, None].astype(np.float32))[:, None]
            right = np.minimum(left + 1, len(pitch) - 1)
            halves.append(phases[left] * (1 - share) + phases[right] * share)
        turns = np.concatenate(halves, axis=2, dtype=np.float64) / (2 * np.pi)
        sines: Floats = np.sin((turns - np.rint(turns)).astype(np.float32) * (2 * np.pi))
        return sines


def polar(real: Floats, imaginary: Floats) -> Floats:
    size = np.sqrt(real * real + imaginary * imaginary)
    return np.concatenate([size, np.arctan2(imaginary, real)], axis=-1)
