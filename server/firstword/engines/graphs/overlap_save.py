"""Long convolutions with a third of the arithmetic, and rounding errors 90 to 120 dB down.

Overlap-save cuts the rows into overlapping blocks and multiplies their spectra by the kernel's.
Here that is three matrix products: into the spectrum, across the channels, and back.
"""

import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from firstword.audio import Floats
from firstword.engines.graphs.builder import Graph, Value
from firstword.engines.graphs.layers import Conv
from firstword.runtimes.onnx_runtime import open_session

# Real points need fewer products than Fourier's, but more of them than this lose precision.
POINTS = (0, 1, -1, 2, -2, 1 / 2, -1 / 2, 4 / 3, -4 / 3, 3 / 4, -3 / 4, 4, -4, 1 / 4, -1 / 4)
BLOCKS = (8, 12, 16, 24, 32)  # Longer ones save little more, and their weights take more memory.
WORTHWHILE = 0.95  # A longer block must take at most this share of the time.
TIMED_LAYERS = 4  # Each with weights of its own, since in a network they do not stay in the cache.
ROUNDS = 5

Layer = Callable[[Value], Value]  # From rows to as many rows.


@dataclass(frozen=True)
class OverlapSave:
    conv: Conv  # With an odd number of taps, and one group.
    block: int  # Even, and more than the taps.
    # A product for each point, whose weights ONNX Runtime packs once: better with few rows.
    packed: bool = False

    def __call__(self, rows: Value) -> Value:
        conv, graph = self.conv, rows.graph
        into, kernel, back = _transforms(self.block, conv.taps)
        step, dilation = len(back), conv.dilation
        length = rows.op("Shape", start=1, end=2)
        blocks = (length - [1]) / [step * dilation] + np.array([1])

        # With `dilation` rows side by side, a dilated convolution is an ordinary one.
        after = blocks * [step * dilation] - length + [conv.reach]
        pads = graph.op("Concat", [0, conv.reach, 0, 0], after, [0], axis=0)
        x = rows.op("Pad", pads).reshape(0, -1, dilation * conv.inputs)
        x = x.op("Gather", _count(blocks) * [step] + np.arange(self.block)[:, None], axis=1)

        x = graph.op("MatMul", into, x.reshape(0, 0, -1)).reshape(0, 0, -1, conv.inputs)
        weights = np.ascontiguousarray(np.tensordot(kernel, conv.weight.T, 1))
        if self.packed:
            products = (x.slice(1, at, at + 1) @ weight for at, weight in enumerate(weights))
            x = graph.op("Concat", *products, axis=1)
        else:
            x = x @ weights
        x = graph.op("MatMul", back, x.reshape(0, 0, -1))

        x = x.reshape(0, 0, -1, dilation * conv.outputs).transpose(0, 2, 1, 3).reshape(0, 0, -1)
        x = x + np.tile(conv.bias, step * dilation)  # Long rows add faster.
        return x.reshape(0, -1, conv.outputs).op("Slice", [0], length, [1])


def fastest(conv: Conv, windows: Sequence[int]) -> Layer:
    """The form that ONNX Runtime runs quickest on one core of this CPU, on windows this long."""
    shape = conv.outputs, conv.inputs, conv.taps
    return _form(conv, _fastest_block(shape, conv.dilation, tuple(windows)))


def _form(conv: Conv, block: int) -> Layer:
    return OverlapSave(conv, block) if block else conv.on_rows


@functools.cache
def _fastest_block(shape: tuple[int, int, int], dilation: int, windows: tuple[int, ...]) -> int:
    """0 if the direct form is the fastest."""
    outputs, inputs, taps = shape
    random = np.random.default_rng(0)
    convs = [
        Conv(random.random(shape, np.float32), np.zeros(outputs, np.float32), dilation)
        for _ in range(TIMED_LAYERS)
    ]
    sessions = {}
    for block in (0, *(block for block in BLOCKS if taps + 3 <= block <= 4 * taps)):
        x = Graph().input("x", ["batch", "time", inputs])
        model = x.graph.model(**{f"y{i}": _form(conv, block)(x) for i, conv in enumerate(convs)})
        sessions[block] = open_session(model.SerializeToString(), threads=1)
    feeds = [{"x": random.random((1, rows, inputs), np.float32)} for rows in windows]
    seconds = np.zeros((ROUNDS, len(sessions), len(feeds)))
    for trial in np.ndindex(seconds.shape):
        start = time.thread_time()
        list(sessions.values())[trial[1]].run(None, feeds[trial[2]])
        seconds[trial] = time.thread_time() - start
    best, least = 0, np.inf
    for block, cost in zip(sessions, (seconds.min(axis=0) / windows).sum(axis=1), strict=True):
        if cost < least * WORTHWHILE:
            best, least = block, cost
    return best


def _count(stop: Value) -> Value:
    return stop.graph.op("Range", np.array(0), stop.op("Squeeze"), np.array(1))


@functools.cache
def _transforms(block: int, taps: int) -> list[Floats]:
    """Matrices for which `back @ ((into @ x) * (kernel @ w))` slides `w` along `x`."""
    matrices = _toom_cook(block, taps) if block <= len(POINTS) + 1 else _fourier(block, taps)
    return [matrix.astype(np.float32) for matrix in matrices]


def _toom_cook(block: int, taps: int) -> list[np.ndarray]:
    """Evaluates polynomials at real points and at infinity: one product for each sample."""

    def powers(count: int) -> np.ndarray:
        return np.vstack([np.vander(POINTS[: block - 1], count, True), np.eye(count)[-1]])

    return [np.linalg.inv(powers(block)).T, powers(taps), powers(block - taps + 1).T]


def _fourier(block: int, taps: int) -> list[np.ndarray]:
    """A complex product takes three real ones, so there are about 1.5 for each sample."""
    angles = 2 * np.pi / block * np.outer(np.arange(block // 2 + 1), np.arange(block))
    cosines, sines = np.cos(angles), np.sin(angles[1:-1])
    into = np.concatenate([cosines, sines, cosines[1:-1] + sines])
    kernel = np.concatenate([cosines, -sines, cosines[1:-1] - sines])[:, :taps]
    products = (into[:, :, None] * kernel[:, None]).reshape(len(into), -1)
    wanted = np.array([np.eye(block, taps, -shift).ravel() for shift in range(block - taps + 1)])
    return [into, kernel, np.linalg.lstsq(products.T, wanted.T)[0].T]
