"""A Piper voice from phoneme ids to samples: streamed, or by its published graph."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from firstword.audio import Floats
from firstword.engines.pipeline import Run, StageGraph, load_pipeline, render
from firstword.engines.prosody import Steps, whole_steps
from firstword.engines.windows import Stage
from firstword.runtimes import Copies, StepControl
from firstword.runtimes.backends import Backend
from firstword.runtimes.onnx_runtime import OnnxNetwork

ENCODER_FILE = "encoder.onnx"
OPENING_FRAMES = 12  # The short windows fit a first step of this much audio.
LONGEST_ID_FRAMES = 400  # Bounds what a freak duration can cost.


def stage_file(index: int) -> str:
    return f"stage{index}.onnx"


@dataclass(frozen=True)
class Script:
    """Everything that the model is given for one segment."""

    ids: Sequence[int]
    speaker: int = 0
    length_scale: float = 1.0
    speed: float = 1.0
    noise: float = 0.0
    duration_noise: float = 0.0
    seed: int = 0
    rates: Sequence[float] = ()  # For each id, in place of `speed`.


@dataclass(frozen=True)
class Plan:
    """For each id: how long it lasts, and the distribution that its frames are drawn from."""

    frames: Steps
    mean: Floats
    spread: Floats

    def joined(self, stop: int, later: "Plan", start: int) -> "Plan":
        return Plan(
            np.concatenate([self.frames[:stop], later.frames[start:]]),
            np.concatenate([self.mean[:stop], later.mean[start:]]),
            np.concatenate([self.spread[:stop], later.spread[start:]]),
        )

    def latent(self, script: Script) -> Floats:
        """A frame's noise depends only on the seed and its place, so a later plan has the same."""
        latent = np.repeat(self.mean, self.frames, axis=0)
        if script.noise:
            random = np.random.default_rng([1, script.seed])
            noise = random.standard_normal(latent.shape, np.float32)
            latent += noise * np.repeat(self.spread * script.noise, self.frames, axis=0)
        return latent


class StreamedNetwork:
    def __init__(self, folder: Path, stages: list[dict[str, Any]], backend: Backend) -> None:
        self.folder, self.stages = folder, [Stage(**stage) for stage in stages]
        self.samples_per_frame = int(np.prod([stage.factor for stage in self.stages]))
        # Always float32: a duration that rounds the other way shifts all the audio after it.
        with ThreadPoolExecutor(1) as beside:  # The two take about as long to load.
            encoder = beside.submit(backend.plain.load, folder / ENCODER_FILE, Copies.ONE)
            self.pipeline = load_pipeline(self._graphs(backend), backend)
        self._encoder = encoder.result()

    def _graphs(self, backend: Backend) -> list[StageGraph]:
        graphs, rate = [], 1
        for index, stage in enumerate(self.stages):
            path = self.folder / stage_file(index)
            if backend.runtime == "onnx" or rate == 1:
                # ONNX Runtime takes any length. At the frame rate, where most of the weights are,
                # it also beats OpenVINO, and in a third of the memory.
                own = backend if backend.runtime == "onnx" else Backend(int8=backend.int8)
                copies = Copies.ALL if own is backend else Copies.FEW
                longer = replace(stage, longest=2 * stage.longest, any_length=True)
                graphs.append(StageGraph(longer, path, backend=own, copies=copies))
            else:
                graphs.append(
                    StageGraph(stage, path, copies=Copies.PER_WORKER, lengths=stage.sizes)
                )
            rate *= stage.factor
        return graphs

    def plan(self, scripts: Sequence[Script], control: StepControl) -> list[Plan]:
        shape = len(scripts), max(len(script.ids) for script in scripts)
        feed: dict[str, npt.NDArray[Any]] = {
            "ids": np.zeros(shape, np.int64),
            "mask": np.zeros((*shape, 1), np.float32),
            "noise": np.zeros((*shape, 2), np.float32),
            "speaker": np.array([script.speaker for script in scripts], np.int64),
        }
        for row, script in enumerate(scripts):
            count, random = len(script.ids), np.random.default_rng(script.seed)
            feed["ids"][row, :count], feed["mask"][row, :count] = script.ids, 1
            feed["noise"][row, :count] = random.standard_normal((count, 2)) * script.duration_noise
        outputs = self._encoder.run(feed, control)

        plans = []
        for script, mean, spread, durations in zip(scripts, *outputs, strict=True):
            count = len(script.ids)
            own = np.ceil(durations[:count, 0] * script.length_scale)
            rates = np.array(script.rates or [script.speed] * count, np.float32)
            frames = whole_steps(own, rates, LONGEST_ID_FRAMES)
            plans.append(Plan(frames, mean[:count].copy(), spread[:count].copy()))
        return plans

    def begin(self, plan: Plan, script: Script, first_sample: int = 0) -> Run:
        latent = plan.latent(script)
        wanted = range(first_sample, len(latent) * self.samples_per_frame)
        speaker = {"speaker": np.array(script.speaker, np.int64)}
        run: Run = self.pipeline.begin(latent, speaker, wanted=wanted)
        return run

    def advance(self, runs: Sequence[Run], samples: int, control: StepControl) -> list[Floats]:
        """Less than the opening costs as much, and leading silence would force a second pass."""
        least = OPENING_FRAMES * self.samples_per_frame
        return self.pipeline.advance(runs, max(samples, least), control)

    def render(self, script: Script, control: StepControl) -> Floats:
        return render(self.pipeline, self.begin(self.plan([script], control)[0], script), control)


class PublishedNetwork:
    """The graph as its makers ship it. It draws its own noise, so a seed has no effect."""

    def __init__(self, model: Path) -> None:
        self._network = OnnxNetwork(model, one_copy=True)

    def render(self, script: Script, control: StepControl) -> Floats:
        scales = [script.noise, script.length_scale / script.speed, script.duration_noise]
        feed: dict[str, npt.NDArray[Any]] = {
            "input": np.array([script.ids], np.int64),
            "input_lengths": np.array([len(script.ids)], np.int64),
            "scales": np.array(scales, np.float32),
        }
        if "sid" in self._network.inputs:
            feed["sid"] = np.array([script.speaker], np.int64)
        return self._network.run(feed, control)[0].ravel()
