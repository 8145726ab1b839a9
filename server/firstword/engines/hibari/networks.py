"""A hibari voice from phoneme ids to samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from firstword.audio import Floats
from firstword.engines.hibari.frames import HOP, VOICED_HZ, noise_order, pulse_rows
from firstword.engines.hibari.timing import LEAD_FRAMES
from firstword.engines.pipeline import Run, StageGraph, load_pipeline
from firstword.engines.prosody import Steps, whole_steps
from firstword.engines.windows import Stage
from firstword.runtimes import Copies, Network, StepControl
from firstword.runtimes.backends import Backend

ENCODER, PROSODY, DECODER, WAVEFORM = "encoder.onnx", "prosody.onnx", "decoder.onnx", "wave.onnx"
# In frames. The waveform's tensors are wide, and a longer window would not fit a core's cache.
LONGEST_WINDOWS = 400, 124


@dataclass(frozen=True)
class Script:
    """What the model is given for one segment."""

    ids: Sequence[int]
    rates: Floats | None = None  # For each id, as are the semitones. None: the voice's own.
    semitones: Floats | None = None


@dataclass(frozen=True)
class Plan:
    """What the decoder is given for one segment."""

    steps: Steps  # For each id. The rest are for each frame.
    features: Floats
    pitch: Floats
    energy: Floats


class Networks:
    """Each runs on one core: a step is too short to share, and a busy core would hold it up."""

    def __init__(
        self, folder: Path, margins: Sequence[int], backend: Backend, planner: Backend | None = None
    ) -> None:
        self.folder, self.margins = folder, margins
        # The published graph rounds these two's inputs to int8, and its durations depend on that.
        planner = planner or (Backend(int8=True) if backend.runs_any_graph else backend.plain)
        self._encoder = planner.load(folder / ENCODER, Copies.FEW)
        self._prosody = planner.load(folder / PROSODY, Copies.FEW)
        self._overhang = sum(margins)
        on_onnx = backend.runtime == "onnx"
        decoder = Stage(margins[0], LONGEST_WINDOWS[0], any_length=on_onnx)
        waveform = Stage(margins[1], LONGEST_WINDOWS[1], HOP, any_length=True)
        # The int8 graphs are ONNX Runtime's own, and a phase needs more bits than 16 give it.
        reduced = backend if on_onnx else replace(backend, int8=False, coarse=False)
        graphs = [
            StageGraph(decoder, folder / DECODER, backend=reduced, copies=Copies.FEW),
            StageGraph(waveform, folder / WAVEFORM, exact=not on_onnx, copies=Copies.FEW),
        ]
        self.pipeline = load_pipeline(graphs, backend)

    def plan(self, scripts: Sequence[Script], control: StepControl) -> list[Plan]:
        ids = [np.array(script.ids, np.int64) for script in scripts]
        features, rows, durations = zip(*_run(self._encoder, "ids", ids, control), strict=True)
        steps = [whole_steps(d[:, 0], s.rates) for d, s in zip(durations, scripts, strict=True)]
        spread = [np.repeat(*pair, axis=0) for pair in zip(rows, steps, strict=True)]
        plans = []
        for index, (curves,) in enumerate(_run(self._prosody, "x", spread, control)):
            frames, pitch = 2 * steps[index], curves[:, :2].ravel() * 100
            if (semitones := scripts[index].semitones) is not None:
                pitch = _shifted(pitch, np.repeat(semitones, frames))
            framed = np.repeat(features[index], frames, axis=0)
            plans.append(Plan(steps[index], framed, pitch, curves[:, 2:].ravel()))
        return plans

    def begin(self, plan: Plan, wanted: range, seed: int) -> Run:
        """A run that makes the `wanted` frames."""
        tracks = self.tracks(plan, wanted, seed)
        samples = range(self._overhang * HOP, (self._overhang + len(wanted)) * HOP)
        run: Run = self.pipeline.begin(tracks.pop("x"), None, tracks, samples)
        return run

    def tracks(self, plan: Plan, wanted: range, seed: int) -> dict[str, Any]:
        """The graphs' inputs for those frames and all that they depend on."""
        held = range(wanted.start - self._overhang, wanted.stop + self._overhang)
        real = slice(max(held.start, 0), min(held.stop, len(plan.pitch)))
        place = slice(real.start - held.start, real.stop - held.start)
        x = np.zeros((len(held), plan.features.shape[1] + 2), np.float32)
        pulses = np.zeros((len(held), 6), np.float32)
        x[place, :-2], x[place, -1] = plan.features[real], plan.energy[real]
        x[place, -2] = np.log1p(np.maximum(plan.pitch[real], 0)) / 5
        pulses[place] = pulse_rows(plan.pitch, real)
        return {"x": x, "pulses": pulses, "noise": noise_order(seed, held)}


def _run(
    network: Network, name: str, inputs: Sequence[npt.NDArray[Any]], control: StepControl
) -> list[list[Floats]]:
    """The outputs for each input. Only a graph with a mask can take them as a batch."""
    if "mask" not in network.inputs:
        return [[y[0] for y in network.run({name: x[None]}, control)] for x in inputs]
    shape = len(inputs), max(map(len, inputs))
    batch = np.zeros((*shape, *inputs[0].shape[1:]), inputs[0].dtype)
    mask = np.zeros((*shape, 1), np.float32)
    for row, x in enumerate(inputs):
        batch[row, : len(x)], mask[row, : len(x)] = x, 1
    outputs = network.run({name: batch, "mask": mask}, control)
    return [[y[row, : len(x)] for y in outputs] for row, x in enumerate(inputs)]


def _shifted(pitch: Floats, semitones: Floats) -> Floats:
    """It glides over five frames from one word's shift to the next's."""
    heard = np.pad(semitones, (0, LEAD_FRAMES + 2), "edge")[LEAD_FRAMES - 2 :]
    smooth = np.convolve(heard, np.full(5, 0.2, np.float32), "valid")
    return np.where(pitch > VOICED_HZ, pitch * np.exp2(smooth / 12), pitch).astype(np.float32)
