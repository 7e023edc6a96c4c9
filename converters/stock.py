"""Converts the ops that have no rule of ours with tf2onnx's handlers, one node at a time."""

from __future__ import annotations

import functools
import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import onnx

from ..schemas import nodes
from ..schemas.declaration import TYPE_CODES
from ..schemas.graphs import all_graphs, all_nodes
from . import single_op
from .graph import Node, Unsupported, Value
from .op_defs import to_tensor_shape
from .single_op import Operand

if TYPE_CHECKING:
    from .emitter import Emitter

_OPSET = 18

#: Handlers, by the start of their name, that give other results than TensorFlow, fail on ordinary
#: input, or need more of the graph than one node. They are never used.
_REFUSED = (
    *("AsString", "String", "HashTable", "LookupTable", "Ragged", "TensorList", "Resize"),
    *(
        "Segment",
        "UnsortedSegment",
        "SparseSegment",
        "SparseFill",
        "SparseReshape",
        "SparseToDense",
    ),
    *("Bincount", "DenseBincount", "OneHot", "ScatterNd", "FloorMod", "DenseToDense"),
    *("AdjustSaturation", "ExtractImagePatches", "InvertPermutation", "LSTMBlock", "SoftmaxCross"),
    *(
        "SparseSoftmaxCross",
        "FIFOQueue",
        "QueueDequeue",
        "Iterator",
        "Placeholder",
        "TFL",
        "Cudnn",
        "CTC",
    ),
    *("FFT", "RFFT", "ComplexAbs", "SampleDistorted", "If", "While", "Stateless", "Loop", "Scan"),
)


@functools.cache
def handlers() -> dict[str, Any]:
    from tf2onnx import tfonnx

    logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)
    mapping = tfonnx.handler.tf_op.create_mapping(_OPSET, None)
    return {op: handler for op, handler in mapping.items() if not op.startswith(_REFUSED)}


def _operand(value: Value, operand: Operand) -> Operand:
    shape = None if value.shape is None else tuple(to_tensor_shape(value.shape).as_list())
    is_constant = value.constant is not None and value.dtype != "string"
    return Operand(shape, operand.elements if is_constant else None)


def _convert(node: Node, operands: list[Operand]) -> onnx.GraphProto:
    from tf2onnx import tf_utils
    from tf2onnx.graph import Graph

    operation = single_op.make_operation(node.op, node.attrs, operands)
    for tensor, value in zip(operation.outputs, node.outputs, strict=True):
        tensor.set_shape(to_tensor_shape(value.shape))
    protos, _, _, shapes, dtypes, _ = tf_utils.tflist_to_onnx(operation.graph, {})
    graph = Graph(
        protos, shapes, dtypes, opset=_OPSET, output_names=[y.name for y in operation.outputs]
    )
    handler, options = handlers()[node.op]
    target = graph.get_node_by_name(operation.name)
    target.type = options.get("onnx_op", node.op)
    handler(graph, target, **{**options, "tf_op": node.op}, initialized_tables={}, dequantize=False)
    for output, tensor in zip(graph.outputs, operation.outputs, strict=True):
        graph.set_dtype(output, dtypes.get(output) or tf_utils.map_tf_dtype(tensor.dtype))
    result: onnx.GraphProto = graph.make_graph("")
    if node.attrs.get("seed") == node.attrs.get("seed2") == 0:
        # To TensorFlow that means unseeded. To ONNX it is a seed, and the same for every node.
        for proto in all_nodes(result):
            for seed in [attribute for attribute in proto.attribute if attribute.name == "seed"]:
                proto.attribute.remove(seed)
    return result


class Handlers:
    def __init__(self) -> None:
        self._converted: dict[Any, onnx.GraphProto] = {}

    def apply(self, out: Emitter, node: Node) -> list[Value]:
        if node.op not in handlers():
            raise Unsupported("")
        if any(x.dtype not in TYPE_CODES for x in (*node.inputs, *node.outputs)):
            raise Unsupported("it cannot take a list, a variant or a resource")
        if any(x.dtype == "bfloat16" for x in (*node.inputs, *node.outputs)):
            return self._apply_in_float32(out, node)
        operands = list(map(_operand, node.inputs, single_op.operands_of(node)))
        shapes = [str(to_tensor_shape(y.shape)) for y in node.outputs]
        key = (node.op, single_op.attrs_key(node.attrs), repr(operands), *shapes)
        if key not in self._converted:
            try:
                self._converted[key] = _convert(node, operands)
            except Exception as error:
                raise Unsupported(" ".join(str(error).split())[:200] or repr(error)) from None
        return _splice(out, node, self._converted[key])

    def _apply_in_float32(self, out: Emitter, node: Node) -> list[Value]:
        """tf2onnx takes bfloat16 for float16, and ONNX Runtime has few kernels for it."""
        if node.op == "Bitcast":
            raise Unsupported("the type bfloat16 is not supported")

        def widened(item: Any) -> Any:
            return "float32" if isinstance(item, str) and item == "bfloat16" else item

        wide = replace(
            node,
            inputs=[out.cast(x, widened(x.dtype)) for x in node.inputs],
            attrs={name: widened(value) for name, value in node.attrs.items()},
            outputs=[Value(widened(y.dtype), y.shape) for y in node.outputs],
        )
        results = self.apply(out, wide)
        return [out.cast(result, y.dtype) for result, y in zip(results, node.outputs, strict=True)]


def _splice(out: Emitter, node: Node, template: onnx.GraphProto) -> list[Value]:
    """Copies a handler's nodes into the model, under new names."""
    graph = onnx.GraphProto()
    graph.CopyFrom(template)
    values = {x.name: node.inputs[int(x.name[5:-2])] for x in graph.input}
    values |= {t.name: out.constant(nodes.to_array(t)) for t in graph.initializer}
    names = {"": ""}

    def renamed(name: str) -> str:
        if name not in names:
            names[name] = out.name(values[name]) if name in values else out.fresh()
        return names[name]

    for nested in all_graphs(graph):
        if nested is not graph:
            named: list[Any] = [*nested.input, *nested.output, *nested.initializer]
            for item in named:
                item.name = renamed(item.name)
        del nested.value_info[:]
        for proto in nested.node:
            proto.input[:] = [renamed(name) for name in proto.input]
            proto.output[:] = [renamed(name) for name in proto.output]
            proto.name = proto.output[0]
    results = {names[y.name]: value for y, value in zip(graph.output, node.outputs, strict=True)}
    made = {}
    for proto in graph.node:
        if proto.op_type == "Identity" and proto.output[0] in results:
            value = results[proto.output[0]]
            made[value] = out.declare(proto.input[0], Value(value.dtype, value.shape))
        else:
            out.append(proto, [node.outputs[0].info] * len(proto.output))
    return [made[value] for value in node.outputs]
