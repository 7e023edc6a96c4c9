"""Identities of row splits, which remove TensorFlow's checks and its ragged broadcasting.

Each holds for any values, given what `partitions` has shown.
"""

import numpy as np

from ...schemas import Dim, add
from ..builder import Builder
from ..graph import Node, Value
from ..partitions import (
    counts_up,
    first_size,
    joined_rows,
    partition,
    row_count,
    row_ids,
    row_lengths,
    size_of,
    vector,
)
from ..patterns import anything, either, match, named, op, sliced, where
from ..registry import simplifies

_SPLITS = where("splits", lambda value, _: partition(value))


@simplifies("StridedSlice")
def ends_of_splits(builder: Builder, node: Node) -> Value | None:
    result = node.outputs[0]
    if joined := joined_rows(result):
        result.shape = builder.named((add(joined[1], 1),))
    if match(sliced(_SPLITS, 0), result):
        return builder.constant(0, result.dtype)
    known = partition(node.inputs[0]) if match(sliced(anything, -1), result) else None
    return known.end(builder) if known and known.end else None


@simplifies("All")
def lengths_are_not_negative(builder: Builder, node: Node) -> Value | None:
    holds = op("All", op("LessEqual", 0, row_lengths(_SPLITS)), [0], keep_dims=False)
    return builder.constant(True) if match(holds, node.outputs[0]) else None


@simplifies("ConcatV2")
def splits_from_their_lengths(builder: Builder, node: Node) -> Value | None:
    sums = op("Cumsum", row_lengths(_SPLITS), 0, exclusive=False, reverse=False)
    found = match(op("ConcatV2", [0], sums, either(0, -1)), node.outputs[0])
    return found["splits"] if found else None


@simplifies("Mul")
def rows_of_length_one(builder: Builder, node: Node) -> Value | None:
    return node.inputs[0] if node.inputs[1].equals(1) and counts_up(node.inputs[0]) else None


@simplifies("Reshape")
def column_and_back(builder: Builder, node: Node) -> Value | None:
    found = match(
        op("Reshape", op("Reshape", vector("source"), anything), anything), node.outputs[0]
    )
    return found["source"] if found and node.inputs[1].elements == found["source"].shape else None


def _is_identity(indices: Value, size: Dim, size_is_one: bool) -> bool:
    if indices.shape != (size,):
        return False
    if (node := indices.node) and node.op == "If":
        then, otherwise = (block.results[indices.index] for block in node.blocks)
        is_one = where(anything, lambda value, _: value.elements == (size,))
        asks = match(op("Equal", is_one, 1), node.inputs[0]) is not None
        return _is_identity(then, size, size_is_one or asks) and _is_identity(
            otherwise, size, size_is_one
        )
    return counts_up(indices) or (
        size_is_one and match(op("Fill", anything, 0), indices) is not None
    )


@simplifies("If")
def broadcast_between_equal_sizes(builder: Builder, node: Node) -> list[Value] | None:
    """TensorFlow asks at run time which side has a single row. With equal sizes, all is one."""
    found = match(op("Equal", "size", 1), node.inputs[0])
    if not (found and found["size"].shape == () and (elements := found["size"].elements)):
        return None
    size = found["size"]
    return [
        builder.add("Range", np.zeros((), size.dtype), size, np.ones((), size.dtype))
        if output.dtype == size.dtype and _is_identity(output, elements[0], False)
        else output
        for output in node.outputs
    ]


def _filler(builder: Builder, value: Value) -> Value | None:
    """The scalar that all of a vector holds."""
    if value.constant is not None:
        distinct = np.unique(value.constant)
        return builder.constant(distinct[0]) if distinct.size == 1 else None
    return (match(op("Fill", anything, "item"), value) or {}).get("item")


@simplifies("GatherV2")
def needless_gather(builder: Builder, node: Node) -> Value | None:
    source, indices, axis = node.inputs
    if not (axis.equals(0) and node.attrs["batch_dims"] == 0 and source.shape):
        return None
    if indices.shape == source.shape[:1] and counts_up(indices):
        return source
    if source.rank != 1 or source.dtype not in ("int32", "int64"):
        return None
    if (
        (found := match(op("Fill", "shape", 0), indices))
        and source.constant is not None
        and source.constant.size
    ):
        return builder.add("Fill", found["shape"], source.constant[0])
    found = match(row_ids("splits"), indices)
    if not (found and row_count(found["splits"]) == first_size(source)):
        return None
    if counts_up(source):
        return builder.add("Cast", indices, DstT=source.dtype)
    filler = _filler(builder, source)
    return None if filler is None else builder.add("Fill", builder.add("Shape", indices), filler)


@simplifies("AddV2")
def positions_of_all_values(builder: Builder, node: Node) -> Value | None:
    """A value's row's start, plus its place in the row."""
    starts = op("GatherV2", _SPLITS, named("ids", row_ids("splits")), 0, batch_dims=0)
    places = op("RaggedRange", 0, row_lengths("splits"), 1, output=1)
    if not (found := match(op("AddV2", starts, places), node.outputs[0])):
        return None
    known, dtype = partition(found["splits"]), node.outputs[0].dtype
    end = known.end(builder) if known and known.end else size_of(builder, found["ids"], dtype)
    return builder.add("Range", np.zeros((), dtype), end, np.ones((), dtype))


@simplifies("AddV2", "Sub")
def filled_operand(builder: Builder, node: Node) -> Value | None:
    a, b = node.inputs
    found = match(op("Fill", anything, "item"), b)
    if found and a.shape is not None and a.shape == b.shape and a.dtype in ("int32", "int64"):
        return builder.add(node.op, a, found["item"])
    return None


@simplifies("AddV2", "Sub")
def shape_of_equal_operands(builder: Builder, node: Node) -> None:
    a, b = node.inputs
    if a.shape is not None and b.shape in (a.shape, ()):
        node.outputs[0].shape = a.shape
