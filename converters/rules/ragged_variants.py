"""Ragged tensors that `tf.map_fn` wraps in variants, to pass their rows through a loop."""

import numpy as np
from onnx import helper

from ...schemas import Info
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Value
from ..lists import starts_and_ends
from ..registry import lowers, simplifies

_ROWS = np.int32(0)


def _row(builder: Builder, encoding: Node, index: Value) -> list[Value]:
    """The splits and values of one row of a ragged tensor."""
    outer, *inner, values = encoding.inputs
    one = np.ones(1, np.int64)
    # All that can be is done before the loop, where it is done once.
    with builder.outside(encoding.block):
        inner = [builder.add("Cast", splits, DstT="int64") for splits in inner]
        column = builder.add("ExpandDims", builder.add("Cast", outer, DstT="int64"), np.int32(1))
        bounds = starts_and_ends(builder, column)
    start, end = (builder.add("GatherV2", x, index, _ROWS) for x in bounds)
    parts = []
    for splits in inner:
        own = builder.add("StridedSlice", splits, start, builder.add("AddV2", end, one), one)
        start, end = (builder.add("GatherV2", splits, x, _ROWS) for x in (start, end))
        parts.append(builder.add("Sub", own, start))
    return [*parts, builder.add("StridedSlice", values, start, end, one)]


@simplifies("RaggedTensorFromVariant")
def unwrap(builder: Builder, node: Node) -> list[Value] | None:
    wrapped = node.inputs[0]
    row = wrapped.made_by("GatherV2")
    encoding = (row.inputs[0] if row else wrapped).made_by("RaggedTensorToVariant")
    if not encoding or (row and not (encoding.attrs["batched_input"] and wrapped.shape == ())):
        return None
    parts = _row(builder, encoding, row.inputs[1]) if row else list(encoding.inputs)
    if len(parts) != len(node.outputs):
        return None
    return [
        builder.add("Cast", x, DstT=y.dtype) if x.dtype != y.dtype else x
        for x, y in zip(parts, node.outputs, strict=True)
    ]


@simplifies("Shape")
def count_wrapped_rows(builder: Builder, node: Node) -> Value | None:
    encoding = node.inputs[0].made_by("RaggedTensorToVariant")
    if not (encoding and encoding.attrs["batched_input"] and len(encoding.inputs) > 1):
        return None
    count = builder.add(
        "Sub", builder.add("Size", encoding.inputs[0], out_type="int64"), np.int64(1)
    )
    return builder.add("Pack", builder.add("Cast", count, DstT=node.attrs["out_type"]))


@lowers("SequenceConstruct", "SequenceInsert", "ConcatFromSequence")
def lower_sequence_op(out: Emitter, node: Node) -> list[Value]:
    attrs = {"axis": 0} if node.op == "ConcatFromSequence" else {}
    proto = helper.make_node(node.op, [out.name(x) for x in node.inputs], [out.fresh()], **attrs)  # type: ignore[arg-type]
    return out.append(proto, [Info(node.outputs[0].dtype, node.outputs[0].shape)])
