from typing import Any

import numpy as np

from ortops.python_ops import Array, implements
from ortops.schemas.features.unique import UNIQUE, UNIQUE_WITH_COUNTS


@implements(UNIQUE_WITH_COUNTS)
def unique_with_counts(x: Array, *, out_idx: str) -> tuple[Array, Array, Array]:
    seen: dict[Any, int] = {}
    # Each NaN in the list is an object of its own, and so a key of its own.
    places = np.array([seen.setdefault(value, len(seen)) for value in x.tolist()], out_idx)
    _, firsts, counts = np.unique(places, return_index=True, return_counts=True)
    return x[firsts], places, counts


@implements(UNIQUE)
def unique(x: Array, *, out_idx: str) -> tuple[Array, Array]:
    return unique_with_counts(x, out_idx=out_idx)[:2]
