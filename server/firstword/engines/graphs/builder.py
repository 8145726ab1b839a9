"""Builds an ONNX graph from Python expressions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

OPSET = 20
IR_VERSION = 9


@dataclass(frozen=True)
class Value:
    """A tensor in a graph under construction."""

    graph: Graph
    name: str

    def op(self, kind: str, *others: Operand, **attributes: Any) -> Value:
        return self.graph.op(kind, self, *others, **attributes)

    def __add__(self, other: Operand) -> Value:
        return self.op("Add", other)

    def __sub__(self, other: Operand) -> Value:
        return self.op("Sub", other)

    def __mul__(self, other: Operand) -> Value:
        return self.op("Mul", other)

    def __truediv__(self, other: Operand) -> Value:
        return self.op("Div", other)

    def __matmul__(self, other: Operand) -> Value:
        return self.op("MatMul", other)

    def reshape(self, *shape: int) -> Value:
        """A size of 0 keeps that axis as it is."""
        return self.op("Reshape", list(shape))

    def transpose(self, *order: int) -> Value:
        return self.op("Transpose", perm=order)

    def slice(self, axis: int, start: int, stop: int) -> Value:
        return self.op("Slice", [start], [stop], [axis])


# A Python float becomes a float32 constant; an int or a list of ints, an int64 one.
Operand = Value | npt.NDArray[Any] | float | list[int]


class Graph:
    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="firstword")
        self._arrays: dict[int, tuple[object, str]] = {}  # By identity: a reused weight is one.

    def input(
        self, name: str, shape: Sequence[int | str], dtype: npt.DTypeLike = np.float32
    ) -> Value:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return Value(self, name)

    def constant(self, values: npt.NDArray[Any]) -> Value:
        """For a weight that is used more than once."""
        return Value(self, self._name(values))

    def op(self, kind: str, *operands: Operand, label: str = "", **attributes: Any) -> Value:
        name = f"{label or kind}_{len(self._graph.node)}"
        inputs = [self._name(operand) for operand in operands]
        self._graph.node.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return Value(self, name)

    def results(self, count: int, kind: str, *operands: Operand) -> list[Value]:
        """For an operator that has several."""
        first, outputs = self.op(kind, *operands), self._graph.node[-1].output
        outputs.extend(f"{first.name}.{index}" for index in range(1, count))
        return [Value(self, name) for name in outputs]

    def model(self, **outputs: Value) -> onnx.ModelProto:
        """Finishes the graph, with float32 outputs."""
        for name, value in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [value.name], [name]))
            self._graph.output.append(
                helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            )
        domains = {node.domain for node in self._graph.node} - {""}
        opsets = [helper.make_opsetid("", OPSET), *(helper.make_opsetid(d, 1) for d in domains)]
        return helper.make_model(self._graph, opset_imports=opsets, ir_version=IR_VERSION)

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, Value):
            return operand.name
        if id(operand) in self._arrays:
            return self._arrays[id(operand)][1]
        array = np.asarray(operand)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        if isinstance(operand, np.ndarray):
            self._arrays[id(operand)] = operand, name
        return name
