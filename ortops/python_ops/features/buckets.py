import bisect
from collections.abc import Callable, Sequence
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


def search(place: Callable[..., int], rows: Array, values: Array, *, out_type: str) -> Array:
    require(len(rows) == len(values), f"values must have {len(rows)} rows, got {len(values)}")
    places = [place(rows[index[0]], value) for index, value in np.ndenumerate(values)]
    return np.array(places, out_type).reshape(values.shape)


implements(UPPER_BOUND)(partial(search, bisect.bisect_right))
implements(LOWER_BOUND)(partial(search, bisect.bisect_left))
