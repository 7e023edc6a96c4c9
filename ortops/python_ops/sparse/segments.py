from functools import partial

import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.schemas.sparse import segments as ops

from ._checks import require_below, require_shape, require_sizes, require_sorted

_OPERATIONS = {"prod": np.multiply, "max": np.maximum, "min": np.minimum}


def _reduce(reduction: str, rows: Array, ids: Array, count: int) -> Array:
    check_output_size(rows.dtype, (count, *rows.shape[1:]))
    limits = np.finfo(rows.dtype) if rows.dtype.kind == "f" else np.iinfo(rows.dtype)
    start = {"prod": 1, "max": limits.min, "min": limits.max}.get(reduction, 0)
    result = np.full((count, *rows.shape[1:]), start, rows.dtype)
    _OPERATIONS.get(reduction, np.add).at(result, ids, rows)
    return result


def _reduce_sorted(reduction: str, rows: Array, ids: Array, count: int | None = None) -> Array:
    require_sorted("segment_ids", ids)
    if count is None:
        count = min(max(int(ids[-1]) + 1, 0), 2**63 - 1) if ids.size else 0
    require_below("segment_ids", ids, count)
    result = _reduce(reduction, rows, ids, count)
    segments, firsts, counts = np.unique(ids, return_index=True, return_counts=True)
    sizes, totals = counts.astype(rows.dtype).reshape(-1, *[1] * (rows.ndim - 1)), result[segments]
    if reduction in ("max", "min") and rows.size:
        result[segments] = _OPERATIONS[reduction].reduceat(rows, firsts)
    elif reduction == "sqrtn":
        result[segments] = totals / np.sqrt(sizes)
    elif reduction == "mean" and rows.dtype.kind == "f":
        result[segments] = totals / sizes
    elif reduction == "mean":
        result[segments] = (totals - np.fmod(totals, sizes)) // sizes
    if reduction in ("max", "min") and result.size:
        result[np.isin(np.arange(count), ids, invert=True)] = 0
    return result


def _require_prefix(data: Array, ids: Array) -> None:
    require(
        data.shape[: ids.ndim] == ids.shape,
        f"data must start with the shape of segment_ids, {list(ids.shape)}, got {list(data.shape)}",
    )


def segment(reduction: str, data: Array, segment_ids: Array) -> Array:
    _require_prefix(data, segment_ids)
    return _reduce_sorted(reduction, data, segment_ids)


def unsorted_segment(reduction: str, data: Array, segment_ids: Array, num_segments: Array) -> Array:
    _require_prefix(data, segment_ids)
    require_sizes("num_segments", num_segments)
    require_below("segment_ids", segment_ids, int(num_segments), least=-(2**63))
    ids = segment_ids.ravel()
    rows = data.reshape(ids.size, *data.shape[segment_ids.ndim :])
    return _reduce(reduction, rows[ids >= 0], ids[ids >= 0], int(num_segments))


def sparse_segment(
    reduction: str, data: Array, indices: Array, segment_ids: Array, count: Array | None = None
) -> Array:
    require(data.ndim, "data must not be a scalar")
    require_shape("segment_ids", segment_ids, indices.shape)
    if count is not None:
        require_sizes("num_segments", count)
    require_below("indices", indices, len(data))
    stated = None if count is None else int(count)
    return _reduce_sorted(reduction, data[indices], segment_ids, stated)


for _op, _function, _reduction in (
    (ops.SEGMENT_SUM, segment, "sum"),
    (ops.SEGMENT_MEAN, segment, "mean"),
    (ops.SEGMENT_PROD, segment, "prod"),
    (ops.SEGMENT_MAX, segment, "max"),
    (ops.SEGMENT_MIN, segment, "min"),
    (ops.UNSORTED_SEGMENT_SUM, unsorted_segment, "sum"),
    (ops.UNSORTED_SEGMENT_PROD, unsorted_segment, "prod"),
    (ops.UNSORTED_SEGMENT_MAX, unsorted_segment, "max"),
    (ops.UNSORTED_SEGMENT_MIN, unsorted_segment, "min"),
    (ops.SPARSE_SEGMENT_SUM, sparse_segment, "sum"),
    (ops.SPARSE_SEGMENT_MEAN, sparse_segment, "mean"),
    (ops.SPARSE_SEGMENT_SQRT_N, sparse_segment, "sqrtn"),
    (ops.COUNTED_SPARSE_SEGMENT_SUM, sparse_segment, "sum"),
    (ops.COUNTED_SPARSE_SEGMENT_MEAN, sparse_segment, "mean"),
    (ops.COUNTED_SPARSE_SEGMENT_SQRT_N, sparse_segment, "sqrtn"),
):
    implements(_op)(partial(_function, _reduction))
