import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ortops.python_ops import (
    Array,
    OpError,
    binary_input,
    check_output_size,
    implements,
    quoted,
    require,
)
from ortops.python_ops.lookup.table_find import lookup_table_find
from ortops.python_ops.sparse._checks import require_below, require_shape, require_sparse
from ortops.schemas.features.encode_features import (
    COUNTS,
    ENCODE_FEATURES,
    NUMERIC,
    Column,
    columns_of,
)
from ortops.schemas.nodes import type_of

from .buckets import bucketize

Inputs = dict[str, Array]
Result = TypeVar("Result")

_TYPES = {"offsets": "int64", "indices": "int64", "dense_shape": "int64", "table": "uint8"}


def _check_types(column: Column, inputs: Inputs) -> None:
    takes_floats = column.encoding in NUMERIC or column.mapping == "buckets"
    other = ["float32"] if takes_floats else ["string"] if column.mapping == "table" else []
    for_values = ["uint8"] if column.layout == "packed" else ["int32", "int64", *other]
    for name, array in inputs.items():
        allowed = for_values if name == "values" else [_TYPES.get(name, "float32")]
        require(type_of(array) in allowed, f"{name} cannot be {type_of(array)}")


def _unpack(column: Column, inputs: Inputs) -> None:
    if column.layout == "packed":
        parts = inputs["values"].ravel(), inputs["offsets"].ravel()
        inputs["values"] = binary_input("values", *parts, [-1])


def _measure(column: Column, inputs: Inputs) -> tuple[int, int]:
    """The shape of the column's result."""
    values = inputs["values"]
    if column.layout == "sparse":
        require_sparse(inputs["indices"], values, inputs["dense_shape"])
        require_shape("dense_shape", inputs["dense_shape"], (2,))
    require(values.ndim, "values must not be a scalar")
    batch = int(inputs["dense_shape"][0]) if column.layout == "sparse" else len(values)
    width = math.prod(values.shape[1:]) if column.encoding in (*NUMERIC, "embed") else 1
    for name, count in (("weights", values.size), ("shift", width), ("scale", width)):
        size = inputs[name].size if name in inputs else count
        require(size == count, f"{name} must hold {count} values, got {size}")
    if "matrix" in inputs:
        require(inputs["matrix"].ndim == 2, f"matrix must have rank 2, got {inputs['matrix'].ndim}")
        width *= inputs["matrix"].shape[1]
    return batch, column.depth if column.encoding in COUNTS else width


def _ids(column: Column, inputs: Inputs) -> Array:
    values = inputs["values"].ravel()
    if column.mapping == "buckets":
        return bucketize(values, boundaries=inputs["boundaries"].ravel().tolist())
    if column.mapping == "table":
        return lookup_table_find(
            values,
            inputs["table"],
            default_value=column.default_value,
            num_oov_buckets=column.oov_bucket,
            fallback=column.fallback,
        )
    return values.astype(np.int64)


def _encode(column: Column, inputs: Inputs) -> Array:
    batch, width = _measure(column, inputs)
    if column.encoding in NUMERIC:
        numbers = inputs["values"].reshape(batch, width).astype(np.float32)
        if column.encoding == "copy":
            return numbers
        return np.asarray((numbers - inputs["shift"].ravel()) / inputs["scale"].ravel())

    if column.layout == "sparse":
        rows = inputs["indices"][:, 0]
        require_below("rows", rows, batch)
    else:
        rows = np.repeat(np.arange(batch), math.prod(inputs["values"].shape[1:]))
    given = _ids(column, inputs)
    weights = inputs.get("weights", np.ones(given.size, np.float32)).ravel()
    limit = len(inputs["matrix"]) if "matrix" in inputs else column.depth
    ids = np.where(given < 0, given + limit, given) if column.negative_id == "wrap" else given
    counts = weights > 0 if column.weighting == "positive" else np.ones(ids.size, bool)
    is_bad = (ids < 0) & (column.negative_id != "skip") | (ids >= limit) & (
        column.large_id != "skip"
    )
    for i in np.flatnonzero(is_bad & counts)[:1]:
        raise OpError(f"ids must be in [0, {limit}), got {given[i]}")
    kept = counts & (ids >= 0) & (ids < limit)
    rows, ids, weights = rows[kept], ids[kept], weights[kept]

    result = np.zeros((batch, width), np.float32)
    if column.encoding == "embed":
        result.reshape(kept.size, inputs["matrix"].shape[1])[kept] = inputs["matrix"][ids]
    elif column.encoding == "multi_hot":
        result[rows, ids] = 1
    elif column.encoding == "count":
        np.add.at(result, (rows, ids), weights)
    else:
        np.add.at(result, rows, inputs["matrix"][ids] * weights[:, None])
    if column.encoding in ("mean", "sqrtn"):
        totals = np.zeros((batch, 1), np.float32)
        np.add.at(totals[:, 0], rows, weights if column.encoding == "mean" else weights * weights)
        divisors = totals if column.encoding == "mean" else np.sqrt(totals)
        result = np.where(divisors == 0, 0, result / divisors)
    return result


@implements(ENCODE_FEATURES)
def encode_features(*tensors: Array, combine: str, **lists: Any) -> Array:
    columns = list(columns_of(lists, tensors))

    def for_each(step: Callable[[Column, Inputs], Result]) -> list[Result]:
        results = []
        for column, inputs in columns:
            try:
                results.append(step(column, inputs))
            except OpError as error:
                raise OpError(f"column {quoted(column.name)}: {error}") from None
        return results

    for_each(_check_types)
    for_each(_unpack)
    shapes = for_each(_measure)
    batch, first_width = shapes[0]
    for (column, _), (rows, width) in zip(columns, shapes, strict=True):
        require(
            rows == batch and (combine == "concat" or width == first_width),
            f"column {quoted(column.name)} has the shape {[rows, width]}, which does not go with "
            f"{[batch, first_width]}",
        )
    total = sum(width for _, width in shapes) if combine == "concat" else first_width
    check_output_size(np.float32, [batch, min(total, 2**63 - 1)])
    check_output_size(np.int64, [batch])
    blocks = for_each(_encode)
    return np.hstack(blocks) if combine == "concat" else functools.reduce(np.add, blocks)
