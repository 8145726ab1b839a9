"""VITS's flow and HiFi-GAN decoder, as a chain of small convolutional graphs."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import groupby
from operator import add

import numpy as np
import onnx

from firstword.engines.graphs.builder import Graph, Value
from firstword.engines.graphs.layers import Conv, Upsample, leaky, settle, to_planes, to_rows
from firstword.engines.graphs.overlap_save import OverlapSave
from firstword.engines.piper.networks import OPENING_FRAMES
from firstword.engines.piper.weights import Layers, SpeakerBias, Weights
from firstword.engines.windows import Stage

SLOPE = 0.1
LAST_SLOPE = 0.01
FRAME_WINDOW = 128
CACHED_VALUES = 96 * 1024  # A tensor of more falls out of a core's cache.
FLOW_STEP, DECODER_STEP = 4, 8  # Rows from a block of overlap-save. More would grow the weights.
LONGEST_BLOCK = 16


def build_stages(
    weights: Weights, *, in_blocks: bool = False
) -> list[tuple[Stage, onnx.ModelProto]]:
    """Each graph maps rows `x`, and the index `speaker` if the stage has one, to rows `y`.

    `in_blocks` runs the long convolutions by overlap-save, which only ONNX Runtime can do.
    """
    stages = []
    while weights.flow.remaining(Conv):
        stages.append(_coupling(weights.flow, in_blocks))
    return [*stages, *_decoder(weights.decoder, in_blocks)]


def _rows(channels: int) -> Value:
    return Graph().input("x", ["batch", "time", channels])


def _speaker_biases(x: Value, layers: Layers, parts: int) -> list[Value | None]:
    """As rows of length one."""
    if not layers.remaining(SpeakerBias):
        return [None] * parts
    speaker = x.graph.input("speaker", ["batch"], np.int64)
    tables = np.split(layers.take(SpeakerBias).values, parts, axis=1)
    return [x.graph.op("Gather", table[:, None], speaker) for table in tables]


def _plus(x: Value, bias: Value | None) -> Value:
    return x if bias is None else x + bias


def _coupling(layers: Layers, in_blocks: bool) -> tuple[Stage, onnx.ModelProto]:
    """One coupling layer in reverse, with the reversal of channels that precedes it."""
    entry = layers.take(Conv)
    pairs = []
    while layers.remaining(Conv)[0].taps > 1:
        pairs.append((layers.take(Conv), layers.take(Conv)))
    shift = layers.take(Conv)
    half, hidden = entry.inputs, entry.outputs

    rows = _rows(2 * half)
    graph = rows.graph
    reversed_rows = rows.op("Slice", [-1], [-2 * half - 1], [2], [-1])
    kept = reversed_rows.slice(2, 0, half)
    x = entry.on_rows(kept)
    biases = iter(_speaker_biases(x, layers, 2 * len(pairs)))
    gated = []
    for wide, narrow in pairs:
        if in_blocks:
            both = OverlapSave(wide, FLOW_STEP + wide.taps - 1, packed=True)(x)
            halves = [both.slice(2, start, start + hidden) for start in (0, hidden)]
        else:
            taps, parts = wide.unfold(x), (slice(hidden), slice(hidden, None))
            halves = [wide.select(part).on_unfolded(taps, tolerant=True) for part in parts]
        signal, gate = (_plus(half, next(biases)) for half in halves)
        gated.append(signal.op("Tanh") * gate.op("Sigmoid"))
        if narrow.outputs > hidden:
            x = x + narrow.select(slice(hidden)).on_rows(gated[-1])

    # The skip connections and the projection after them are linear, so they fold into one.
    skips = [narrow.select(slice(-hidden, None)) for _, narrow in pairs]
    project = shift.weight[:, :, 0]
    weight = np.concatenate([project @ skip.weight[:, :, 0] for skip in skips], axis=1)
    folded = Conv(weight[:, :, None], project @ sum(skip.bias for skip in skips) + shift.bias)
    offsets = folded.on_rows(graph.op("Concat", *gated, axis=2))
    changed = reversed_rows.slice(2, half, 2 * half) - offsets
    stage = _stage(sum(wide.reach for wide, _ in pairs), 1, 2 * half)
    return stage, graph.model(y=kept.op("Concat", changed, axis=2))


def _decoder(layers: Layers, in_blocks: bool) -> Iterator[tuple[Stage, onnx.ModelProto]]:
    """A stage ends with its upsampling, where unfolding rows costs nothing."""
    entry = layers.take(Conv)
    channels, margin, branches, rate = entry.inputs, entry.reach, 1, 1
    x = to_planes(_rows(channels))
    (bias,) = _speaker_biases(x, layers, 1)
    x = _plus(entry(x), bias and to_planes(bias))
    while layers.remaining(Upsample):
        upsample = layers.take(Upsample)
        y = upsample.as_conv().scale_inputs(1 / branches)(leaky(x, SLOPE))
        stage = _stage(margin + 1, rate, channels, upsample.stride)
        yield stage, x.graph.model(y=to_rows(y, upsample.outputs))

        channels, rate = upsample.outputs, rate * upsample.stride
        convs = list(layers.take_while(Conv))
        last = None if layers.remaining(Upsample) else convs.pop()
        blocks = [list(block) for _, block in groupby(convs, key=lambda conv: conv.taps)]
        if in_blocks:
            x = to_planes(_residual_blocks(_rows(channels), blocks, _overlap_save))
        else:
            x = _residual_blocks(settle(to_planes(_rows(channels)), channels), blocks, _direct)
        margin, branches = max(sum(conv.reach for conv in b) for b in blocks), len(blocks)
        if last is not None:
            y = last.scale_inputs(1 / branches).separated(leaky(x, LAST_SLOPE)).op("Tanh")
            stage = _stage(margin + last.reach, rate, channels)
            yield stage, x.graph.model(y=to_rows(y, 1))


def _stage(margin: int, rate: int, channels: int, factor: int = 1) -> Stage:
    """`rate` is its input rows for each frame."""
    if rate == 1:
        return Stage(margin, FRAME_WINDOW, factor)
    opening = max(OPENING_FRAMES * rate + 2 * margin, 4 * margin)
    longest = max(CACHED_VALUES // channels, 12 * margin)
    if longest < 2 * opening:
        return Stage(margin, opening if opening < 2 * longest else longest, factor, [])
    return Stage(margin, longest, factor, [opening])


def _direct(conv: Conv, planes: Value) -> Value:
    return conv(planes, tolerant=True)


def _overlap_save(conv: Conv, rows: Value) -> Value:
    return OverlapSave(conv, min(DECODER_STEP + conv.taps - 1, LONGEST_BLOCK))(rows)


def _residual_blocks(
    x: Value, blocks: list[list[Conv]], apply: Callable[[Conv, Value], Value]
) -> Value:
    """HiFi-GAN's small block adds after each of two convolutions, its large one after pairs."""
    active, branches = leaky(x, SLOPE), []
    for convs in blocks:
        depth, branch = 1 if len(convs) == 2 else 2, x
        for first in range(0, len(convs), depth):
            y = apply(convs[first], leaky(branch, SLOPE) if first else active)
            if depth == 2:
                y = apply(convs[first + 1], leaky(y, SLOPE))
            branch = branch + y
        branches.append(branch)
    return reduce(add, branches)
