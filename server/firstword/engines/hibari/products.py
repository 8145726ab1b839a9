"""The ways to write a matrix product into a graph. They take most of the model's time."""

from collections.abc import Callable, Iterable

import numpy as np
import onnx
import onnxruntime
from onnx import helper

from firstword.engines.graphs.builder import Value
from firstword.engines.hibari.weights import Dense
from firstword.runtimes import Feed

Product = Callable[[Value, Dense], Value]
FUSED = "com.microsoft"  # The domain of ONNX Runtime's own operators.


def in_floats(x: Value, dense: Dense) -> Value:
    return x.op("MatMul", dense.weight, label="product") + dense.bias


def as_published(x: Value, dense: Dense) -> Value:
    """In int8 if the export is, on a grid that fits each input: for a whole segment only."""
    if dense.levels.dtype != np.int8:
        return in_floats(x, dense)
    operands = dense.levels, dense.steps, np.array(0, np.int8), dense.bias
    return x.op("DynamicQuantizeMatMul", *operands, domain=FUSED)


class OnFixedGrids:
    """In int8 with each input's range measured beforehand, so that windows make no difference."""

    def __init__(self, floats: onnx.ModelProto, examples: Iterable[Feed]) -> None:
        """`floats` is the same graph, written with `in_floats`."""
        names = [node.input[0] for node in floats.graph.node if node.name.startswith("product")]
        probed = onnx.ModelProto()
        probed.CopyFrom(floats)
        del probed.graph.output[:]
        probed.graph.output.extend(map(helper.make_empty_tensor_value_info, dict.fromkeys(names)))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(probed.SerializeToString(), options)
        seen = np.array([[(x.min(), x.max()) for x in session.run(names, f)] for f in examples])
        self._ranges = iter(zip(seen[..., 0].min(axis=0), seen[..., 1].max(axis=0), strict=True))
        self._rounded: dict[str, Value] = {}

    def __call__(self, x: Value, dense: Dense) -> Value:
        low, high = next(self._ranges)
        step = np.array((max(high, 1e-6) - min(low, 0)) / 255, np.float32)
        zero = np.array(np.rint(-min(low, 0) / step), np.uint8)
        if x.name not in self._rounded:
            self._rounded[x.name] = x.op("QuantizeLinear", step, zero)
        dense = dense.in_int8()
        operands = dense.levels, step, dense.steps, zero, np.array(0, np.int8), dense.bias
        return self._rounded[x.name].op("MatMulIntegerToFloat", *operands, domain=FUSED)
