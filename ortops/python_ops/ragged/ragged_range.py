from typing import Any

import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.schemas.ragged.ragged_range import RAGGED_RANGE

from ._splits import to_splits


def _length(row: int, start: Any, limit: Any, delta: Any) -> int:
    require(delta != 0, f"deltas must not be 0, but is for row {row}")
    if (delta > 0 and limit < start) or (delta < 0 and limit > start):
        return 0
    if isinstance(start, np.integer):
        length = -((int(start) - int(limit)) // int(delta))
    else:
        length = np.ceil(abs((limit - start) / delta))
    require(length < 2**31, f"row {row} must have fewer than {2**31} values")
    return int(length)


@implements(RAGGED_RANGE)
def ragged_range(
    starts: Array, limits: Array, deltas: Array, *, Tsplits: str
) -> tuple[Array, Array]:
    arguments = (starts, limits, deltas)
    require(
        len({len(argument) for argument in arguments if argument.ndim}) <= 1,
        "starts, limits and deltas must be scalars or of one length, got the shapes "
        f"{list(starts.shape)}, {list(limits.shape)} and {list(deltas.shape)}",
    )
    rows = list(zip(*np.broadcast_arrays(*map(np.atleast_1d, arguments)), strict=True))
    lengths = [_length(row, *bounds) for row, bounds in enumerate(rows)]
    splits = to_splits(lengths, Tsplits)
    check_output_size(starts.dtype, [splits[-1]])
    values = [starts.ravel()[:0]]
    for (start, _, delta), length in zip(rows, lengths, strict=True):
        steps = np.full(length, delta)
        steps[:1] = start
        values.append(np.cumsum(steps, dtype=starts.dtype))
    return splits, np.concatenate(values)
