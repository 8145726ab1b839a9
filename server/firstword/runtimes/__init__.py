"""Runtimes run ONNX graphs. They know nothing of speech."""

import enum
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy.typing as npt

from firstword.audio import Floats

Feed = Mapping[str, npt.NDArray[Any]]


@dataclass(frozen=True)
class Device:
    """What runs steps. Engines with equal devices share one queue and its workers."""

    name: str
    workers: int  # Steps that can run at once.
    batch: int = 1  # Streams that one step can advance.
    streams: float = math.inf  # How many it has memory for.


class AbortedError(Exception):
    """Nobody is waiting for this step any more."""


@dataclass
class StepControl:
    """One step's use of a worker."""

    all_cores: bool = True  # No other stream needs one.
    ends_at: float = math.inf  # By `time.monotonic`: when to give way at the next chance.
    aborted: bool = False
    interrupt: Callable[[], None] | None = field(default=None, repr=False)  # Set by the runner.

    def abort(self) -> None:
        """Stops the step as soon as it can be stopped. Safe from any thread."""
        self.aborted = True
        if interrupt := self.interrupt:
            interrupt()

    def check(self) -> None:
        if self.aborted:
            raise AbortedError

    @property
    def over(self) -> bool:
        return time.monotonic() >= self.ends_at


class Copies(enum.Enum):
    """How much memory a graph is worth, where a runtime needs a copy for each way to run it."""

    ALL = enum.auto()  # One for each worker, and one that spreads a run over all cores.
    PER_WORKER = enum.auto()  # All cores are used only by a batch, a row on each.
    ONE = enum.auto()  # One that spreads over all cores, and that workers share under load.
    FEW = enum.auto()  # It is quick enough on one core, and workers can share it.


class Network(Protocol):
    """A loaded graph. Any number of workers may run it at once."""

    inputs: frozenset[str]
    rows_at_once: int  # The batch that it needs in order to use all cores.

    def run(self, feed: Feed, control: StepControl) -> Sequence[Floats]:
        """The outputs in the graph's order, valid until this thread next runs this network."""


class Runtime(Protocol):
    def load(
        self, graph: Path, copies: Copies = Copies.ALL, lengths: Sequence[int] = ()
    ) -> Network:
        """`lengths` are nearly all that input `x` will have. A runtime may keep a copy for each."""
