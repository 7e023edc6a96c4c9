"""Gathers and scatters. A negative index counts from the end in ONNX, and fails in TensorFlow."""

import numpy as np

from ..columns import before_wrapping
from ..emitter import Emitter
from ..graph import Node, Value
from ..lists import zero
from ..ranges import is_non_negative
from ..registry import lowers
from .arithmetic import number, where
from .assertions import check

_SCATTER_REDUCTIONS = {"Update": "none", "Add": "add", "Sub": "add", "Max": "max", "Min": "min"}


def refuse_negatives(out: Emitter, node: Node, indices: Value) -> None:
    if not is_non_negative(indices):
        holds = out.onnx("GreaterOrEqual", indices, number(out, 0, indices))
        check(out, holds, f"{node.name}: indices must not be negative")


@lowers("Gather", "GatherV2")
def lower_gather(out: Emitter, node: Node) -> Value | None:
    data, indices, *rest = node.inputs
    axis = int(rest[0].require_constant("the axis")) if rest else 0
    if node.attrs.get("batch_dims"):
        refuse_negatives(out, node, indices)
        return None
    if unwrapped := before_wrapping(indices, data.info.dim(axis)):
        indices = unwrapped
    else:
        refuse_negatives(out, node, indices)
    if (cast := indices.made_by("Cast")) and (
        cast.inputs[0].counts or cast.inputs[0].dtype == "int32"
    ):
        indices = cast.inputs[0]
    return out.onnx(
        "Gather",
        data,
        indices if indices.dtype == "int32" else out.cast(indices, "int64"),
        axis=axis,
    )


@lowers("GatherNd")
def lower_gather_nd(out: Emitter, node: Node) -> Value:
    data, indices = node.inputs
    refuse_negatives(out, node, indices)
    return out.onnx("GatherND", data, out.cast(indices, "int64"))


@lowers("ScatterNd", *(f"TensorScatter{kind}" for kind in _SCATTER_REDUCTIONS))
def lower_scatter(out: Emitter, node: Node) -> Value:
    if node.op == "ScatterNd":
        indices, updates, shape = node.inputs
        data, kind = out.onnx("Expand", zero(updates.dtype), out.cast(shape, "int64")), "Add"
    else:
        data, indices, updates = node.inputs
        kind = node.op.removeprefix("TensorScatter")
    refuse_negatives(out, node, indices)
    updates = out.onnx("Neg", updates) if kind == "Sub" else updates
    indices = out.cast(indices, "int64")
    return out.onnx("ScatterND", data, indices, updates, reduction=_SCATTER_REDUCTIONS[kind])


@lowers("OneHot")
def lower_one_hot(out: Emitter, node: Node) -> Value:
    """A comparison, because ONNX's own op lights the last class for -1, which pads columns."""
    indices, depth, on, off = node.inputs
    axis, depth = node.attrs["axis"], out.cast(depth, "int64")
    if depth.constant is not None:
        classes = out.constant(np.arange(int(depth.constant)))
    else:
        classes = out.onnx("Range", np.int64(0), depth, np.int64(1))
    if axis != -1 and (after := indices.require_rank("its indices") - axis):
        classes = out.onnx("Unsqueeze", classes, list(range(1, 1 + after)))
    lit = out.onnx("Equal", out.onnx("Unsqueeze", out.cast(indices, "int64"), [axis]), classes)
    return out.cast(lit, on.dtype) if on.equals(1) and off.equals(0) else where(out, lit, on, off)
