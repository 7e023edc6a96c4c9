"""Ragged tensors for cases."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ortops.cases import Oracle, strings
from ortops.cases.oracles import TENSORFLOW, from_tensorflow, to_tensorflow
from ortops.schemas.nodes import Array


def ints(*values: int) -> Array:
    return np.array(values, np.int64)


def pick(rng: np.random.Generator, choices: Sequence[Any]) -> Any:
    return choices[int(rng.integers(len(choices)))]


def index_type(rng: np.random.Generator) -> str:
    return str(pick(rng, ("int32", "int64")))


def splits_of(lengths: Sequence[int] | Array, dtype: str = "int64") -> Array:
    return np.cumsum([0, *lengths]).astype(dtype)


def random_levels(rng: np.random.Generator, depth: int) -> list[Array]:
    """Row splits, outermost first. The last one ends with the number of values."""
    dtype, count, levels = index_type(rng), int(rng.integers(0, 6)), []
    for _ in range(depth):
        levels.append(splits_of(rng.integers(0, 4, count), dtype))
        count = int(levels[-1][-1])
    return levels


def random_item_shape(rng: np.random.Generator) -> tuple[int, ...]:
    return tuple(pick(rng, [(), (), (), (2,), (3, 2), (1,), (0,)]))


def random_values(rng: np.random.Generator, shape: Sequence[int], dtype: Any = None) -> Array:
    dtype = dtype or pick(rng, ["float32", "int64", "uint8", "float16", "bool", "object"])
    numbers = np.asarray(rng.integers(0, 40, tuple(shape)))
    if np.dtype(dtype) == object:
        return strings([rng.bytes(int(size)) for size in numbers.flat]).reshape(shape)
    return numbers.astype(dtype)


def sometimes_spoiled(rng: np.random.Generator, array: Array) -> Array:
    """Now and then, the array with one element that cannot be a split or an index."""
    array = array.copy()
    if array.size and rng.random() < 0.1:
        array.flat[rng.integers(array.size)] = -2
    return array


def in_tensorflow(function: Callable[..., Any], refuses: bool = True) -> Oracle:
    """An oracle that calls `function(tf, *tensors, **attrs)`."""

    def run(*inputs: Array, **attrs: Any) -> Any:
        import tensorflow as tf

        results = from_tensorflow(function(tf, *map(to_tensorflow, inputs), **attrs))
        return results[0] if len(results) == 1 else results

    return Oracle(TENSORFLOW, run, refuses)
