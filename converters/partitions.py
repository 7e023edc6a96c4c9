"""Which values are certain to be row splits: starting at 0, and never decreasing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..schemas import Dim, add
from .builder import Builder
from .graph import Value
from .patterns import Matcher, Pattern, anything, either, match, named, op, recast, sliced, where

#: For an op and an output that is row splits, the output whose rows they divide.
_DIVIDED = {
    ("RaggedRange", 0): 1,
    ("StringNGrams", 1): 0,
    ("UnicodeDecode", 0): 1,
    ("UnicodeDecodeWithOffsets", 0): 1,
    ("UnicodeScriptTokenizeStrings", 3): 1,
    ("UnicodeScriptTokenizeWithOffsets", 1): 0,
    ("UnicodeScriptTokenizeWithOffsets", 4): 2,
}


@dataclass(frozen=True)
class Partition:
    #: Computes the last split, if that can be done without reading it.
    end: Callable[[Builder], Value] | None = None


def first_size(value: Value) -> Dim:
    return value.shape[0] if value.shape else None


def row_count(splits: Value) -> Dim:
    return add(first_size(splits), -1)


def counts_up(value: Value) -> bool:
    """Whether the value is 0, 1, 2 and so on."""
    if value.rank != 1 or value.dtype not in ("int32", "int64"):
        return False
    if value.constant is not None:
        return np.array_equal(value.constant, np.arange(value.constant.size))
    return match(recast(op("Range", 0, anything, 1)), value) is not None


def vector(pattern: Pattern) -> Matcher:
    return where(pattern, lambda value, _: value.rank == 1)


def row_starts(splits: Pattern) -> Matcher:
    return sliced(splits, slice(None, -1))


def row_limits(splits: Pattern) -> Matcher:
    return sliced(splits, slice(1, None))


def row_lengths(splits: Pattern) -> Matcher:
    return op("Sub", row_limits(splits), row_starts(splits))


def row_ids(splits: Pattern) -> Matcher:
    return recast(op("RowSplitsToSegmentIds", splits))


def size_of(builder: Builder, value: Value, dtype: str) -> Value:
    """The size of the first axis, as a scalar."""
    bounds = np.array([[0], [1], [1]], np.int32)
    shape = builder.add("Shape", value, out_type=dtype)
    return builder.add("StridedSlice", shape, *bounds, shrink_axis_mask=1)


def _rows_of(builder: Builder, splits: Value) -> Value:
    return builder.add("Sub", size_of(builder, splits, splits.dtype), np.ones((), splits.dtype))


def interleaved_rows(indices: Value, parts: int) -> Dim:
    """If `indices` takes a row from each of `parts` equal blocks in turn, the size of a block."""
    if indices.constant is not None:
        rows = indices.constant.size // parts
        expected = np.arange(rows * parts).reshape(parts, rows).T.ravel()
        return rows if np.array_equal(indices.constant, expected) else None
    blocks = op("Reshape", op("Range", 0, op("Mul", "rows", parts), 1), [parts, -1])
    found = match(op("Reshape", op("Transpose", blocks, [1, 0]), [-1]), indices)
    return found["rows"].elements[0] if found and found["rows"].elements else None


def joined_rows(splits: Value) -> tuple[Value, Dim] | None:
    """For the splits of `tf.concat(ragged, axis=1)`: those that it thins out, and its row count."""
    node = splits.made_by("StridedSlice")
    if not (node and (step := node.inputs[3].constant) is not None and step.shape == (1,)):
        return None
    found = match(sliced("finer", slice(None, None, int(step[0]))), splits)
    gather = found["finer"].made_by("RaggedGather") if found and step[0] > 0 else None
    rows = interleaved_rows(gather.inputs[-1], int(step[0])) if gather else None
    return None if gather is None or rows is None else (gather.outputs[0], rows)


_SPLIT_STRINGS = either(
    *(op(name, anything, anything) for name in ("StringSplit", "StringSplitV2"))
)
_UNIT = where(named("unit", anything), lambda v, _: counts_up(v) and row_count(v) not in (None, -1))


def _divided(splits: Value) -> Value | None:
    """The tensor whose rows are divided by splits that an op has made."""
    node = splits.node
    if node is None:
        return None
    if (node.op, splits.index) in _DIVIDED:
        return node.outputs[_DIVIDED[node.op, splits.index]]
    if node.op == "RaggedGather" and splits is node.outputs[-2:][0] and len(node.outputs) > 1:
        return node.outputs[-1]
    if node.op == "ParseExampleV2":
        count = len(node.attrs["ragged_split_types"])
        is_splits = splits.index >= len(node.outputs) - count
        return node.outputs[splits.index - count] if is_splits else None
    if node.op == "SegmentIdsToRowSplits":
        found = match(sliced(named("indices", _SPLIT_STRINGS), slice(None), 0), node.inputs[0])
        split = found["indices"].node if found else None
        if split and split.inputs[0].shape and node.inputs[1].elements == split.inputs[0].shape:
            return split.outputs[1]
    return None


def partition(splits: Value) -> Partition | None:
    """None unless the graph itself shows that these are row splits."""
    if splits.rank != 1 or splits.dtype not in ("int32", "int64"):
        return None
    if divided := _divided(splits):
        return Partition(partial(size_of, value=divided, dtype=splits.dtype))
    if (gather := splits.node) and gather.op == "RaggedGather" and splits is not gather.outputs[-1]:
        return Partition(partial(_rows_of, splits=gather.outputs[splits.index + 1]))
    if splits.made_by("SegmentIdsToRowSplits"):
        return Partition()
    if joined := joined_rows(splits):
        return partition(joined[0])
    if match(_UNIT, splits):
        return Partition(partial(_rows_of, splits=splits))
    length = where("length", lambda v, _: v.shape == () and isinstance((v.elements or [0])[0], str))
    fixed = where(
        "length", lambda v, _: v.shape == () and v.constant is not None and v.constant >= 0
    )
    if found := match(op("Mul", _UNIT, either(length, fixed)), splits):
        return Partition(lambda b: b.add("Mul", _rows_of(b, found["unit"]), found["length"]))
    return None
