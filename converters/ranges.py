"""What can be told of a tensor's values from the ops that made it."""

import itertools
import math
import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from .graph import Node, Value
from .id_maps import id_map


class Bounds(NamedTuple):
    """Every element is a whole number from `low` to `high`. False is 0 and true is 1.

    An infinite bound belongs to a size or a position, which is taken never to overflow.
    """

    low: float
    high: float


_SIZES = Bounds(0, math.inf)
_POSITIONS = ("Where", "ArgMax", "ArgMin", "Shape", "Size", "StringLength")
#: Their values all come from their first input.
_PICKERS = {
    *("Cast", "Reshape", "Squeeze", "ExpandDims", "Transpose", "Tile", "BroadcastTo", "ReverseV2"),
    *("StridedSlice", "Slice", "GatherV2", "GatherNd", "Unpack", "Unique", "TopKV2"),
}
_MONOTONE: dict[str, Callable[[float, float], float]] = {
    **dict.fromkeys(("Add", "AddV2"), operator.add),
    **dict.fromkeys(("Minimum", "LogicalAnd"), min),
    **dict.fromkeys(("Maximum", "LogicalOr"), max),
    "Mul": lambda a, b: a and b and a * b,
    "Less": operator.lt,
    "LessEqual": operator.le,
    "Greater": operator.gt,
    "GreaterEqual": operator.ge,
}
#: Up to these, floats hold every whole number.
_EXACT = {"float32": 2**24, "float64": 2**53}


def _of_type(dtype: str) -> Bounds | None:
    if dtype.startswith(("int", "uint")):
        return Bounds(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return Bounds(0, 1) if dtype == "bool" else None


def fits(found: Bounds | None, dtype: str) -> bool:
    """Whether a type holds all these numbers exactly."""
    if dtype in _EXACT:
        return found is not None and -_EXACT[dtype] <= found.low <= found.high <= _EXACT[dtype]
    room = _of_type(dtype)
    if not (found and room):
        return False
    holds_sizes = found.high == math.inf and dtype in ("int32", "int64")
    return room.low <= found.low and (found.high <= room.high or holds_sizes)


def _hull(values: Iterable[Value]) -> Bounds | None:
    parts = [bounds(value) for value in values]
    known = [part for part in parts if part]
    if len(known) < len(parts):
        return None
    return Bounds(min(part.low for part in known), max(part.high for part in known))


def _of_pair(op: str, a: Bounds, b: Bounds) -> Bounds | None:
    if op in _MONOTONE:
        corners = list(itertools.starmap(_MONOTONE[op], itertools.product(a, b)))
        return Bounds(min(corners), max(corners))
    if op in ("Equal", "NotEqual") and (a.high < b.low or b.high < a.low):
        return Bounds(op == "NotEqual", op == "NotEqual")
    if op == "FloorMod" and b.low >= 0:
        return Bounds(0, b.high)
    return Bounds(0, a.high) if op == "FloorDiv" and min(a.low, b.low) >= 0 else None


def _of_output(node: Node, value: Value) -> Bounds | None:
    inputs = node.inputs
    match node.op:
        case "Unique" | "TopKV2" if value.index == 1:
            return _SIZES
        case "StringToHashBucket" | "StringToHashBucketStrong":
            return Bounds(0, node.attrs["num_buckets"] - 1)
        case "SparseCross" if value.index == 1:
            return Bounds(0, (node.attrs["num_buckets"] or 2**63) - 1)
        case "Bucketize":
            return Bounds(0, len(node.attrs["boundaries"]))
        case "UpperBound" | "LowerBound":
            length = inputs[0].info.dim(1)
            return Bounds(0, length) if isinstance(length, int) else _SIZES
        case "Range":
            return _SIZES if is_non_negative(inputs[0]) and is_non_negative(inputs[2]) else None
        case "Fill":
            return bounds(inputs[1])
        case "Pack":
            return _hull(inputs)
        case "ConcatV2":
            return _hull(inputs[:-1])
        case "Select" | "SelectV2":
            return _hull(inputs[1:])
        case "SparseToDense":
            return _hull(inputs[2:])
        case "All" if found := bounds(inputs[0]):
            return Bounds(found.low, 1)
        # With nothing to reduce, these give the far end of their type.
        case "Max" | "Min" if (found := bounds(inputs[0])) and (room := _of_type(value.dtype)):
            return (
                Bounds(room.low, found.high) if node.op == "Max" else Bounds(found.low, room.high)
            )
    if node.op in _POSITIONS:
        return _SIZES
    if node.op in _PICKERS:
        return bounds(inputs[0])
    if node.op.startswith("Floor") and value.dtype in _EXACT:
        return None  # A float may be divided by zero.
    if len(inputs) == 2 and (a := bounds(inputs[0])) and (b := bounds(inputs[1])):
        return _of_pair(node.op, a, b)
    return None


def _derive(value: Value) -> Bounds | None:
    if (array := value.constant) is not None:
        is_whole = array.dtype.kind in "biu" or (array.size == 1 and array.item().is_integer())
        return Bounds(int(array.min()), int(array.max())) if is_whole and array.size else None
    if value.elements:
        numbers = [size if isinstance(size, int) else 0 for size in value.elements]
        return Bounds(min(numbers), math.inf)
    if value.counts:
        return _SIZES
    if ids := id_map(value):
        return Bounds(*ids.range)
    return _of_output(value.node, value) if value.node else None


def bounds(value: Value) -> Bounds | None:
    """None if the elements may be other than whole numbers."""
    if Bounds not in value.findings:
        room = _of_type(value.dtype)
        found = _derive(value) if room or value.dtype in _EXACT else None
        value.findings[Bounds] = found if fits(found, value.dtype) else room
    known: Bounds | None = value.findings[Bounds]
    return known


def is_non_negative(value: Value) -> bool:
    """True only if no element can be below 0."""
    if value.constant is not None:
        return bool((value.constant >= 0).all())
    found = bounds(value)
    return found is not None and found.low >= 0
