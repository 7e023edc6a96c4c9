from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ortops.python_ops import Array
from ortops.python_ops.ragged._splits import check_string_bytes


def string_tensor(items: Iterable[bytes], shape: Sequence[int] = (-1,)) -> Array:
    return np.fromiter(items, object).reshape(shape)


def each(function: Callable[[bytes], Any], strings: Array, dtype: Any = object) -> Array:
    return np.fromiter(map(function, strings.flat), dtype).reshape(strings.shape)


def joined(groups: Sequence[Sequence[bytes]], separator: bytes, shape: Sequence[int]) -> Array:
    check_string_bytes(sum(sum(map(len, g)) + len(separator) * (len(g) - 1) for g in groups if g))
    return string_tensor(map(separator.join, groups), shape)
