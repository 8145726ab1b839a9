"""Kokoro's generator, an iSTFTNet (Kaneko et al., 2022) with a harmonic source, as stages.

Before each convolution it normalises over the whole clip, styles, and applies a snake:
z + sin²(αz) / α. Given the clip's statistics, αz / π is one multiply-add of the input, and the
factor π / α folds into the convolution. The graphs take those multiply-adds as an input.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add

import numpy as np
import onnx

from firstword.audio import Floats
from firstword.engines.graphs.builder import Graph, Value
from firstword.engines.graphs.layers import Conv, Upsample, leaky, to_planes, to_rows
from firstword.engines.kokoro.layouts import Layout, PlaneLayout, RowLayout
from firstword.engines.kokoro.source import BINS, HOP
from firstword.engines.kokoro.weights import Weights
from firstword.engines.windows import Stage

SLOPE, LAST_SLOPE = 0.1, 0.01
BRANCHES, DEPTH = 3, 3
LONGEST_WINDOWS = (1024, 3072)  # Rows at each of the two rates. Each takes some 50 ms.
FIRST_WINDOWS = (250, 700)  # Those that make first audio.
# For |r| <= 1/2, sin²(πr) / π is (((r² + a)² + b)² + c)² d + e to within 1e-6: the double-angle
# formula, twice, with its constants fitted by least squares.
SINE_OFFSETS = (-2.28034413, -1.41535533, -7.32776013)
SINE_SCALE, SINE_TOP = -0.00650438606, 0.318309544


@dataclass
class Built:
    stage: Stage
    model: onnx.ModelProto
    gains: list[Conv] = field(default_factory=list)  # For each norm: from a style to αγ / π,
    shifts: list[Conv] = field(default_factory=list)  # and to αβ / π.
    convs: list[Conv] = field(default_factory=list)  # The convolution after each norm.


class _Blocks:
    """Writes one stage's residual blocks."""

    def __init__(
        self, weights: Weights, names: list[str], index: int, layout: Layout, measure: bool
    ) -> None:
        self._weights, self._names, self._layout, self._measure = weights, names, layout, measure
        self.channels = weights.conv(f"{names[0]}/convs1.0").outputs
        self.graph = Graph()
        self.rows = self.graph.input("x", ["batch", "time", self.channels])
        norms = 2 * DEPTH * len(names)
        terms = self.graph.input(f"terms{index}", ["batch", 2, norms, self.channels])
        self._terms = layout.terms(terms, norms, self.channels)
        if measure:
            self._mask = layout.enter(self.graph.input("mask", ["batch", "time", 1]))
        self._gains: list[Conv] = []
        self._shifts: list[Conv] = []
        self._convs: list[Conv] = []
        self._moments: list[tuple[Value, Value]] = []
        self._margin = 0

    def __call__(self, x: Value) -> Value:
        """The sum of the blocks."""
        return reduce(add, (self._block(x, name) for name in self._names))

    def finish(self, y: Value, margin: int, longest: int, factor: int = 1) -> Built:
        outputs = {"y": y}
        if self._measure:
            means, spreads = (
                self.graph.op("Concat", *each, axis=1).reshape(0, 1, -1)
                for each in zip(*self._moments, strict=True)
            )
            outputs["moments"] = means.op("Concat", spreads, axis=1)
        stage = Stage(self._margin + margin, longest, factor)
        return Built(stage, self.graph.model(**outputs), self._gains, self._shifts, self._convs)

    def _block(self, x: Value, name: str) -> Value:
        reach = 0
        for depth in range(DEPTH):
            y = x
            for half in (1, 2):
                conv = self._weights.conv(f"{name}/convs{half}.{depth}")
                path = f"decoder.decoder.generator.{name}.alpha{half}.{depth}"
                turns = self._weights.tensor(path).ravel() / np.float32(np.pi)
                y = self._snake(self._normalise(y, f"{name}/adain{half}.{depth}", turns))
                self._convs.append(replace(conv, weight=conv.weight / turns[:, None]))
                y = self._layout.convolve(self._convs[-1], y * self._mask if self._measure else y)
                reach += conv.reach
            x = x + y
        self._margin = max(self._margin, reach)
        return x

    def _normalise(self, x: Value, name: str, turns: Floats) -> Value:
        gain, shift = self._terms[len(self._gains)]
        for maps, conv in zip(
            (self._gains, self._shifts), self._weights.styling(name), strict=True
        ):
            maps.append(Conv(conv.weight * turns[:, None, None], conv.bias * turns))
        if self._measure:
            mean = self._layout.average(x, self._mask)
            x = x - mean
            spread = (self._layout.average(x * x, self._mask) + 1e-5).op("Sqrt")
            self._moments.append((mean, spread))
            gain = gain / spread
        return x * gain + shift

    def _snake(self, turns: Value) -> Value:
        """OpenVINO's sine is slow, but it runs a chain like this as one kernel."""
        x = self._layout.square(turns.op("Round") - turns)
        for offset in SINE_OFFSETS:
            x = self._layout.square(x + offset)
        return x * SINE_SCALE + SINE_TOP + turns


