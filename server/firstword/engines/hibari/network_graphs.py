"""hibari's three networks: ids to features and durations, then to pitch, then the decoder."""

import numpy as np
import onnx

from firstword.engines.graphs.builder import Graph, Value
from firstword.engines.graphs.layers import Conv
from firstword.engines.hibari.products import FUSED, Product, as_published, in_floats
from firstword.engines.hibari.weights import Block, Dense, TextEncoder, Weights


def build_encoder(weights: Weights, *, portable: bool) -> onnx.ModelProto:
    """A portable graph is in float32 and has a mask, so that segments can share a batch.

    The other is for ONNX Runtime, and rounds to int8 wherever the published graph does.
    """
    graph = Graph()
    ids = graph.input("ids", ["batch", "ids"], np.int64)
    mask = graph.input("mask", ["batch", "ids", 1]) if portable else None
    features = _encode(weights.sound_text, ids, mask)
    text = _encode(weights.prosody_text, ids, mask)
    hidden, last = weights.durations
    durations = last.on_rows(hidden.on_unfolded(hidden.unfold(_masked(text, mask))).op("Gelu"))
    return graph.model(
        features=features,
        prosody=weights.prosody_in.on_rows(text),
        durations=durations.op("Exp") - 1.0,
    )


def build_prosody(weights: Weights, *, portable: bool) -> onnx.ModelProto:
    """Each step of `x` gives two frames: their pitches over 100 Hz, then their energies over 5."""
    graph = Graph()
    x = graph.input("x", ["batch", "steps", weights.prosody_in.outputs])
    mask = graph.input("mask", ["batch", "steps", 1]) if portable else None
    return graph.model(curves=weights.prosody_out.on_rows(_convolve(weights.prosody, x, mask)))


def decoder_margin(weights: Weights) -> int:
    return weights.decoder_in.reach + sum(block.filters.reach for block in weights.decoder)


def build_decoder(weights: Weights, product: Product) -> onnx.ModelProto:
    """Each layer drops the rows that it cannot get right, which nearly halves a first window.

    So only the input is padded past a segment's ends, where the published graph pads each layer.
    The silence there is so long that the sound differs by less than -90 dB.
    """
    graph = Graph()
    x = graph.input("x", ["batch", "frames", weights.decoder_in.inputs])
    x = _decoder_input(weights.decoder_in, x.op("Unsqueeze", [1]), product)
    for block in weights.decoder:
        change = _change(block, _filter(block.filters, x, padding=0), product)
        x = x.slice(2, block.filters.reach, -block.filters.reach) + change
    return graph.model(y=_as_rows(weights.decoder_norm(x), weights.decoder_in.outputs))


def _encode(encoder: TextEncoder, ids: Value, mask: Value | None) -> Value:
    x = _convolve(encoder.blocks, ids.graph.op("Gather", encoder.embedding, ids), mask)
    product = in_floats if mask else as_published
    for _ in range(encoder.repeats):
        x = x + product(_attend(encoder, encoder.norms[0](x), mask), encoder.merge)
        x = x + product(product(encoder.norms[1](x), encoder.widen).op("Gelu"), encoder.narrow)
    return encoder.last_norm(x)


def _attend(encoder: TextEncoder, x: Value, mask: Value | None) -> Value:
    heads, project = encoder.heads, encoder.project
    if not mask and project.levels.dtype == np.int8:
        levels, step, zero = x.graph.results(3, "DynamicQuantizeLinear", x)
        operands = project.levels, project.bias, step, project.steps, Value(x.graph, ""), zero
        return levels.op("QAttention", *operands, num_heads=heads, domain=FUSED)
    width = len(project.levels)
    parts = in_floats(x, project).reshape(0, 0, 3 * heads, -1).transpose(0, 2, 1, 3)
    query, key, value = (parts.slice(1, i * heads, (i + 1) * heads) for i in range(3))
    scores: Value = (query * (width // heads) ** -0.5) @ key.transpose(0, 1, 3, 2)
    if mask:
        scores = scores + ((mask - 1.0) * 1e4).reshape(0, 1, 1, -1)
    return (scores.op("Softmax", axis=-1) @ value).transpose(0, 2, 1, 3).reshape(0, 0, width)


def _convolve(blocks: list[Block], rows: Value, mask: Value | None) -> Value:
    x, inside = rows.op("Unsqueeze", [1]), mask and mask.op("Unsqueeze", [1])
    for block in blocks:
        filtered = _filter(block.filters, _masked(x, inside), block.filters.reach)
        x = x + _change(block, filtered, in_floats if mask else as_published)
    return _as_rows(x, blocks[-1].filters.outputs)


def _change(block: Block, filtered: Value, product: Product) -> Value:
    return product(product(block.norm(filtered), block.widen).op("Gelu"), block.narrow)


def _decoder_input(conv: Conv, x: Value, product: Product) -> Value:
    """The last two channels, pitch and energy, are few and need all their precision."""
    features, curves = x.slice(3, 0, -2), x.slice(3, -2, conv.inputs)
    taps = (features.slice(2, tap, tap + 1 - conv.taps or 1 << 30) for tap in range(conv.taps))
    matrix = conv.weight[:, :-2].transpose(2, 1, 0).reshape(-1, conv.outputs)
    dense = Dense(matrix, np.ones(conv.outputs, np.float32), np.zeros_like(conv.bias))
    rest = _filter(Conv(conv.weight[:, -2:], conv.bias), curves, padding=0)
    return product(x.graph.op("Concat", *taps, axis=3), dense) + rest


def _filter(conv: Conv, x: Value, padding: int) -> Value:
    """On [batch, 1, time, channels]. ONNX Runtime merges the transposes into its own layout's."""
    settings = {"dilations": [1, conv.dilation], "pads": [0, padding] * 2, "group": conv.groups}
    planes = x.transpose(0, 3, 1, 2).op("Conv", conv.weight[:, :, None], conv.bias, **settings)
    return planes.transpose(0, 2, 3, 1)


def _as_rows(x: Value, channels: int) -> Value:
    return x.reshape(0, -1, channels)


def _masked(rows: Value, mask: Value | None) -> Value:
    return rows * mask if mask else rows
