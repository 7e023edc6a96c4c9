from typing import Any

import numpy as np

from ortops.python_ops import Array, OpError, implements, require
from ortops.schemas.indexing.scatter_elements import SCATTER_ELEMENTS, SCATTER_ELEMENTS_V2

_REDUCTIONS: dict[str, np.ufunc] = {
    "add": np.add,
    "mul": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
}


def _check_sizes(data: Array, indices: Array, updates: Array, axis: int) -> None:
    for other in range(data.ndim):
        require(
            other == axis or indices.shape[other] <= data.shape[other],
            f"indices must be no larger than data {list(data.shape)} off axis {axis}, "
            f"got {list(indices.shape)}",
        )
        require(
            updates.shape[other] >= indices.shape[other],
            f"updates must be no smaller than indices {list(indices.shape)}, "
            f"got {list(updates.shape)}",
        )
    size = data.shape[axis]
    for index in indices[(indices < -size) | (indices >= size)][:1]:
        raise OpError(f"indices must be in [{-size}, {size}), got {index}")


@implements(SCATTER_ELEMENTS)
@implements(SCATTER_ELEMENTS_V2)
def scatter_elements(
    data: Array, indices: Array, updates: Array, *, axis: int, reduction: str = "none"
) -> Array:
    y, indices, updates = np.atleast_1d(data.copy(), indices, updates)
    rank = y.ndim
    require(
        indices.ndim == updates.ndim == rank,
        f"indices and updates must have the rank of data, {rank}, "
        f"got {indices.ndim} and {updates.ndim}",
    )
    require(-rank <= axis < rank, f"attribute axis must be in [{-rank}, {rank}), got {axis}")
    if updates.size == 0:
        return data
    _check_sizes(y, indices, updates, axis % rank)

    positions: list[Any] = list(np.indices(indices.shape))
    values = updates[tuple(positions)].ravel()
    positions[axis] = indices.astype(np.int64) % max(y.shape[axis], 1)
    targets = np.ravel_multi_index([p.ravel() for p in positions], y.shape)
    if reduction in _REDUCTIONS:
        _REDUCTIONS[reduction].at(y.reshape(-1), targets, values)
    else:
        # NumPy does not promise which of several assignments to one element wins.
        written, last = np.unique(targets[::-1], return_index=True)
        y.reshape(-1)[written] = values[::-1][last]
    return y.reshape(data.shape)
