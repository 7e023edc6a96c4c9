"""The lists that a loop writes, which become outputs of the loop instead."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..schemas import Info, nodes
from .builder import Builder, refined
from .graph import Node, Value

_ROWS = np.int32(0)


@dataclass(frozen=True)
class Plan:
    """What a loop computes in place of a list, and how the list is then made of that."""

    #: Further loop variables, each as its initial value, its parameter and its next value.
    carried: Sequence[tuple[Value, Value, Value]]
    stacked: Sequence[Value]
    #: Takes the loop's outputs for `carried`, then for `stacked`. It runs after the loop.
    finish: Callable[..., Value]


def list_of(builder: Builder, tensor: Value) -> Value:
    return builder.add("TensorListFromTensor", tensor, np.int32(-1))


def row_count(builder: Builder, tensor: Value) -> Value:
    return builder.add("GatherV2", builder.add("Shape", tensor), _ROWS, _ROWS)


def _filled_up(builder: Builder, stacked: Value, size: Value, may_grow: bool) -> Value:
    """A list's items that no iteration wrote are zeros."""
    written = row_count(builder, stacked)
    if written is size or (may_grow and size.equals(0)):
        return stacked
    if not may_grow:
        fits = builder.add("LessEqual", written, size)
        builder.add_all("Assert", [fits, b"a loop wrote past the end of a list"], {})
    missing = builder.add("Maximum", builder.add("Sub", size, written), _ROWS)
    item_shape = builder.add(
        "Slice", builder.add("Shape", stacked), *np.array([[1], [-1]], np.int32)
    )
    shape = builder.add("ConcatV2", builder.add("Pack", missing), item_shape, _ROWS)
    zeros = builder.add("Fill", shape, zero(stacked.dtype))
    return builder.add("ConcatV2", stacked, zeros, _ROWS)


def zero(dtype: str) -> nodes.Array:
    return np.array(b"", object) if dtype == "string" else np.zeros((), nodes.numpy_type(dtype))


def _stack_plan(builder: Builder, item: Value, size: Value, may_grow: bool) -> Plan | None:
    def finish(rows: Value) -> Value:
        return list_of(builder, _filled_up(builder, rows, size, may_grow))

    if item.dtype != "string":
        return Plan([], [item], finish)
    # Older ONNX Runtimes crash when a loop stacks strings.
    row = builder.add("ExpandDims", item, _ROWS)
    variable = _gathering(builder, row)
    return variable and Plan([variable], [], lambda rows: finish(_joined(builder, rows, row)))


def _gathering(builder: Builder, part: Value) -> tuple[Value, Value, Value] | None:
    """A loop variable that gathers each iteration's `part` in an ONNX sequence."""
    sizes = [size for size in (part.shape or ())[1:] if isinstance(size, int)]
    if part.rank != 1 + len(sizes):
        return None
    info = Info(f"sequence of {part.dtype}", (None, *sizes))
    # An empty sequence could not be joined.
    empty = builder.constant(np.broadcast_to(zero(part.dtype), (0, *sizes)))
    with builder.outside():
        start = builder.node("SequenceConstruct", [empty], [info]).outputs[0]
    parameter = Value(info.dtype, builder.named(info.shape))
    return start, parameter, builder.node("SequenceInsert", [parameter, part], [info]).outputs[0]


def _joined(builder: Builder, sequence: Value, part: Value) -> Value:
    info = Info(part.dtype, (None, *(part.shape or ())[1:]))
    return builder.node("ConcatFromSequence", [sequence], [info]).outputs[0]


def _last_item_plan(builder: Builder, item: Value) -> Plan:
    """Recurrent layers keep only their last output, in a list of one."""
    sizes = [size if isinstance(size, int) else 0 for size in item.shape or ()]
    start = builder.constant(np.broadcast_to(zero(item.dtype), sizes))
    shape = item.shape and builder.named(
        tuple(d if isinstance(d, int) else None for d in item.shape)
    )
    return Plan(
        [(start, Value(item.dtype, shape), item)],
        [],
        lambda last: list_of(builder, builder.add("ExpandDims", last, _ROWS)),
    )


def _ragged_plan(builder: Builder, encoding: Node) -> Plan | None:
    """Rows of different lengths are joined after the loop, and their lengths stacked."""
    *splits, values = encoding.inputs
    parts = [*(builder.add("Sub", *starts_and_ends(builder, x)[::-1]) for x in splits), values]
    carried = [variable for part in parts if (variable := _gathering(builder, part))]
    if len(carried) < len(parts):
        return None

    def finish(*outputs: Value) -> Value:
        *sequences, shapes = outputs
        *lengths, flat = map(partial(_joined, builder), sequences, parts)
        counts = builder.add("GatherV2", shapes, _ROWS, np.int32(1))
        dtype = encoding.attrs["Tsplits"]
        nested = [_splits(builder, builder.add("Cast", x, DstT=dtype)) for x in (counts, *lengths)]
        rows = builder.add("RaggedTensorToVariant", *nested, flat, batched_input=True)
        return list_of(builder, rows)

    return Plan(carried, [builder.add("Shape", parts[0], out_type="int64")], finish)


def starts_and_ends(builder: Builder, splits: Value) -> tuple[Value, Value]:
    return (
        builder.add("StridedSlice", splits, [0], [-1], [1], begin_mask=1),
        builder.add("StridedSlice", splits, [1], [0], [1], end_mask=1),
    )


def _splits(builder: Builder, lengths: Value) -> Value:
    ends = builder.add("Cumsum", lengths, _ROWS)
    return builder.add("ConcatV2", np.zeros(1, lengths.dtype), ends, _ROWS)


def plan_output(
    builder: Builder, initial: Value, parameter: Value, result: Value, iteration: Value
) -> Plan | None:
    """Recognises a list that gets one item in each iteration. It runs in the loop's body."""
    start = initial.made_by("TensorListReserve", "EmptyTensorList")
    write = result.made_by("TensorListSetItem", "TensorListPushBack")
    if not (start and write):
        return None
    items, item = write.inputs[0], write.inputs[-1]
    stated = start.inputs[0]
    if stated.rank == 1 and stated.constant is not None:
        item.shape = builder.named(refined(item.shape, stated.elements))
    if items is not parameter or (start.op == "EmptyTensorList") != (
        write.op == "TensorListPushBack"
    ):
        return None
    if write.op == "TensorListPushBack":
        return _stack_plan(builder, item, builder.constant(_ROWS), may_grow=True)
    index, size = write.inputs[1], start.inputs[1]
    if index.equals(0) and size.equals(1) and item.dtype != "variant":
        return _last_item_plan(builder, item)
    if index is not builder.add("Cast", iteration, DstT=index.dtype):
        return None
    if encoding := item.made_by("RaggedTensorToVariant"):
        return None if encoding.attrs["batched_input"] else _ragged_plan(builder, encoding)
    return _stack_plan(builder, item, size, write.attrs["resize_if_index_out_of_bounds"])
