"""Saves graphs whose large weights are held once, however many sessions run them."""

import hashlib
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from firstword.runtimes.onnx_runtime import SHARED_WEIGHT


def save_sharing(model: onnx.ModelProto, path: Path) -> None:
    """For ONNX Runtime alone. Each stack of matrices becomes an input, which is fed from a file.

    A session copies its constants, though it gains nothing from that with such a stack.
    """
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in model.graph.node:
        tensor = constants.get(node.input[1]) if node.op_type == "MatMul" else None
        if tensor is None or len(tensor.dims) < 3:
            continue
        node.input[1] = name = SHARED_WEIGHT + hashlib.sha256(tensor.raw_data).hexdigest()[:16]
        np.save(path.with_name(f"{name}.npy"), numpy_helper.to_array(tensor))
        model.graph.input.append(helper.make_tensor_value_info(name, tensor.data_type, tensor.dims))
        model.graph.initializer.remove(tensor)
    onnx.save(model, path)
