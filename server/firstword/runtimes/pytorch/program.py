"""An ONNX graph as a list of torch calls, with its weights on a device."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor

from firstword.runtimes.pytorch.operators import OPERATORS, Lstm

INSIDE = "inside"


@dataclass(frozen=True)
class Input:
    shape: tuple[int, ...]  # Of one row if it is timed; and never with the batch axis.
    timed: bool
    whole: bool  # It holds indexes.

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))


@dataclass
class _Call:
    function: Callable[..., Tensor]
    operands: list[str]
    result: str
    attributes: dict[str, Any] = field(default_factory=dict)
    spent: list[str] = field(default_factory=list)  # Values that no later call needs.


class Program:
    """With `masked`, it takes one more input, `INSIDE`: [batch, time], 1 in the segment, else 0.

    Whatever pads along time then sees zeros outside the segment, as its padding would give. So a
    window may overhang the segment's ends, and one shape serves for a segment of any length.
    """

    def __init__(
        self, path: Path, device: str, dtype: torch.dtype = torch.float32, *, masked: bool = False
    ) -> None:
        graph = onnx.load(path).graph
        self.dtype = dtype
        self.inputs = {value.name: _input(value) for value in graph.input}
        self.outputs = [value.name for value in graph.output]
        arrays = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        self.index_limits = {
            node.input[1]: len(arrays[node.input[0]])
            for node in graph.node
            if node.op_type == "Gather" and node.input[1] in self.inputs
        }
        calls = {
            call.result: call  # Convolutions of one value share its masking.
            for node in graph.node
            for call in _calls(node, arrays, device, masked)
        }
        self._calls = list(calls.values())
        last_uses = {name: call for call in self._calls for name in call.operands}
        for name, call in last_uses.items():
            if name not in self.outputs:
                call.spent.append(name)
        self._constants = {
            name: _constant(array, device, dtype)
            for name, array in arrays.items()
            if name in last_uses
        }

    def __call__(self, feed: Mapping[str, Tensor]) -> list[Tensor]:
        values = {**self._constants, **feed}
        for call in self._calls:
            operands = [values[name] for name in call.operands]
            values[call.result] = call.function(*operands, **call.attributes)
            for name in call.spent:
                del values[name]
        return [values[name] for name in self.outputs]


def _input(value: onnx.ValueInfoProto) -> Input:
    kind = value.type.tensor_type
    axes = kind.shape.dim[1:]
    timed = bool(axes and axes[0].dim_param)
    shape = tuple(axis.dim_value for axis in axes[timed:])
    return Input(shape, timed, kind.elem_type == onnx.TensorProto.INT64)


def _calls(
    node: onnx.NodeProto, arrays: Mapping[str, np.ndarray], device: str, masked: bool
) -> list[_Call]:
    (first, *others), result = node.input, node.output[0]
    if node.op_type == "LSTM":
        inputs, recurrent, bias = (arrays[name] for name in others[:3])
        return [_Call(Lstm(inputs, recurrent, bias, device), [first, others[3]], result)]
    found = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    calls, pads_time = [], node.op_type == "Pad"  # A stage has that only to unfold rows into taps.
    if node.op_type == "Conv":
        weight, bias = (arrays[name] for name in others)
        if weight.size == len(weight) and (weight == 1).all() and not bias.any():
            return [_Call(OPERATORS["Identity"], [first], result)]  # A hint for other runtimes.
        pads_time = any(found["pads"])
    if masked and pads_time:
        calls.append(_Call(_zero_outside, [first, INSIDE], f"{first} {INSIDE}"))
        first = calls[0].result
    attributes = {name: v.decode() if isinstance(v, bytes) else v for name, v in found.items()}
    return [*calls, _Call(OPERATORS[node.op_type], [first, *others], result, attributes)]


def _zero_outside(x: Tensor, inside: Tensor) -> Tensor:
    """Of planes or of rows."""
    return x * (inside[:, None, None] if x.ndim == 4 else inside[:, :, None])


def _constant(array: np.ndarray, device: str, dtype: torch.dtype) -> Any:
    if array.ndim == 0 or array.dtype.kind == "i":
        return array.tolist()
    layout = torch.channels_last if array.ndim == 4 else torch.contiguous_format
    return torch.tensor(array).to(device, dtype, memory_format=layout)
