"""From the ONNX operators that our graphs use to torch calls.

No call reads a tensor's values on the host or makes a tensor from the host's, so a graph of them
can be captured. Attributes arrive as keywords; shapes, axes and scalars, as Python values.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor
from torch.nn import functional

from firstword.audio import Floats

TYPES = {
    TensorProto.FLOAT: torch.float32,
    TensorProto.INT32: torch.int32,
    TensorProto.INT64: torch.int64,
}


def _conv(
    x: Tensor, weight: Tensor, bias: Tensor, *, dilations: list[int], pads: list[int], group: int
) -> Tensor:
    x = x.contiguous(memory_format=torch.channels_last)
    return functional.conv2d(x, weight, bias, 1, pads[:2], dilations, group)


def _slice(
    x: Tensor, starts: list[int], ends: list[int], axes: list[int], steps: Sequence[int] = (1,)
) -> Tensor:
    (start,), (end,), (axis,), (step,) = starts, ends, axes, steps
    if step < 0:
        x, start, end = x.flip(axis), -1 - start, -1 - end
    return x[(*[slice(None)] * axis, slice(start, end, abs(step)))]


def _pad(x: Tensor, pads: list[int], value: float = 0.0) -> Tensor:
    last_axis_first = [pad for axis in reversed(range(x.ndim)) for pad in pads[axis :: x.ndim]]
    return functional.pad(x, last_axis_first, value=value)


def _within(index: Tensor, size: int) -> Tensor:
    """On a GPU, one index out of range, as a NaN would give, ends all work in the process."""
    return index.clamp(0, size - 1)


def _gather(table: Tensor, index: Tensor) -> Tensor:
    return table[_within(index, len(table))]


def _gather_elements(x: Tensor, index: Tensor, *, axis: int) -> Tensor:
    return x.gather(axis, _within(index, x.shape[axis]))


def _layer_norm(x: Tensor, gain: Tensor, bias: Tensor, *, axis: int, epsilon: float) -> Tensor:
    return functional.layer_norm(x, x.shape[axis:], gain, bias, epsilon)


OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Abs": torch.abs,
    "Add": operator.add,
    "Cast": lambda x, *, to: x.to(TYPES[to]),
    "Clip": torch.clamp,
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Conv": _conv,
    "Cos": torch.cos,
    "CumSum": torch.cumsum,
    "Div": operator.truediv,
    "Exp": torch.exp,
    "Floor": torch.floor,
    "Gather": _gather,
    "GatherElements": _gather_elements,
    "Gelu": functional.gelu,
    "GreaterOrEqual": torch.ge,
    "Identity": lambda x: x,
    "LayerNormalization": _layer_norm,
    "LeakyRelu": lambda x, *, alpha: functional.leaky_relu(x, alpha),
    "Log": torch.log,
    "MatMul": torch.matmul,
    "Mul": operator.mul,
    "Pad": _pad,
    "Pow": operator.pow,
    "ReduceMean": lambda x, axes, *, keepdims=1: x.mean(axes, keepdim=bool(keepdims)),
    "ReduceSum": lambda x, axes, *, keepdims=1: x.sum(axes, keepdim=bool(keepdims)),
    "Relu": torch.relu,
    "Reshape": lambda x, shape: x.reshape([size or x.shape[i] for i, size in enumerate(shape)]),
    "Round": torch.round,
    "Sigmoid": torch.sigmoid,
    "Sin": torch.sin,
    "Slice": _slice,
    "Softmax": lambda x, *, axis: x.softmax(axis),
    "Softplus": functional.softplus,
    "Sqrt": torch.sqrt,
    "Sub": operator.sub,
    "Tanh": torch.tanh,
    "Transpose": lambda x, *, perm: x.permute(perm),
    "Unsqueeze": lambda x, axes: x.unsqueeze(*axes),
}


class Lstm:
    """ONNX's bidirectional LSTM, with the lengths on the device, where packing cannot use them.

    Each sequence goes in twice: padded after its end for the forward direction, and before its
    start for the backward one. So neither meets padding before it has finished.
    """

    def __init__(self, inputs: Floats, recurrent: Floats, bias: Floats, device: str) -> None:
        cell = torch.nn.LSTM(inputs.shape[2], recurrent.shape[2], bidirectional=True)
        names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        weights = {}
        for name, both in zip(names, (inputs, recurrent, *np.split(bias, 2, 1)), strict=True):
            for suffix, values in zip(("_l0", "_l0_reverse"), both, strict=True):
                enter, leave, forget, candidate = np.split(values, 4)
                gates = np.concatenate([enter, forget, candidate, leave])
                weights[name + suffix] = torch.from_numpy(gates)
        cell.load_state_dict(weights)
        self._cell = cell.requires_grad_(False).eval().to(device)

    def __call__(self, x: Tensor, lengths: Tensor, **_: Any) -> Tensor:
        time, batch = x.shape[:2]
        rows = torch.arange(time, device=x.device)[:, None]
        columns = torch.arange(batch, device=x.device)
        late = x[(rows + lengths) % time, columns]
        forward, backward = self._cell(torch.cat([x, late], 1))[0].chunk(2, 2)
        backward = backward[(rows - lengths) % time, columns + batch]
        both = torch.stack([forward[:, :batch], backward], 1)
        return both * (rows < lengths)[:, None, :, None]
