"""A hibari model's layers, read from its maker's export, in float32 or int8."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

from firstword.audio import Floats
from firstword.engines.graphs.layers import Conv, LayerNorm


@dataclass(frozen=True)
class Dense:
    """A matrix product. Its weights are `levels` times each column's step, as the export's are."""

    levels: npt.NDArray[np.int8] | Floats  # [in, out]
    steps: Floats
    bias: Floats

    @cached_property
    def weight(self) -> Floats:
        return np.asarray(self.levels * self.steps, np.float32)

    def scaled(self, factors: Floats) -> Dense:
        return Dense(self.levels, self.steps * factors, self.bias * factors)

    def columns(self, index: npt.NDArray[np.int64]) -> Dense:
        return Dense(self.levels[:, index], self.steps[index], self.bias[index])

    def in_int8(self) -> Dense:
        if self.levels.dtype == np.int8:
            return self
        steps = np.maximum(np.abs(self.weight).max(axis=0), 1e-12) / np.float32(127)
        return replace(self, levels=np.round(self.weight / steps).astype(np.int8), steps=steps)


@dataclass(frozen=True)
class Block:
    """ConvNeXt's: a filter on each channel, then two products, added to the input."""

    filters: Conv
    norm: LayerNorm
    widen: Dense
    narrow: Dense


@dataclass(frozen=True)
class TextEncoder:
    """Convolutions, and then one transformer layer several times over."""

    embedding: Floats
    blocks: list[Block]
    repeats: int
    heads: int
    norms: tuple[LayerNorm, LayerNorm]
    project: Dense
    merge: Dense
    widen: Dense
    narrow: Dense
    last_norm: LayerNorm


@dataclass(frozen=True)
class Weights:
    sound_text: TextEncoder  # For the decoder.
    prosody_text: TextEncoder  # For durations, pitch and energy.
    durations: tuple[Conv, Conv]
    prosody_in: Conv
    prosody: list[Block]
    prosody_out: Conv
    decoder_in: Conv
    decoder: list[Block]
    decoder_norm: LayerNorm
    head: Dense


def find_weights(model: onnx.ModelProto) -> Weights:
    """Raises `LookupError` for a graph of another design."""
    export = _Export(model.graph)
    # An export with no prosody network of its own uses the main one's heads.
    side = "pn" if "pn.text.emb.weight" in export.arrays else "m"
    return Weights(
        export.text_encoder("m.text"),
        export.text_encoder(f"{side}.text"),
        (export.conv(f"{side}.dur.0"), export.conv(f"{side}.dur.2")),
        export.conv(f"{side}.pro_in"),
        export.blocks(f"{side}.pro"),
        export.conv(f"{side}.pro_out"),
        export.conv("m.dec_in"),
        export.blocks("m.dec"),
        export.norm("m.dec_norm"),
        export.dense("m.head.bias"),
    )


class _Export:
    """Matrices lose their names in the export, so each is found from its bias, which does not."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.arrays = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        self._makers = {name: node for node in graph.node for name in node.output}
        self._users: dict[str, list[onnx.NodeProto]] = {}
        for node in graph.node:
            for name in node.input:
                self._users.setdefault(name, []).append(node)

    def text_encoder(self, name: str) -> TextEncoder:
        layer, merge = f"{name}.attn", f"{name}.attn.self_attn.out_proj.bias"
        # Scores are divided by the root of a head's width, which is the width over the heads.
        scores = self._makers[self._before(self._users[merge][0], "Softmax").input[0]]
        head_width = self._before(self._makers[scores.input[1]], "Div")
        heads = self._makers[head_width.input[1]]
        return TextEncoder(
            self.arrays[f"{name}.emb.weight"],
            self.blocks(f"{name}.convs"),
            len(self._users[merge]),
            int(numpy_helper.to_array(heads.attribute[0].t)),
            (self.norm(f"{layer}.norm1"), self.norm(f"{layer}.norm2")),
            self.dense(f"{layer}.self_attn.in_proj_bias"),
            self.dense(merge),
            self.dense(f"{layer}.linear1.bias"),
            self.dense(f"{layer}.linear2.bias"),
            self.norm(f"{name}.norm"),
        )

    def blocks(self, name: str) -> list[Block]:
        found: list[Block] = []
        while f"{(block := f'{name}.{len(found)}')}.gamma" in self.arrays:
            narrow = self.dense(f"{block}.pw2.bias").scaled(self.arrays[f"{block}.gamma"])
            filters, norm = self.conv(f"{block}.dw"), self.norm(f"{block}.norm")
            found.append(Block(filters, norm, self.dense(f"{block}.pw1.bias"), narrow))
        return found

    def conv(self, name: str) -> Conv:
        node = self._users[f"{name}.weight"][0]
        settings = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        weight, bias = (self.arrays[each] for each in node.input[1:])
        return Conv(weight, bias, settings["dilations"][0], settings["group"])

    def norm(self, name: str) -> LayerNorm:
        return LayerNorm(self.arrays[f"{name}.weight"], self.arrays[f"{name}.bias"])

    def dense(self, bias: str) -> Dense:
        matrix = self._before(self._users[bias][0], "MatMul", "MatMulInteger").input[1]
        levels = self.arrays[matrix]
        in_int8 = levels.dtype == np.int8
        steps = self.arrays[f"{matrix.removesuffix('_quantized')}_scale"] if in_int8 else 1
        return Dense(levels, np.full(levels.shape[1], steps, np.float32), self.arrays[bias])

    def _before(self, node: onnx.NodeProto, *kinds: str) -> onnx.NodeProto:
        """The nearest node of these kinds on the way back through first operands."""
        while node.op_type not in kinds:
            computed = [name for name in node.input if name in self._makers]
            node = self._makers[computed[0]]
        return node
