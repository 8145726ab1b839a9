"""Predicts the statistics of the generator's norms before it runs, for any voice.

A clip is placed in a space of features, among example clips whose statistics were measured, and
kernel ridge regression interpolates between those.
"""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from firstword.audio import Floats
from firstword.engines.kokoro.front import STYLE, ClipPlan
from firstword.engines.kokoro.source import VOICED_HZ

MOST_LOG_MEL_DB = 1.3
PREDICTOR_FILE = "predictor.npz"
SHIPPED = Path(__file__).with_name("data") / "examples.npz"

T = TypeVar("T")


def features(plan: ClipPlan, summary: Floats) -> list[Floats]:
    """In groups: the summary of the generator's input, style, pitch, energy, and the rest."""
    voiced, rows = plan.pitch > VOICED_HZ, len(plan.pitch)
    pitch = _histogram(np.log2(plan.pitch[voiced]), 5.6, 9, 24, rows)
    energy = _histogram(plan.energy, -10, 10, 14, rows)
    share = voiced.mean()
    rest = [share, share**2, np.diff(voiced).mean(), np.log(rows), 50 / rows]
    return [*summary, plan.script.style[:STYLE], pitch, energy, np.array(rest, np.float32)]


def _histogram(values: Floats, low: float, high: float, bins: int, rows: int) -> Floats:
    centres, width = np.linspace(low, high, bins, retstep=True, dtype=np.float32)
    distances = (np.clip(values, low, high)[:, None] - centres) / width
    counts = np.exp(-np.minimum(np.square(distances) / 2, 30)).sum(axis=0)
    return np.asarray(counts / rows, np.float32)


def similarity(distances: np.ndarray) -> np.ndarray:
    """Matérn's kernel of order 3/2. It is near 1 for all clips, so it needs float64."""
    exact = distances.astype(np.float64)
    return np.asarray((1 + exact) * np.exp(-exact))


@dataclass(frozen=True)
class FeatureSpace:
    centre: Floats
    scale: Floats
    axes: Floats  # [kept, values of the summary]: its main directions, which stand in for it.

    def place(self, groups: list[Floats]) -> Floats:
        weighed = (np.concatenate(groups) - self.centre) * self.scale
        summary, others = np.split(weighed, [self.axes.shape[1]])
        return np.concatenate([np.einsum("ks,s->k", self.axes, summary), others])


@dataclass(frozen=True)
class Regression:
    places: Floats  # [examples, features]
    weights: Floats  # [examples, rank]
    basis: Floats  # [rank, 2, channels of all norms]
    reach: Floats  # How far from its nearest example it can be trusted.

    def distances(self, place: Floats) -> Floats:
        offsets = self.places - place
        found: Floats = np.sqrt(np.einsum("ef,ef->e", offsets, offsets))
        return found

    def at(self, distances: Floats) -> Floats:
        # Unlike matrix products, these wake no BLAS threads to spin beside the workers.
        scores = np.einsum("e,er->r", similarity(distances), self.weights).astype(np.float32)
        found: Floats = np.einsum("r,rsc->sc", scores, self.basis)
        return found


@dataclass(frozen=True)
class Predictor:
    """It gives what is left of the statistics after `Styling.gaussian_statistics`."""

    space: FeatureSpace
    usual: Floats
    regressions: tuple[Regression, ...]  # The shipped one, and any correction for one voice.

    @classmethod
    def load(cls, folder: Path) -> "Predictor":
        path = folder / PREDICTOR_FILE
        with np.load(path) as stored:
            return cls(read(FeatureSpace, path), stored["usual"], (read(Regression, path),))

    def save(self, folder: Path) -> None:
        arrays = asdict(self.space) | vars(self.regressions[0])
        np.savez(folder / PREDICTOR_FILE, usual=self.usual, **arrays)

    def corrected(self, correction: Regression) -> "Predictor":
        return replace(self, regressions=(*self.regressions, correction))

    def predict(self, place: Floats) -> tuple[Floats, bool]:
        """Also whether the clip is like enough to an example for that to be trusted."""
        pairs = [(each, each.distances(place)) for each in self.regressions]
        trusted = any(distances.min() <= each.reach for each, distances in pairs)
        return sum((each.at(distances) for each, distances in pairs), self.usual), trusted


def read(kind: type[T], path: Path) -> T:
    """A dataclass of arrays, from a file that has one for each field."""
    fields: dict[str, Any] = vars(kind)["__dataclass_fields__"]
    with np.load(path) as stored:
        return kind(*(stored[name] for name in fields))
