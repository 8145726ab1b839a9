"""hibari's three networks: ids to features and durations, then to pitch, then the decoder."""

import numpy as np
import onnx

from firstword.engines.graphs.builder import Graph, Value
from firstword.engines.graphs.layers import Conv, to_planes, to_rows
from firstword.engines.hibari.products import Product
from firstword.engines.hibari.weights import Block, Dense, TextEncoder, Weights


def build_encoder(weights: Weights, product: Product, *, masked: bool) -> onnx.ModelProto:
    """With `masked`, segments of several lengths can share a batch."""
    graph = Graph()
    ids = graph.input("ids", ["batch", "ids"], np.int64)
    mask = graph.input("mask", ["batch", "ids", 1]) if masked else None
    features = _encode(weights.sound_text, ids, mask, product)
    text = _encode(weights.prosody_text, ids, mask, product)
    hidden, last = weights.durations
    durations = last.on_rows(hidden.on_unfolded(hidden.unfold(_masked(text, mask))).op("Gelu"))
    return graph.model(
        features=features,
        prosody=weights.prosody_in.on_rows(text),
        durations=durations.op("Exp") - 1.0,
    )


def build_prosody(weights: Weights, product: Product, *, masked: bool) -> onnx.ModelProto:
    """Each step of `x` gives two frames: their pitches over 100 Hz, then their energies over 5."""
    graph = Graph()
    x = graph.input("x", ["batch", "steps", weights.prosody_in.outputs])
    mask = graph.input("mask", ["batch", "steps", 1]) if masked else None
    for block in weights.prosody:
        x = x + _change(block, block.filters.on_rows(_masked(x, mask)), product)
    return graph.model(curves=weights.prosody_out.on_rows(x))


def decoder_margin(weights: Weights) -> int:
    return weights.decoder_in.reach + sum(block.filters.reach for block in weights.decoder)


def build_decoder(weights: Weights, product: Product) -> onnx.ModelProto:
    """Each layer drops the rows that it cannot get right, which nearly halves a first window.

    So nothing pads, and a window overhangs the segment: `within` is 0 there, and so is `x`.
    """
    graph = Graph()
    x = graph.input("x", ["batch", "frames", weights.decoder_in.inputs])
    within = graph.input("within", ["batch", "frames", 1])
    x, dropped = _decoder_input(weights.decoder_in, x, product), weights.decoder_in.reach
    for block in weights.decoder:
        filtered = _unpadded(block.filters, x * within.slice(1, dropped, -dropped))
        reach = block.filters.reach
        x, dropped = x.slice(1, reach, -reach) + _change(block, filtered, product), dropped + reach
    return graph.model(y=weights.decoder_norm(x))


def _encode(encoder: TextEncoder, ids: Value, mask: Value | None, product: Product) -> Value:
    x = ids.graph.op("Gather", encoder.embedding, ids)
    for block in encoder.blocks:
        x = x + _change(block, block.filters.on_rows(_masked(x, mask)), product)
    heads, width = encoder.heads, encoder.embedding.shape[1]
    scales = np.repeat([(width // heads) ** -0.5, 1, 1], width).astype(np.float32)
    project = encoder.project.scaled(scales)
    penalty = mask and ((mask - 1.0) * 1e4).reshape(0, 1, 1, -1)
    for _ in range(encoder.repeats):
        parts = product(encoder.norms[0](x), project).reshape(0, 0, 3 * heads, -1)
        parts = parts.transpose(0, 2, 1, 3)
        query, key, value = (parts.slice(1, i * heads, (i + 1) * heads) for i in range(3))
        scores = query @ key.transpose(0, 1, 3, 2)
        attended = (scores + penalty if penalty else scores).op("Softmax", axis=-1) @ value
        x = x + product(attended.transpose(0, 2, 1, 3).reshape(0, 0, width), encoder.merge)
        x = x + product(product(encoder.norms[1](x), encoder.widen).op("Gelu"), encoder.narrow)
    return encoder.last_norm(x)


def _change(block: Block, filtered: Value, product: Product) -> Value:
    return product(product(block.norm(filtered), block.widen).op("Gelu"), block.narrow)


def _decoder_input(conv: Conv, x: Value, product: Product) -> Value:
    """The last two channels, pitch and energy, are few and need all their precision."""
    features, curves = x.slice(2, 0, -2), x.slice(2, -2, conv.inputs)
    matrices = [
        w.transpose(2, 1, 0).reshape(-1, conv.outputs) for w in np.split(conv.weight, [-2], 1)
    ]
    dense = Dense(matrices[0], np.ones(conv.outputs, np.float32), conv.bias)
    return product(_taps(features, conv.taps), dense) + _taps(curves, conv.taps) @ matrices[1]


def _taps(rows: Value, count: int) -> Value:
    shifted = (rows.slice(1, tap, tap + 1 - count or 1 << 30) for tap in range(count))
    return rows.graph.op("Concat", *shifted, axis=2)


def _unpadded(conv: Conv, rows: Value) -> Value:
    settings = {"dilations": [1, conv.dilation], "pads": [0, 0, 0, 0], "group": conv.groups}
    planes = to_planes(rows).op("Conv", conv.weight[:, :, None], conv.bias, **settings)
    return to_rows(planes, conv.outputs)


def _masked(rows: Value, mask: Value | None) -> Value:
    return rows * mask if mask else rows
