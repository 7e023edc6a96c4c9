"""The checks that ragged and text ops share."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from ortops.python_ops import Array, OpError, require
from ortops.schemas.ragged._shared import STRING_BYTES


def checked_splits(name: str, splits: Array, count: int, whole: bool = True) -> list[int]:
    """Row splits into `count` items. Unless `whole`, they may leave out items at either end."""
    bounds: list[int] = splits.tolist()
    require(bounds, f"{name} must not be empty")
    start = "0" if whole else "0 or more"
    require(
        bounds[0] == 0 if whole else bounds[0] >= 0,
        f"{name} must start with {start}, got {bounds[0]}",
    )
    for row, (first, last) in enumerate(pairwise(bounds)):
        if last < first:
            raise OpError(f"{name} must not decrease, but row {row} runs from {first} to {last}")
    require(
        bounds[-1] == count if whole else bounds[-1] <= count,
        f"{name} must end with {count}{'' if whole else ' or less'}, got {bounds[-1]}",
    )
    return bounds


def row_count(name: str, values: Array) -> int:
    require(values.ndim, f"{name} must have rank 1 or more, got 0")
    return len(values)


def checked_levels(
    name: str, nested: Sequence[Array], count: int, whole: bool = True
) -> list[list[int]]:
    """Levels of row splits, outermost first, over `count` values."""
    require(nested, f"{name} must hold at least one tensor")
    levels: list[list[int]] = []
    for level in reversed(range(len(nested))):
        levels.insert(0, checked_splits(f"{name}[{level}]", nested[level], count, whole))
        count = len(levels[0]) - 1
    return levels


def check_splits_fit(count: int, dtype: object) -> None:
    require(dtype != "int32" or count < 2**31, f"{count} values are too many for int32 splits")


def to_splits(lengths: Iterable[int], dtype: str = "int64") -> Array:
    bounds = list(accumulate(lengths, initial=0))
    check_splits_fit(bounds[-1], dtype)
    return np.array(bounds, dtype)


def check_string_bytes(count: int) -> None:
    require(
        count <= STRING_BYTES.value,
        f"the strings of an output are above the limit of {STRING_BYTES.value} bytes",
    )


def within_limit(result: Array) -> Array:
    """For a result whose strings, if it has any, are shared with the input."""
    if result.dtype == object:
        check_string_bytes(sum(map(len, result.flat)))
    return result
