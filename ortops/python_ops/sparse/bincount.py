import math
from typing import Any

import numpy as np

from ortops.python_ops import Array, OpError, check_output_size, implements, require
from ortops.schemas.sparse import bincount as ops

from ._checks import require_inside, require_shape, require_sizes, require_sparse, rows_from_splits


def _count(
    values: Array, rows: Any, leading: tuple[int, ...], size: Array, weights: Array, binary: bool
) -> Array:
    """`leading` is the shape of the rows, and `rows` broadcasts to the row of each value."""
    require_sizes("size", size)
    if weights.size:
        require_shape("weights", weights, values.shape)
    check_output_size(weights.dtype, (*leading, size))
    for value in values[values < 0][:1]:
        raise OpError(f"values must not be negative, got {value}")
    bins = np.zeros((math.prod(leading), int(size)), weights.dtype)
    kept = values < size
    hit = np.broadcast_to(rows, values.shape)[kept], values[kept]
    if binary:
        bins[hit] = 1
    else:
        np.add.at(bins, hit, weights[kept] if weights.size else 1)
    return bins.reshape(*leading, int(size))


@implements(ops.BINCOUNT)
def bincount(values: Array, size: Array, weights: Array) -> Array:
    return _count(values, 0, (), size, weights, binary=False)


@implements(ops.DENSE_BINCOUNT)
def dense_bincount(values: Array, size: Array, weights: Array, *, binary_output: bool) -> Array:
    rows = np.arange(len(values))[:, None] if values.ndim == 2 else 0
    return _count(values, rows, values.shape[:-1], size, weights, binary_output)


@implements(ops.SPARSE_BINCOUNT)
def sparse_bincount(
    indices: Array, values: Array, shape: Array, size: Array, weights: Array, *, binary_output: bool
) -> Array:
    require_sparse(indices, values, shape)
    require(shape.size, "dense_shape must not be empty")
    require_inside(indices, shape)
    if shape.size == 1:
        return _count(values, 0, (), size, weights, binary_output)
    return _count(values, indices[:, 0], (int(shape[0]),), size, weights, binary_output)


@implements(ops.RAGGED_BINCOUNT)
def ragged_bincount(
    splits: Array, values: Array, size: Array, weights: Array, *, binary_output: bool
) -> Array:
    rows = rows_from_splits(splits, values.size)
    return _count(values, rows, (splits.size - 1,), size, weights, binary_output)
