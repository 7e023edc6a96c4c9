"""Random tensors with few distinct values, so that keys meet and repeat."""

from collections.abc import Sequence

import numpy as np

from ortops.cases import strings
from ortops.schemas.nodes import Array, numpy_type

_WORDS = strings([b"", b"\0", b"\xff\xfe", *(b"word%d" % 7**power for power in range(24))])


def random_shape(rng: np.random.Generator, least_rank: int = 0) -> tuple[int, ...]:
    return tuple(rng.choice([0, 1, 2, 3, 4, 5, 7], rng.integers(least_rank, 4)).tolist())


def random_values(rng: np.random.Generator, dtype: str, shape: Sequence[int]) -> Array:
    """Floats are multiples of 1/4, whose sums are exact in any order."""
    if dtype == "string":
        return strings(_WORDS[rng.integers(len(_WORDS), size=shape)])
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    numbers = np.asarray(rng.integers(0 if dtype.startswith("u") else -20, 20, shape))
    return np.asarray(numbers / 4 if "float" in dtype else numbers, numpy_type(dtype))
