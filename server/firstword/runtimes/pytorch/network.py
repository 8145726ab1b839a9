"""A graph that needs a whole segment, in float32, padded to a few shapes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from firstword.audio import Floats
from firstword.runtimes import Copies, Feed, StepControl
from firstword.runtimes.pytorch import LAYOUTS
from firstword.runtimes.pytorch.program import Program
from firstword.runtimes.pytorch.replays import (
    DEVICE_LOCK,
    Replays,
    Shape,
    download,
    memory_for,
    memory_for_loading,
)

MASK = "mask"


class TorchRuntime:
    def __init__(self, device: str) -> None:
        torch.set_num_threads(1)  # Its pool ignores a cgroup's quota, and spins beside the loop.
        self._device = device

    def load(
        self, graph: Path, copies: Copies = Copies.ALL, lengths: Sequence[int] = ()
    ) -> "TorchNetwork":
        return TorchNetwork(graph, self._device, *lengths[:1])


class TorchNetwork:
    """A graph with a `mask` is padded to the buckets. Any other runs as it comes, call by call.

    With `length` the caller does the padding, and only one sequence of that length is recorded.
    """

    rows_at_once = 1

    @memory_for_loading()
    def __init__(self, graph: Path, device: str, length: int | None = None) -> None:
        self._program = program = Program(graph, device)
        self._device, self._buckets = device, LAYOUTS[device].segments
        self.inputs = frozenset(program.inputs)

        def forward(*tensors: Tensor) -> list[Tensor]:
            outputs = program(dict(zip(program.inputs, tensors, strict=True)))
            return [output.contiguous() for output in outputs]

        self._forward = forward
        self._pads, self._fixed = MASK in self.inputs and length is None, (1, length or 0)
        shapes = self._buckets.shapes() if self._pads else [self._fixed] if length else []
        self._replays = Replays(device, {shape: (forward, self._blank(shape)) for shape in shapes})

    def run(self, feed: Feed, control: StepControl) -> Sequence[Floats]:
        control.check()
        for name, limit in self._program.index_limits.items():
            if not 0 <= feed[name].min() <= feed[name].max() < limit:
                raise IndexError(f"`{name}` is outside the model's table")
        if self._pads:
            return self._in_buckets(feed, control)
        inputs = [feed[name] for name in self._program.inputs]
        if inputs[0].shape[:2] == self._fixed:
            return self._replays.run(self._fixed, inputs, 1)
        return self._unrecorded(inputs)

    def _in_buckets(self, feed: Feed, control: StepControl) -> list[Floats]:
        lengths, time = feed[MASK].sum(axis=(1, 2)).astype(int), feed[MASK].shape[1]
        waiting, outputs = np.argsort(-lengths), list[Floats]()
        while len(waiting):
            control.check()
            longest = int(lengths[waiting[0]])
            batch, length = self._buckets.fit(len(waiting), longest)
            recorded = length >= longest
            shape = (batch, length) if recorded else (1, longest)
            rows, waiting = waiting[: shape[0]], waiting[shape[0] :]
            inputs = self._padded(feed, rows, longest, shape)
            parts = (
                self._replays.run(shape, inputs, len(rows))
                if recorded
                else self._unrecorded(inputs)
            )
            outputs = outputs or [
                np.zeros((len(lengths), time * p.shape[1] // shape[1], p.shape[2]), np.float32)
                for p in parts
            ]
            for output, part in zip(outputs, parts, strict=True):
                kept = longest * part.shape[1] // shape[1]
                output[rows, :kept] = part[:, :kept]
        return outputs

    def _blank(self, shape: Shape) -> list[np.ndarray]:
        blank = {
            name: np.zeros(
                (*shape[: 1 + of.timed], *of.shape), np.int64 if of.whole else np.float32
            )
            for name, of in self._program.inputs.items()
        }
        if MASK in blank:
            blank[MASK][:, 0] = 1  # An empty sequence would divide by zero.
        return list(blank.values())

    def _padded(self, feed: Feed, rows: np.ndarray, longest: int, shape: Shape) -> list[np.ndarray]:
        arrays = self._blank(shape)
        for (name, kind), array in zip(self._program.inputs.items(), arrays, strict=True):
            if kind.timed:
                array[: len(rows), :longest] = feed[name][rows, :longest]
            else:
                array[: len(rows)] = feed[name][rows]
        return arrays

    def _unrecorded(self, inputs: Sequence[np.ndarray]) -> list[Floats]:
        """Without cuDNN, which would search for this shape and then keep what it found."""
        with DEVICE_LOCK, memory_for("a segment this long", "retry, or use shorter sentences"):
            torch.backends.cudnn.enabled = False
            try:
                tensors = [torch.tensor(each, device=self._device) for each in inputs]
                return [download(output) for output in self._forward(*tensors)]
            finally:
                torch.backends.cudnn.enabled = True
