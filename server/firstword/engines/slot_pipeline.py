"""The pipeline on PyTorch: one launch takes a batch of streams through all the stages."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from firstword.audio import NO_AUDIO, Floats
from firstword.engines.windows import HeadStart, Stage
from firstword.runtimes import Feed, StepControl
from firstword.runtimes.backends import Backend
from firstword.runtimes.pytorch import LAYOUTS
from firstword.runtimes.pytorch.chain import Chain, Link
from firstword.runtimes.pytorch.replays import memory_for_loading
from firstword.runtimes.pytorch.slots import Tape


@dataclass
class SlotRun:
    tape: Tape | None  # None once it has ended.
    position: int
    stop: int

    @property
    def remaining(self) -> int:
        return self.stop - self.position


class SlotPipeline:
    def __init__(
        self,
        stages: Sequence[Stage],
        graphs: Sequence[Path],
        backend: Backend,
        *,
        exact_end: bool = False,
        weight: int = 1,
    ) -> None:
        """`exact_end` keeps the last stage in float32. `weight` is a row's cost beside Piper's."""
        links = [
            Link(graph, stage.margin, stage.factor, backend.float16)
            for stage, graph in zip(stages, graphs, strict=True)
        ]
        if exact_end:
            links[-1] = replace(links[-1], float16=False)
        steps = LAYOUTS[backend.device].steps
        self._buckets = replace(steps, most_rows=steps.most_rows // weight)
        self._factor = math.prod(stage.factor for stage in stages)
        with memory_for_loading():
            self.chain = Chain(links, backend.device, self._buckets, compiled=backend.compiled)

    def begin(
        self,
        rows: Floats,
        constants: Feed | None = None,
        tracks: Mapping[str, Floats] | None = None,
        wanted: range | None = None,
        head_start: HeadStart | None = None,
    ) -> SlotRun:
        wanted = range(len(rows) * self._factor) if wanted is None else wanted
        tape = self.chain.tape(constants or {}, {"x": rows, **(tracks or {})})
        return SlotRun(tape, wanted.start, wanted.stop)

    def advance(self, runs: Sequence[SlotRun], samples: int, control: StepControl) -> list[Floats]:
        made: list[list[Floats]] = [[] for _ in runs]
        due = [
            (run, run.position + min(samples, run.remaining), pieces)
            for run, pieces in zip(runs, made, strict=True)
            if run.remaining
        ]
        while due:
            control.check()
            most = max(target - run.position for run, target, _ in due)
            shape = self._buckets.fit(len(due), -(-most // self._factor))
            batch, due = due[: shape[0]], due[shape[0] :]
            tapes = [run.tape for run, _, _ in batch if run.tape]
            starts = [run.position // self._factor for run, _, _ in batch]
            outputs = self.chain.run(shape, tapes, starts)
            for (run, target, pieces), output in zip(batch, outputs, strict=True):
                pieces.append(output[run.position % self._factor :][: run.remaining])
                run.position += len(pieces[-1])
                if run.position < target:
                    due.append((run, target, pieces))
                elif not run.remaining:
                    run.tape = None
            if control.over:
                break
        return [each[0] if len(each) == 1 else np.concatenate([NO_AUDIO, *each]) for each in made]
