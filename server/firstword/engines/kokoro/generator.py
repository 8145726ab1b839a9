"""From prosody to samples: in windows given a clip's statistics, or whole while measuring them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from firstword.audio import Floats
from firstword.engines.kokoro.front import STYLE, Prosody, bucket, decode, padded
from firstword.engines.kokoro.predictor import features
from firstword.engines.pipeline import Pipeline, Run
from firstword.engines.prepared import Prepared
from firstword.engines.window_pipeline import Rows, WindowPipeline, WindowRun
from firstword.engines.windows import Stage, Window
from firstword.runtimes import Feed, Network, StepControl
from firstword.runtimes.backends import Backend

STYLING_FILE = "styling.npy"
EARLY_STAGES = 3  # Those at the lower rate: a third of the work, and most of a predictor's error.
SHORT_FRAMES = 64  # A clip of a word or two is the hardest to predict and the cheapest to measure.
ROW_WEIGHT = 8  # A row is about this many of Piper's frames in arithmetic.


def stage_file(index: int, *, measure: bool = False) -> str:
    return f"{'measure' if measure else 'stage'}{index}.onnx"


class Generator:
    """Statistics are [2, channels of all norms]: the means, and the logarithms of the spreads."""

    def __init__(self, graphs: Prepared, backend: Backend, *, measure_all: bool = False) -> None:
        self.backend, folder = backend, graphs.folder
        self._stages = [Stage(**stage) for stage in graphs.facts["stages"]]
        if backend.bfloat16:  # Longer windows waste less on margins, and still end as soon.
            self._stages = [
                replace(stage, shorter=stage.sizes, longest=stage.longest * 3 // 2)
                for stage in self._stages
            ]
        self._norms: list[list[int]] = graphs.facts["norms"]  # Count and channels, by stage.
        self._styling: Floats = np.load(folder / STYLING_FILE)
        self._decoder = backend.load(folder / "decoder.onnx")
        self._summary = Backend().load(folder / "summary.onnx")
        *paths, last = (folder / stage_file(i) for i in range(len(self._stages)))
        self.pipeline: Pipeline[Any]
        self._measuring: list[Network] = []
        self._least_rows = 0  # What a clip is padded to for measuring.
        # Rounding the spectra or the samples to 16 bits would be audible as noise.
        if backend.runtime == "torch":
            self._load_on_torch([*paths, last], measure_all=measure_all)
        else:
            networks = [*map(backend.load, paths), Backend().load(last)]
            self.pipeline = WindowPipeline(self._stages, networks)
            for index, network in enumerate(networks[: None if measure_all else EARLY_STAGES]):
                path = folder / stage_file(index, measure=True)  # Only stages with norms have one.
                self._measuring.append(backend.load(path) if path.exists() else network)

    def _load_on_torch(self, paths: list[Path], *, measure_all: bool) -> None:
        """With `measure_all` it only measures. Otherwise short clips take one captured shape."""
        from firstword.engines.slot_pipeline import SlotPipeline
        from firstword.runtimes.pytorch.network import TorchNetwork

        if not measure_all:
            self._least_rows = 2 * SHORT_FRAMES
            self.pipeline = SlotPipeline(
                self._stages, paths, self.backend, exact_end=True, weight=ROW_WEIGHT
            )
        length = self._least_rows
        for index, path in enumerate(paths[: None if measure_all else EARLY_STAGES]):
            twin = path.with_name(stage_file(index, measure=True))
            graph = twin if twin.exists() else path
            self._measuring.append(TorchNetwork(graph, self.backend.device, length))
            length *= self._stages[index].factor

    def decode(self, prosodies: Sequence[Prosody], control: StepControl) -> list[Floats]:
        return decode(self._decoder, prosodies, control)

    def features(self, prosody: Prosody, rows: Floats, control: StepControl) -> list[Floats]:
        return features(prosody, self._summary.run({"x": rows[None]}, control)[0][0])

    def begin(self, prosody: Prosody, rows: Floats, spectra: Floats, statistics: Floats) -> Run:
        terms = self._terms(prosody.script.style, statistics)
        run: Run = self.pipeline.begin(rows, terms, self._tracks(spectra), prosody.audible)
        return run

    def begin_short(
        self,
        prosody: Prosody,
        rows: Floats,
        spectra: Floats,
        statistics: Floats,
        control: StepControl,
    ) -> Run:
        """Takes a clip through its early stages at once, with their true statistics."""
        early, measured = self.measure(prosody, rows, spectra, control, EARLY_STAGES)
        if self.backend.runtime == "torch":  # Its stages are one launch, which cannot start midway.
            statistics = np.concatenate([early, statistics[:, early.shape[1] :]], axis=1)
            return self.begin(prosody, rows, spectra, statistics)
        run = self.begin(prosody, rows, spectra, statistics)
        assert isinstance(run, WindowRun)
        run.inputs[EARLY_STAGES], length = Rows(measured.copy()), len(rows)
        for index, stage in enumerate(self._stages[:EARLY_STAGES]):
            run.progress.record(Window(index, 0, length, range(length)))
            length *= stage.factor
        return run

    def measure(
        self,
        prosody: Prosody,
        rows: Floats,
        spectra: Floats,
        control: StepControl,
        stages: int | None = None,
    ) -> tuple[Floats, Floats]:
        """A whole clip's true statistics, and the rows that come out of the last stage."""
        terms = self._terms(prosody.script.style, np.zeros((2, 1), np.float32))
        length, moments = max(2 * bucket(len(rows) // 2), self._least_rows), []
        for stage, network in zip(self._stages[:stages], self._measuring, strict=False):
            feed = {name: terms[name][None] for name in network.inputs & terms.keys()}
            for name, track in (self._tracks(spectra) | {"x": rows}).items():
                if name in network.inputs:
                    feed[name], feed["mask"] = padded([track], length)
            y, *found = network.run({name: feed[name] for name in network.inputs}, control)
            rows = stage.aligned(y[0], length)[: len(rows) * stage.factor]
            length *= stage.factor
            moments += [each[0] for each in found]
        mean, spread = np.concatenate(moments, axis=1)
        return np.stack([mean, np.log(spread)]), rows

    def _terms(self, style: Floats, statistics: Floats) -> Feed:
        """Each norm, with its style, as one multiply-add."""
        # Unlike a matrix product, this wakes no BLAS threads to spin beside the workers.
        terms = np.einsum("s,stc->tc", np.append(style[:STYLE], np.float32(1)), self._styling)
        terms[0] *= np.exp(-statistics[1])
        terms[1] -= statistics[0] * terms[0]
        parts = np.split(terms, np.cumsum(np.prod(self._norms, axis=1))[:-1], axis=1)
        return {
            f"terms{index}": part.reshape(2, *shape).copy()
            for index, (part, shape) in enumerate(zip(parts, self._norms, strict=True))
        }

    def _tracks(self, spectra: Floats) -> dict[str, Floats]:
        stride = self._stages[2].factor
        return {"source0": spectra.reshape(len(spectra) // stride, -1), "source1": spectra}
