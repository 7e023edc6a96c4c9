"""Checks a model and writes its types and shapes into it, so that it needs only our library."""

import onnx
import onnx.inliner

from .declaration import DOMAIN
from .graphs import all_nodes
from .onnx_schema import register_schemas
from .registry import all_ops


def annotate(model: onnx.ModelProto) -> onnx.ModelProto:
    register_schemas()
    if model.functions:
        # ONNX Runtime ignores `value_info` inside functions.
        model = onnx.inliner.inline_local_functions(model)
    ops = all_ops()
    for node in all_nodes(model.graph):
        if node.domain == DOMAIN and node.op_type not in ops:
            raise ValueError(f"{DOMAIN} has no op named {node.op_type}")
    return onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
