import numpy as np

from ortops.python_ops import Array, implements
from ortops.schemas.features.unique import UNIQUE, UNIQUE_WITH_COUNTS


@implements(UNIQUE_WITH_COUNTS)
def unique_with_counts(x: Array, *, out_idx: str) -> tuple[Array, Array, Array]:
    _, firsts, groups, counts = np.unique(
        x, return_index=True, return_inverse=True, return_counts=True, equal_nan=False
    )
    order = firsts.argsort()
    return x[firsts[order]], order.argsort()[groups], counts[order]


@implements(UNIQUE)
def unique(x: Array, *, out_idx: str) -> tuple[Array, Array]:
    return unique_with_counts(x, out_idx=out_idx)[:2]
