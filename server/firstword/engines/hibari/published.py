"""The model as its maker runs it, which ours is checked against."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from hibari import dsp

from firstword.audio import Floats
from firstword.engines.hibari.frames import noise_order, noise_table
from firstword.runtimes import StepControl
from firstword.runtimes.onnx_runtime import OnnxNetwork


class PublishedModel:
    def __init__(self, model: Path) -> None:
        self._network = OnnxNetwork(model, threads=1)

    def spectra(self, ids: Sequence[int]) -> list[Floats]:
        """The five parts of each frame's spectrum, and then its pitch."""
        feed: dict[str, Any] = {"ids": np.array([ids], np.int64), "speed": np.ones(1, np.float32)}
        return [output[0] for output in self._network.run(feed, StepControl())]


def published_audio(spectra: Sequence[Floats], seed: int) -> Floats:
    """With the noise that we use for that seed."""
    audio: Floats = dsp.synth(*spectra, _Noise(seed))
    return audio


class _Noise:
    """Stands in for NumPy's generator."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def standard_normal(self, shape: tuple[int, int], dtype: type[np.float32]) -> Floats:
        spectra = noise_table()[noise_order(self._seed, range(shape[1] // 2))]
        return np.ascontiguousarray(spectra.T).view(dtype)
