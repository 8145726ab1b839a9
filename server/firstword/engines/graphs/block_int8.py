"""Rewrites wide matrix products to run in int8 in ONNX Runtime, with no calibration."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

BLOCK = 128  # Weights and activations each get a scale for every so many inputs.
DOMAIN = "com.microsoft"


def quantise_blocks(model: onnx.ModelProto, least_inputs: int) -> onnx.ModelProto:
    """Changes the model in place."""
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in model.graph.node:
        tensor = constants.get(node.input[1]) if node.op_type == "MatMul" else None
        if tensor is None or tensor.dims[0] < least_inputs:
            continue
        inputs, outputs = tensor.dims
        blocks = np.pad(numpy_helper.to_array(tensor).T, [(0, 0), (0, -inputs % BLOCK)])
        blocks = blocks.reshape(outputs, -1, BLOCK)
        steps = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
        levels = (np.rint(blocks / steps[..., None]) + 128).astype(np.uint8)
        tensor.CopyFrom(numpy_helper.from_array(levels, tensor.name))
        model.graph.initializer.append(numpy_helper.from_array(steps, f"{tensor.name}/steps"))
        node.op_type, node.domain = "MatMulNBits", DOMAIN
        node.input.append(f"{tensor.name}/steps")
        # Level 4 multiplies in int8. The others only store the weights so.
        settings = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        node.attribute.extend(helper.make_attribute(*each) for each in settings.items())
    model.opset_import.append(helper.make_opsetid(DOMAIN, 1))
    return model
