"""Reads the columns of an input layer off the graph, in the terms of EncodeFeatures."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..schemas import INDICES, Dim, Shape
from ..schemas.features.encode_features import Column
from ..schemas.nodes import Array
from .graph import Node, Value
from .id_maps import IdMap, choose, id_map, is_key, uniform
from .patterns import anything, either, match, named, op, recast, sliced
from .ranges import bounds, fits

_RESHAPES = ("Reshape", "Squeeze", "ExpandDims")
_SKIPS: dict[str, Any] = {"negative_id": "skip", "large_id": "skip"}


@dataclass(frozen=True)
class Plan:
    column: Column
    #: Values or arrays, by the names in `Column.inputs`.
    inputs: dict[str, Any]

    def changed(self, inputs: dict[str, Any], **options: Any) -> Plan:
        return Plan(replace(self.column, **options), self.inputs | inputs)


def _extent(shape: Shape) -> tuple[int, Counter[Dim]] | None:
    """The number of elements, as a number times symbols."""
    if shape is None:
        return None
    numbers = math.prod(size for size in shape if isinstance(size, int))
    return numbers, Counter(size for size in shape if not isinstance(size, int))


def row_size(value: Value) -> int | None:
    extent = _extent(value.shape[1:]) if value.shape else None
    return extent[0] if extent and not extent[1] else None


def is_private(value: Value, readers: int = 1) -> bool:
    """Whether no more nodes need the elements. If others do, it is computed anyway."""
    return sum(node.op != "Shape" for node in value.consumers) <= readers


def _undone(value: Value) -> Value | None:
    """What the value was before a step that changed neither its elements nor their order."""
    if not (node := value.made_by(*_RESHAPES, "Cast")):
        return None
    before = node.inputs[0]
    if node.op == "Cast":
        is_exact = {before.dtype, value.dtype} <= {*INDICES} and fits(bounds(before), value.dtype)
        return before if is_exact else None
    return before if value.shape and _extent(before.shape) == _extent(value.shape) else None


def _earliest(value: Value, readers: int = 1) -> tuple[Value, bool]:
    """The same elements as they were first made, and whether nothing else reads them since."""
    private = is_private(value, readers)
    while before := _undone(value):
        value, private = before, private and is_private(before)
    return value, private


def by_rows(value: Value, batch: Dim) -> Value | None:
    """The earliest form of the elements that has the batch as its first size."""
    before = _undone(value)
    earlier = by_rows(before, batch) if before else None
    return earlier or (value if value.shape and value.shape[0] == batch else None)


def _with_table(plan: Plan, ids: IdMap, values: Value) -> Plan:
    options = {"default_value": ids.default_value, "oov_bucket": ids.num_oov_buckets}
    inputs = {"values": values, "table": ids.entries.table}
    return plan.changed(inputs, mapping="table", fallback=ids.fallback, **options)


def _with_ids(plan: Plan, ids: Value, batch: Dim, readers: int = 1) -> Plan:
    """Adds the ids, or better what they are made from. For sparse ids, `batch` is their number."""
    origin, private = _earliest(ids, readers)
    mapped, bucketed = (id_map(origin), origin.made_by("Bucketize")) if private else (None, None)
    if mapped and (values := by_rows(mapped.source, batch)):
        return _with_table(plan, mapped, values)
    if bucketed and (values := by_rows(bucketed.inputs[0], batch)) and values.dtype != "float64":
        boundaries = np.array(bucketed.attrs["boundaries"], np.float32)
        return plan.changed({"values": values, "boundaries": boundaries}, mapping="buckets")
    return plan.changed({"values": by_rows(ids, batch) or ids})


_NUMBERED = op("Range", 0, anything, 1)
_ROW_NUMBERS = either(op("Reshape", op("ExpandDims", _NUMBERED, 1), [-1]), _NUMBERED)
_GRID = either(
    op("Transpose", op("Pack", _ROW_NUMBERS, "zeros", axis=0), [1, 0]),
    op("Pack", _ROW_NUMBERS, "zeros", axis=1),
)


def has_one_per_row(indices: Value, shape: Value) -> bool:
    """Whether a sparse tensor is a dense column in disguise, as a bucketized column is."""
    found = match(recast(_GRID), indices)
    fills_rows = shape.elements == (indices.info.dim(0), 1)
    return bool(found and fills_rows and bounds(found["zeros"]) == (0, 0))


_PRESENT = op("Where", op("NotEqual", "dense", "absent"))


def _before_sparse_input(plan: Plan, ids: Value, indices: Value, shape: Value) -> Plan | None:
    """Feature columns make a dense input sparse, leaving out -1 or the empty string."""
    found = match(named("indices", _PRESENT), indices)
    if not found or found["dense"].rank != 2 or found["dense"].shape != shape.elements:
        return None
    dense, absent, origin = found["dense"], uniform(found["absent"]), _earliest(ids)[0]
    mapped = id_map(origin)
    picked = match(
        recast(op("GatherNd", "dense", "indices")), mapped.source if mapped else origin, **found
    )
    if not picked or absent is None or dense.dtype not in ("string", *INDICES):
        return None
    batch = dense.info.dim(0)
    if not mapped:
        return _with_ids(plan, dense, batch, readers=2) if absent < 0 else None
    mapped = choose(is_key(dense, absent), IdMap(dense, -1), mapped)
    return _with_table(plan, mapped, by_rows(dense, batch) or dense)


def _with_sparse_ids(plan: Plan, ids: Value, indices: Value, shape: Value) -> Plan:
    """For a column that skips negative ids."""
    if plan.column.weighting == "none":
        if has_one_per_row(indices, shape) and ids.info.dim(0) == indices.info.dim(0):
            return _with_ids(plan, ids, ids.info.dim(0))
        if dense := _before_sparse_input(plan, ids, indices, shape):
            return dense
    plan = plan.changed({"indices": indices, "dense_shape": shape}, layout="sparse")
    with_ids = _with_ids(plan, ids, ids.info.dim(0))
    return with_ids if with_ids.inputs["values"].rank == 1 else plan.changed({"values": ids})


def _is_in_order(indices: Value, shape: Value) -> bool:
    """Whether these are the parts of a sparse matrix that SparseToDense would not refuse."""
    if shape.shape != (2,) or not (node := indices.node):
        return False
    if node.op in ("ParseExample", "ParseExampleV2"):
        count = node.attrs.get("num_sparse", node.attrs.get("Nsparse"))
        return shape is node.outputs[indices.index + 2 * count] if indices.index < count else False
    if node.op == "Where":
        return node.inputs[0].shape == shape.elements
    return has_one_per_row(indices, shape) or (node.op == "SparseCross" and shape.node is node)


def _with_counted_ids(plan: Plan, ids: Value) -> Plan:
    """Indicator columns pad their ids with -1, which counts for nothing."""
    padded = ids.made_by("SparseToDense")
    if padded and plan.column.negative_id == "skip" and padded.inputs[3].equals(-1):
        indices, shape, values, _ = padded.inputs
        if (
            values.rank == 1
            and values.shape == (indices.info.dim(0),)
            and _is_in_order(indices, shape)
        ):
            return _with_sparse_ids(plan, values, indices, shape)
    return _with_ids(plan, ids, ids.info.dim(0))


def _bag(node: Node) -> Plan:
    matrix, ids, indices, shape, *weights = node.inputs
    column = Column(node.name, negative_id="skip", **node.attrs)
    inputs = {"matrix": matrix, **dict(zip(["weights"], weights, strict=False))}
    return _with_sparse_ids(Plan(column, inputs), ids, indices, shape)


def _embedding(node: Node, encoding: str = "embed") -> Plan | None:
    matrix, ids, axis = node.inputs
    if not (axis.equals(0) and matrix.rank == 2 and ids.rank) or node.attrs["batch_dims"]:
        return None
    unwrapped = before_wrapping(ids, matrix.info.dim(0))
    column = Column(node.name, encoding, negative_id="wrap" if unwrapped else "refuse")
    ids, readers = (unwrapped, 3) if unwrapped else (ids, 1)
    if ids.dtype not in INDICES:
        return None
    return _with_ids(Plan(column, {"matrix": matrix}), ids, ids.info.dim(0), readers)


def before_wrapping(indices: Value, size: Dim) -> Value | None:
    """Keras 3 adds the size to negative indices."""
    if not isinstance(size, int):
        return None
    found = match(op("SelectV2", op("Less", "ids", 0), op("AddV2", "ids", size), "ids"), indices)
    return found["ids"] if found else None


def _one_hot(node: Node, encoding: str = "count") -> Plan | None:
    ids, depth, on, off = node.inputs
    is_plain = on.equals(1) and off.equals(0) and node.attrs["axis"] in (-1, ids.rank)
    if not (is_plain and ids.dtype in INDICES and ids.rank and isinstance(uniform(depth), int)):
        return None
    return _with_counted_ids(
        Plan(Column(node.name, encoding, depth=uniform(depth), **_SKIPS), {}), ids
    )


def _single_one_hot(node: Node) -> Plan | None:
    return _one_hot(node) if row_size(node.inputs[0]) == 1 else None


def _pooled(node: Node) -> Plan | None:
    items, axes = node.inputs
    axis = uniform(axes) if axes.constant is not None else None
    if items.rank != 3 or axis not in (1, -2) or not items.node or not is_private(items):
        return None
    # Over no items, a mean is NaN and a maximum is the lowest float.
    length = items.info.dim(1)
    if node.op != "Sum" and not (isinstance(length, int) and length > 0):
        return None
    if items.node.op == "OneHot" and node.op != "Mean":
        return _one_hot(items.node, "count" if node.op == "Sum" else "multi_hot")
    if items.node.op == "GatherV2" and node.op != "Max":
        return _embedding(items.node, node.op.lower())
    return None


def _bincount(node: Node) -> Plan | None:
    ids, size, weights = node.inputs
    if ids.rank != 2 or size.constant is None or size.constant < 0 or weights.shape != (0,):
        return None
    encoding = "multi_hot" if node.attrs["binary_output"] else "count"
    column = Column(node.name, encoding, depth=int(size.constant), large_id="skip")
    return _with_counted_ids(Plan(column, {}), ids)


def _weighted_indicator(node: Node) -> Plan | None:
    merged = op(
        "ConcatV2", sliced("indices", slice(None), slice(-1)), op("ExpandDims", recast("ids"), 1), 1
    )
    ordered = [op("SparseReorder", merged, "weights", "size", output=i) for i in (0, 1)]
    parts = [op("SparseSlice", *ordered, "size", [0, 0], "size", output=i) for i in (0, 1)]
    found = match(op("ScatterNd", *parts, "size"), node.outputs[0])
    sizes = found["size"].elements if found else None
    if not (found and sizes and isinstance(sizes[-1], int) and found["indices"].info.dim(1) == 2):
        return None
    column = Column(node.name, "count", weighting="all", depth=sizes[-1], **_SKIPS)
    plan = Plan(column, {"weights": found["weights"]})
    return _with_sparse_ids(plan, found["ids"], found["indices"], found["size"])


_READERS: dict[str, Callable[[Node], Plan | None]] = {
    "SparseBag": _bag,
    "GatherV2": _embedding,
    "OneHot": _single_one_hot,
    "DenseBincount": _bincount,
    "ScatterNd": _weighted_indicator,
    **dict.fromkeys(("Sum", "Mean", "Max"), _pooled),
}
ENCODERS = tuple(_READERS)


def encoded(node: Node) -> Plan | None:
    """The column that gives this node's result, with each row flattened."""
    is_float = node.op in _READERS and node.outputs[0].dtype == "float32"
    return _READERS[node.op](node) if is_float else None


