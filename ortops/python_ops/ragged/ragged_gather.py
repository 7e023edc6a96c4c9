import math

import numpy as np

from ortops.python_ops import Array, OpError, check_output_size, implements, require
from ortops.schemas.ragged.ragged_gather import RAGGED_GATHER

from ._splits import checked_levels, row_count, to_splits, within_limit


@implements(RAGGED_GATHER)
def ragged_gather(
    values: Array, indices: Array, *nested_splits: Array, OUTPUT_RAGGED_RANK: int
) -> list[Array]:
    count = row_count("params_dense_values", values)
    levels = checked_levels("params_nested_splits", nested_splits, count, whole=False)
    rank = len(levels) + indices.ndim - 1
    require(
        rank == OUTPUT_RAGGED_RANK, f"OUTPUT_RAGGED_RANK must be {rank}, got {OUTPUT_RAGGED_RANK}"
    )
    rows, picked = len(levels[0]) - 1, indices.ravel().astype(np.int64)
    for index in picked[(picked < 0) | (picked >= rows)][:1]:
        raise OpError(f"indices must be in [0, {rows}), got {index}")

    dtype, splits = nested_splits[0].dtype.name, []
    for axis in range(1, indices.ndim):
        outer = math.prod(indices.shape[:axis])
        check_output_size(dtype, [outer + 1])
        splits.append(to_splits([indices.shape[axis]] * outer, dtype))
    for level, bounds in enumerate(map(np.array, levels), 1):
        starts, limits = bounds[picked], bounds[picked + 1]
        splits.append(to_splits((limits - starts).tolist(), dtype))
        total = int(splits[-1][-1])
        if level < len(levels):
            check_output_size(dtype, [total + 1])
        else:
            check_output_size(values.dtype, [total, *values.shape[1:]])
        picked = np.arange(total) + np.repeat(starts - splits[-1][:-1], limits - starts)
    return [within_limit(values[picked]), *splits[indices.ndim == 0 :]]
