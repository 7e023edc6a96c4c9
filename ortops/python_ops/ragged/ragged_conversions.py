from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ortops.python_ops import Array, check_output_size, implements, quoted, require
from ortops.schemas.ragged.ragged_conversions import (
    RAGGED_TENSOR_TO_SPARSE,
    RAGGED_TENSOR_TO_TENSOR,
)

from ._splits import checked_levels, checked_splits, row_count, within_limit


def _coordinates(levels: Sequence[Sequence[int]]) -> Array:
    """A row for each value: its position at every level."""
    paths = np.arange(len(levels[0]) - 1)[:, None]
    for bounds in map(np.array, levels):
        rows = np.repeat(np.arange(len(paths)), np.diff(bounds))
        paths = np.column_stack([paths[rows], np.arange(len(rows)) - bounds[rows]])
    return paths


def _bounding_shape(levels: Sequence[Sequence[int]]) -> list[int]:
    return [len(levels[0]) - 1, *(int(np.diff(bounds).max(initial=0)) for bounds in levels)]


def _splits_of_ids(name: str, ids: Array, rows: int, count: int) -> list[int]:
    require(len(ids) == count, f"{name} must hold {count} row ids, got {len(ids)}")
    for previous, row in pairwise([0, *ids.tolist()]):
        require(
            previous <= row < rows, f"{name} must be sorted and in [0, {rows}), got {row} in it"
        )
    return [int(bound) for bound in np.searchsorted(ids, np.arange(rows + 1))]


def _levels(tensors: Sequence[Array], kinds: Sequence[bytes], count: int) -> list[list[int]]:
    require(
        len(kinds) == len(tensors),
        f"row_partition_types must name {len(tensors)} tensors, got {len(kinds)}",
    )
    first = int(kinds[:1] == (b"FIRST_DIM_SIZE",))
    require(len(kinds) > first, "row_partition_types must name at least one level")
    for level, kind in list(enumerate(kinds))[first:]:
        known = kind == b"ROW_SPLITS" or (kind == b"VALUE_ROWIDS" and level > 0)
        require(known, f"row_partition_types[{level}] cannot be {quoted(kind)}")
    for level, tensor in enumerate(tensors):
        rank = int(level >= first)
        require(
            tensor.ndim == rank,
            f"row_partition_tensors[{level}] must have rank {rank}, got {tensor.ndim}",
        )
    # The number of rows that each tensor describes, and so the number of items of the one before.
    rows = int(tensors[0]) if first else max(len(tensors[0]) - 1, 0)
    require(rows >= 0, f"FIRST_DIM_SIZE must be at least 0, got {rows}")
    check_output_size(np.int64, [rows])
    levels = []
    for level in range(first, len(tensors)):
        name, tensor = f"row_partition_tensors[{level}]", tensors[level]
        is_last = level == len(tensors) - 1
        if kinds[level] == b"VALUE_ROWIDS":
            levels.append(_splits_of_ids(name, tensor, rows, count if is_last else len(tensor)))
        else:
            require(
                len(tensor) == rows + 1, f"{name} must hold {rows + 1} splits, got {len(tensor)}"
            )
            levels.append(checked_splits(name, tensor, count if is_last else int(tensor[-1])))
        rows = levels[-1][-1]
        check_output_size(np.int64, [rows])
    return levels


@implements(RAGGED_TENSOR_TO_TENSOR)
def ragged_tensor_to_tensor(
    shape: Array,
    values: Array,
    default_value: Array,
    *partitions: Array,
    row_partition_types: Sequence[bytes],
) -> Array:
    levels = _levels(partitions, tuple(row_partition_types), row_count("values", values))
    item = list(values.shape[1:])
    natural = _bounding_shape(levels) + item
    wanted = shape.tolist() if shape.ndim else [int(shape)] * len(natural)
    sizes = [own if size == -1 else size for own, size in zip(natural, wanted, strict=False)]
    require(
        len(wanted) == len(natural)
        and min(sizes) >= 0
        and sizes[len(levels) + 1 :] == item
        and (shape.ndim or shape == -1),
        f"shape must fit a ragged tensor of shape {natural}, got {shape.ravel().tolist()}",
    )
    padding = list(default_value.shape)
    require(
        len(padding) <= len(item)
        and all(size in (1, own) for size, own in zip(padding[::-1], item[::-1], strict=False)),
        f"default_value must broadcast to {item}, got the shape {padding}",
    )
    check_output_size(values.dtype, sizes)
    result = np.broadcast_to(default_value, sizes).copy()
    coordinates = _coordinates(levels)
    kept = (coordinates < sizes[: len(levels) + 1]).all(axis=1)
    result[tuple(coordinates[kept].T)] = values[kept]
    return within_limit(result)


@implements(RAGGED_TENSOR_TO_SPARSE)
def ragged_tensor_to_sparse(values: Array, *nested_splits: Array) -> tuple[Array, Array, Array]:
    levels = checked_levels("rt_nested_splits", nested_splits, row_count("rt_dense_values", values))
    shape = [*_bounding_shape(levels), *values.shape[1:]]
    check_output_size(np.int64, [values.size, len(shape)])
    row, *inner = np.unravel_index(np.arange(values.size), values.shape)
    return np.column_stack([_coordinates(levels)[row], *inner]), values.ravel(), np.array(shape)
