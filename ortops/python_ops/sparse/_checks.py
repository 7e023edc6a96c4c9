"""Checks of indices, which name the first bad one."""

import numpy as np

from ortops.python_ops import Array, OpError, require


def require_below(name: str, values: Array, limit: int, least: int = 0) -> None:
    flat = values.ravel()
    for i in np.flatnonzero((flat < least) | (flat >= limit))[:1]:
        raise OpError(f"{name}[{i}] must be in [0, {limit}), got {flat[i]}")


def require_sorted(name: str, values: Array) -> None:
    for i in np.flatnonzero(values[1:] < values[:-1])[:1]:
        raise OpError(f"{name} must not decrease, got {values[i + 1]} after {values[i]}")


def require_shape(name: str, array: Array, shape: tuple[int, ...]) -> None:
    require(
        array.shape == shape, f"{name} must have the shape {list(shape)}, got {list(array.shape)}"
    )


def require_sizes(name: str, sizes: Array) -> None:
    require((sizes >= 0).all(), f"{name} must not be negative, got {sizes.ravel().tolist()}")


def require_inside(indices: Array, shape: Array) -> None:
    for i in np.flatnonzero(((indices < 0) | (indices >= shape)).any(axis=1))[:1]:
        raise OpError(f"index {i} is {indices[i].tolist()}, outside the shape {shape.tolist()}")


def require_sparse(indices: Array, values: Array | None, shape: Array) -> None:
    """The three parts of a sparse tensor must fit each other."""
    require(
        indices.ndim == 2 and shape.shape == indices.shape[1:],
        f"indices of shape {list(indices.shape)} do not fit a dense shape of shape "
        f"{list(shape.shape)}",
    )
    if values is not None:
        require_shape("values", values, indices.shape[:1])
    require_sizes("the dense shape", shape)


def rows_from_splits(splits: Array, count: int) -> Array:
    """The row of each of the `count` values of a ragged tensor."""
    require(
        splits.size and splits[0] == 0 and splits[-1] == count,
        f"splits must run from 0 to the value count {count}",
    )
    require_sorted("splits", splits)
    return np.repeat(np.arange(splits.size - 1), np.diff(splits))
