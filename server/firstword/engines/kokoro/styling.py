"""What a voice's style makes of the generator's norms.

Statistics are [2, channels of all norms]: the means, and the logarithms of the spreads.
"""

from pathlib import Path

import numpy as np

from firstword.audio import Floats
from firstword.engines.kokoro.front import STYLE
from firstword.runtimes import Feed

STYLING_FILE = "styling.npz"
BLOCK_NORMS = 6


class Styling:
    """Unlike matrix products, its `einsum`s wake no BLAS threads to spin beside the workers."""

    def __init__(self, folder: Path) -> None:
        with np.load(folder / STYLING_FILE) as stored:
            self._maps: Floats = stored["maps"]  # From a style and a 1 to the gains and shifts.
            # For each stage with norms, the convolution after each norm: the sums of its taps, as
            # [norms, in, out], and its bias.
            count = len(stored) // 2
            self._convs = [(stored[f"sums{i}"], stored[f"biases{i}"]) for i in range(count)]
        self._ends = np.cumsum([biases.size for _, biases in self._convs])[:-1]

    def affines(self, style: Floats) -> Floats:
        """[2, channels of all norms]: the gains and the shifts that follow the norms."""
        found: Floats = np.einsum("s,stc->tc", np.append(style[:STYLE], np.float32(1)), self._maps)
        return found

    def terms(self, affines: Floats, statistics: Floats | None = None) -> Feed:
        """Each norm, with its style, as one multiply-add. A graph that measures needs no more."""
        if statistics is not None:
            gains = affines[0] * np.exp(-statistics[1])
            affines = np.stack([gains, affines[1] - statistics[0] * gains])
        return {f"terms{i}": part.copy() for i, part in enumerate(self._by_stage(affines))}

    def gaussian_statistics(self, affines: Floats) -> Floats:
        """The part of the means that the style would give if each norm's output were Gaussian."""
        means = []
        for (gain, shift), (sums, biases) in zip(self._by_stage(affines), self._convs, strict=True):
            damping = np.exp(-np.minimum(2 * np.square(np.pi * gain), 30))
            snake = shift + (1 - damping * np.cos(2 * np.pi * shift)) / (2 * np.pi)
            made = np.einsum("ni,nio->no", snake, sums) + biases
            made = made.reshape(-1, BLOCK_NORMS, made.shape[1])
            made[:, 1::2] = made[:, 1::2].cumsum(axis=1)  # These are added to the block's input.
            means.append(np.pad(made[:, :-1], [(0, 0), (1, 0), (0, 0)]).ravel())
        mean = np.concatenate(means)
        return np.stack([mean, np.zeros_like(mean)])

    def importance(self, affines: Floats, stages: tuple[float, ...]) -> Floats:
        """Roughly how strongly an error in each statistic is heard, given each stage's weight."""
        columns = []
        for (gain, _), (sums, _), weight in zip(
            self._by_stage(affines), self._convs, stages, strict=True
        ):
            effect = np.abs(gain) * np.linalg.norm(sums, axis=2)
            effect /= np.median(effect, axis=1, keepdims=True)
            columns.append(weight * np.maximum(effect, 0.1).ravel())
        return np.concatenate(columns, dtype=np.float32)

    def _by_stage(self, values: Floats) -> list[Floats]:
        parts = zip(np.split(values, self._ends, axis=1), self._convs, strict=True)
        return [part.reshape(2, *biases.shape) for part, (_, biases) in parts]
