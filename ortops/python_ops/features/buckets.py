from collections.abc import Sequence
from functools import partial

import numpy as np

from ortops.python_ops import Array, implements, require
from ortops.schemas.features.buckets import BUCKETIZE, LOWER_BOUND, UPPER_BOUND


@implements(BUCKETIZE)
def bucketize(values: Array, *, boundaries: Sequence[float]) -> Array:
    edges = np.array(boundaries, np.float32)
    require(
        not np.isnan(edges).any() and (edges[:-1] <= edges[1:]).all(),
        "boundaries must be in ascending order",
    )
    numbers = values if values.dtype.kind == "f" else values.astype(np.float32)
    return np.asarray(np.searchsorted(edges, numbers, side="right"))


def search(upper: bool, rows: Array, values: Array, *, out_type: str) -> Array:
    """Bisects for all values at once. `numpy.searchsorted` probes an unsorted row differently."""
    require(len(rows) == len(values), f"values must have {len(rows)} rows, got {len(values)}")
    low, high = np.zeros(values.shape, np.int64), np.full(values.shape, rows.shape[1])
    while (is_open := low < high).any():
        middle = (low + high) // 2
        probed = np.take_along_axis(rows, middle * is_open, 1)
        goes_right = is_open & (~(values < probed) if upper else probed < values)
        low, high = np.where(goes_right, middle + 1, low), np.where(goes_right, high, middle)
    return low


implements(UPPER_BOUND)(partial(search, True))
implements(LOWER_BOUND)(partial(search, False))