def build_stages(
    weights: Weights, *, measure: bool = False, tuned: bool = False
) -> Iterator[Built]:
    """With `measure`, a stage takes a whole clip and a mask, and finds and outputs statistics.

    With `tuned`, it is written for ONNX Runtime on this CPU.
    """
    first = weights.upsample("ups.0")
    x = to_planes(Graph().input("x", ["batch", "time", len(first.weight)]))
    yield Built(Stage(1, 128, first.stride), x.graph.model(y=_upsample(x, first, 1)))

    for level, longest in enumerate(LONGEST_WINDOWS):
        layout = RowLayout((FIRST_WINDOWS[level], longest)) if tuned else PlaneLayout()
        blocks = _Blocks(weights, [f"noise_res.{level}"], 2 * level, layout, measure)
        entry = _unstrided(weights.conv(f"noise_convs.{level}"))
        source = blocks.graph.input(f"source{level}", ["batch", "time", entry.inputs])
        x = blocks(layout.convolve(entry, layout.enter(source)))
        y = blocks.rows + layout.leave(x, blocks.channels)
        yield blocks.finish(y, entry.reach, longest)

        names = [f"resblocks.{BRANCHES * level + branch}" for branch in range(BRANCHES)]
        blocks = _Blocks(weights, names, 2 * level + 1, layout, measure)
        x = blocks(layout.enter(blocks.rows, blocks.channels))
        if level == 0:
            second = weights.upsample("ups.1")
            y = _upsample(layout.planes(x), second, BRANCHES)
            yield blocks.finish(y, 1, longest, second.stride)
        else:
            yield blocks.finish(layout.leave(x, blocks.channels), 0, longest)
    yield _synthesis(weights)


def _upsample(x: Value, upsample: Upsample, branches: int) -> Value:
    return to_rows(upsample.as_conv().scale_inputs(1 / branches)(leaky(x, SLOPE)), upsample.outputs)


def _unstrided(conv: Conv) -> Conv:
    """A convolution with a stride of half its taps, on rows that each hold a stride of input."""
    if conv.taps == 1:
        return conv
    stride = conv.taps // 2
    before = stride // 2 - 1  # One less, as the source has dropped its first spectrum.
    weight = np.pad(conv.weight, [(0, 0), (0, 0), (before, stride - before)])
    weight = weight.reshape(conv.outputs, conv.inputs, 3, stride).transpose(0, 3, 1, 2)
    return Conv(weight.reshape(conv.outputs, -1, 3), conv.bias)


def _synthesis(weights: Weights) -> Built:
    """From rows to spectra, and by overlap and add to samples."""
    last = weights.conv("conv_post").scale_inputs(1 / BRANCHES)
    x = Graph().input("x", ["batch", "time", last.inputs])
    spectra = last(leaky(to_planes(x), LAST_SLOPE))
    size, angle = spectra.slice(1, 0, BINS).op("Exp"), spectra.slice(1, BINS, 2 * BINS).op("Sin")
    parts = (size * angle.op("Cos")).op("Concat", size * angle.op("Sin"), axis=1)
    basis = weights.of("istft/stft/ConvTranspose")[0].reshape(2 * BINS, -1, HOP)
    taps = np.pad(basis.shape[1] * basis[:, ::-1].transpose(2, 0, 1), [(0, 0), (0, 0), (0, 1)])
    overlap = Conv(taps, np.zeros(HOP, np.float32))
    stage = Stage(last.reach + overlap.reach, 3072, HOP)
    return Built(stage, x.graph.model(y=to_rows(overlap(parts), 1)))


def build_summary(weights: Weights) -> onnx.ModelProto:
    """What the predictor sees of a whole clip's rows `x`: six figures for each of 256 channels.

    They describe the input of the first residual blocks, on two of its ten phases, and what the
    widest block's first convolution makes of it.
    """
    x = Graph().input("x", ["batch", "time", 512])
    first = weights.upsample("ups.0")
    phases = first.as_conv()
    chosen = np.arange(phases.outputs).reshape(first.stride, -1)[2::5].ravel()
    rows = to_rows(
        Conv(phases.weight[chosen], phases.bias[chosen])(leaky(to_planes(x), SLOPE)), first.outputs
    )

    def average(values: Value) -> Value:
        return values.op("ReduceMean", [1])

    def spread(centred: Value) -> Value:
        return (average(centred * centred) + 1e-5).op("Sqrt")

    mean = average(rows)
    size = spread(rows - mean)
    standard = (rows - mean) / size
    mixing = weights.conv("resblocks.2/convs1.0").weight.sum(axis=2).T
    mixed = standard @ (mixing / np.linalg.norm(mixing, axis=0))
    shapes = [average(each) for each in (standard.op("Tanh"), standard.op("Abs"), mixed.op("Tanh"))]
    figures = mean.op("Concat", size.op("Log"), spread(mixed).op("Log"), *shapes, axis=1)
    return x.graph.model(y=figures)
