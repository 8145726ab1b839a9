"""From a clip's plan to samples: in windows given its statistics, or whole while measuring them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from firstword.audio import Floats
from firstword.engines.kokoro.front import ClipPlan, decode, padded
from firstword.engines.kokoro.predictor import Predictor, features, read
from firstword.engines.kokoro.source import SOURCE, Source
from firstword.engines.kokoro.styling import Styling
from firstword.engines.pipeline import Run, StageGraph, load_pipeline
from firstword.engines.prepared import Prepared
from firstword.engines.windows import HeadStart, Stage
from firstword.runtimes import Copies, StepControl
from firstword.runtimes.backends import PLAIN, Backend

EARLY_STAGES = 3  # Those at the lower rate: a third of the work, and most of the predictor's error.
SHORT_FRAMES = 64  # A clip of a word or two is the hardest to predict and the cheapest to measure.
SHORTEST_FRAMES = 36  # Under a second, with its silence: even the late stages are too uncertain.
ROW_WEIGHT = 8  # A row is about this many of Piper's frames in arithmetic.


def stage_file(index: int, *, measure: bool = False) -> str:
    return f"{'measure' if measure else 'stage'}{index}.onnx"


@dataclass(frozen=True)
class Clip:
    """All that the generator's stages take, but for the statistics."""

    plan: ClipPlan
    rows: Floats
    tracks: dict[str, Floats]
    affines: Floats


class Generator:
    def __init__(
        self, graphs: Prepared, backend: Backend, tuned: Path | None = None, *, streams: bool = True
    ) -> None:
        """`tuned` has the stages for ONNX Runtime. Unless it `streams`, it can only measure.

        Whole clips never run in OpenVINO, which would compile for each new length while a listener
        waits, and keep the memory of the longest.
        """
        self.backend, folder, plain = backend, graphs.folder, backend.plain
        self._decoder = replace(plain, int8=backend.int8).load(folder / "decoder.onnx", Copies.ONE)
        self._summary = PLAIN.load(folder / "summary.onnx", Copies.ONE)
        self.styling, self._source = Styling(folder), read(Source, SOURCE)
        self._stages = [Stage(**stage) for stage in graphs.facts["stages"]]
        self._least_rows = length = 2 * SHORT_FRAMES * plain.records_shapes
        self._measuring = []
        for index, stage in enumerate(self._stages):
            path = (tuned or folder) / stage_file(index)
            twin = path.with_name(stage_file(index, measure=True))  # If it has norms.
            lengths = [length] if length else []
            self._measuring.append(plain.load(twin if twin.exists() else path, Copies.ONE, lengths))
            length *= stage.factor
        if streams:
            parts = [self._part(i, folder, tuned or folder) for i in range(len(self._stages))]
            self.pipeline = load_pipeline(parts, backend, ROW_WEIGHT)

    def _part(self, index: int, folder: Path, tuned: Path) -> StageGraph:
        stage, backend, name = self._stages[index], self.backend, stage_file(index)
        # Rounding the last stage's spectra or samples to 16 bits would be audible as noise.
        exact = index == len(self._stages) - 1
        # Overlap-save is as quick as bfloat16 there, and shares its weights with measuring.
        early = index < EARLY_STAGES and not backend.has_matrix_unit
        if not (backend.runtime == "onnx" or exact or early):
            return StageGraph(stage, folder / name)
        copies = Copies.ALL if index else Copies.ONE  # The first has little to do.
        fitted = replace(stage, any_length=True)
        return StageGraph(fitted, tuned / name, exact, backend.plain, copies)

    def decode(self, plans: Sequence[ClipPlan], control: StepControl) -> list[Clip]:
        clips = []
        for plan, rows in zip(plans, decode(self._decoder, plans, control), strict=True):
            spectra = self._source.spectra(plan.pitch)
            strided = spectra.reshape(len(spectra) // self._stages[2].factor, -1)
            tracks = {"source0": strided, "source1": spectra}
            clips.append(Clip(plan, rows, tracks, self.styling.affines(plan.script.style)))
        return clips

    def features(self, clip: Clip, control: StepControl) -> list[Floats]:
        return features(clip.plan, self._summary.run({"x": clip.rows[None]}, control)[0][0])

    def predict(self, clip: Clip, predictor: Predictor, control: StepControl) -> Floats | None:
        """Its statistics. None for a clip unlike any that the predictor has seen."""
        rest, trusted = predictor.predict(predictor.space.place(self.features(clip, control)))
        return self.styling.gaussian_statistics(clip.affines) + rest if trusted else None

    def begin(self, clip: Clip, statistics: Floats, control: StepControl) -> Run:
        """A short clip goes through its early stages at once, with their true statistics."""
        head_start = None
        if stages := self._stages_to_measure(clip.plan):
            early, rows = self.measure(clip, control, stages)
            statistics = np.concatenate([early, statistics[:, early.shape[1] :]], axis=1)
            head_start = HeadStart(stages, rows.copy())
        terms = self.styling.terms(clip.affines, statistics)
        run: Run = self.pipeline.begin(clip.rows, terms, clip.tracks, clip.plan.audible, head_start)
        return run

    def _stages_to_measure(self, plan: ClipPlan) -> int:
        frames = plan.frames.sum()
        if frames <= SHORTEST_FRAMES:
            return len(self._stages) - 1
        return EARLY_STAGES if frames * min(plan.script.speed, 1) <= SHORT_FRAMES else 0

    def whole(self, clip: Clip, control: StepControl) -> Floats:
        audible = clip.plan.audible
        return self.measure(clip, control)[1][audible.start : audible.stop, 0].copy()

    def measure(
        self, clip: Clip, control: StepControl, stages: int | None = None
    ) -> tuple[Floats, Floats]:
        """A whole clip's true statistics, and the rows that come out of the last stage."""
        terms, rows = self.styling.terms(clip.affines), clip.rows
        length, moments = max(len(rows), self._least_rows), []
        for stage, network in zip(self._stages[:stages], self._measuring, strict=False):
            feed = {name: terms[name][None] for name in network.inputs & terms.keys()}
            for name, track in (clip.tracks | {"x": rows}).items():
                if name in network.inputs:
                    feed[name], feed["mask"] = padded([track], length)
            y, *found = network.run({name: feed[name] for name in network.inputs}, control)
            rows = stage.aligned(y[0], length)[: len(rows) * stage.factor]
            length *= stage.factor
            moments += [each[0] for each in found]
        mean, spread = np.concatenate(moments, axis=1)
        return np.stack([mean, np.log(spread)]), rows
