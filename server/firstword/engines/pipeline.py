"""Streams segments through a chain of stages, on whichever runtime the backend names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

from firstword.audio import Floats
from firstword.engines.window_pipeline import WindowPipeline
from firstword.engines.windows import HeadStart, Stage
from firstword.runtimes import Copies, Feed, StepControl
from firstword.runtimes.backends import Backend


class Run(Protocol):
    """One segment on its way through a pipeline."""

    @property
    def remaining(self) -> int:
        """The samples still to come."""


R = TypeVar("R", bound=Run)


class Pipeline(Protocol[R]):
    """Each stage's graph maps rows `x` to rows `y`, and the last one's are samples."""

    def begin(
        self,
        rows: Floats,
        constants: Feed | None = None,
        tracks: Mapping[str, Floats] | None = None,
        wanted: range | None = None,
        head_start: HeadStart | None = None,
    ) -> R:
        """Constants and tracks are the graphs' other inputs, by name and with no batch axis.

        Each goes to the stages that have an input of its name: a constant whole, and a track cut
        to the stage's window. Only the `wanted` samples are made. A pipeline that cannot begin
        midway ignores `head_start`.
        """

    def advance(self, runs: Sequence[R], samples: int, control: StepControl) -> list[Floats]:
        """At least `samples` more of each run, or fewer if it ends or the step does."""


@dataclass(frozen=True)
class StageGraph:
    stage: Stage
    path: Path
    exact: bool = False  # It stays in float32, whatever the backend.
    # Torch runs all the stages as one, so it ignores the rest.
    backend: Backend | None = None  # In place of the pipeline's.
    copies: Copies = Copies.ALL
    lengths: Sequence[int] = ()  # As for `Backend.load`.


def load_pipeline(graphs: Sequence[StageGraph], backend: Backend, weight: int = 1) -> Pipeline[Any]:
    """`weight` is what a row costs beside one of Piper's, which bounds a batch on a GPU."""
    stages = [graph.stage for graph in graphs]
    if backend.runtime == "torch":
        from firstword.engines.slot_pipeline import SlotPipeline

        paths = [graph.path for graph in graphs]
        return SlotPipeline(stages, paths, backend, exact_end=graphs[-1].exact, weight=weight)
    backends = [backend.plain if graph.exact else graph.backend or backend for graph in graphs]
    networks = [
        each.load(graph.path, graph.copies, graph.lengths)
        for each, graph in zip(backends, graphs, strict=True)
    ]
    return WindowPipeline(stages, networks)


def render(pipeline: Pipeline[R], run: R, control: StepControl) -> Floats:
    """All of a run at once."""
    return pipeline.advance([run], run.remaining, control)[0]