def _per_row(value: Value, like: Value) -> Array | None:
    """A constant as one number for each element of a row of `like`."""
    shape: Any = like.shape
    if value.constant is None or row_size(like) is None or value.constant.ndim > len(shape):
        return None
    if value.constant.ndim == len(shape) and len(value.constant) != 1:
        return None
    return np.broadcast_to(value.constant, (1, *shape[1:])).ravel()


def _numbers(value: Value, name: str) -> Plan:
    plan, batch = Plan(Column(name, "copy"), {}), value.info.dim(0)
    value = by_rows(value, batch) or value
    found = match(op("RealDiv", named("centred", op("Sub", "x", "shift")), "scale"), value)
    if found and found["x"].shape == value.shape and is_private(value):
        scaling = {name: _per_row(found[name], value) for name in ("shift", "scale")}
        if all(array is not None for array in scaling.values()):
            plan, value = plan.changed(scaling, encoding="normalize"), found["x"]
    value = by_rows(value, batch) or value
    if (cast := value.made_by("Cast")) and cast.inputs[0].dtype in INDICES:
        value = by_rows(cast.inputs[0], batch) or value
    return plan.changed({"values": value})


def column_of(value: Value) -> Plan:
    """The column that gives a float32 matrix, which at worst copies it."""
    origin, private = _earliest(value)
    keeps_rows = origin.shape and origin.shape[0] == value.info.dim(0)
    plan = encoded(origin.node) if origin.node and private and keeps_rows else None
    return plan or _numbers(value, value.node.name if value.node else "input")
