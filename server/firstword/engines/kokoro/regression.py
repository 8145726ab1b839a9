"""Solves the predictor's regressions.

`python -m firstword_bench.kokoro_examples` makes the examples that are shipped.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from firstword.audio import Floats
from firstword.engines.kokoro.predictor import FeatureSpace, Predictor, Regression, read, similarity

RIDGE = 1e-4
REACH = 1.25  # Times the distance from the loneliest example to its nearest neighbour.


def from_examples(path: Path) -> Predictor:
    """The file has each example's place and scores. Those are smaller than the solution."""
    with np.load(path) as stored:
        places, scores, basis = (
            unpacked(stored[name], stored[f"{name}_step"]) for name in ("places", "scores", "basis")
        )
        basis *= stored["units"]
        usual = stored["usual"]
    distances = _distances(places)
    weights = np.linalg.solve(kernel(places), scores).astype(np.float32)
    reach = REACH * np.partition(distances, 1, axis=1)[:, 1].max()
    regression = Regression(places, weights, basis, np.array(reach, np.float32))
    return Predictor(read(FeatureSpace, path), usual, (regression,))


def correction(
    predictor: Predictor, places: Sequence[Floats], targets: Sequence[Floats]
) -> Regression:
    """What to add to a predictor to get the one that had these examples too."""
    (shipped,) = predictor.regressions
    errors = np.stack(targets) - np.stack([predictor.predict(place)[0] for place in places])
    every = np.concatenate([shipped.places, places])
    weights = np.linalg.solve(kernel(every), np.eye(len(every), len(places), -len(shipped.places)))
    return Regression(every, weights.astype(np.float32), errors, shipped.reach)


def kernel(places: Floats) -> np.ndarray:
    return np.asarray(similarity(_distances(places)) + RIDGE * np.eye(len(places)))


def _distances(places: Floats) -> np.ndarray:
    exact = places.astype(np.float64)
    products = exact @ exact.T
    squares = np.diag(products)
    return np.asarray(np.sqrt(np.maximum(squares + squares[:, None] - 2 * products, 0)))


def packed(values: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Whole steps, with their high and low bytes apart. The high ones then compress away."""
    steps = np.rint(values / step).clip(-30000, 30000).astype(np.int16)
    high = (steps + 128) >> 8
    return np.stack([high, steps - (high << 8)]).astype(np.int8, order="C")


def unpacked(parts: np.ndarray, step: Floats) -> Floats:
    return np.asarray((parts[0] * np.float32(256) + parts[1]) * step, np.float32)
