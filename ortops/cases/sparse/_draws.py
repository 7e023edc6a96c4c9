from collections.abc import Sequence
from typing import Any

import numpy as np

from ortops.cases.features._draws import random_values
from ortops.schemas.nodes import Array


def int64(values: Any) -> Array:
    return np.array(values, np.int64)


def random_sparse(
    rng: np.random.Generator, dtype: str, shape: Sequence[int], *, ordered: bool = True
) -> list[Array]:
    """The indices, values and dense shape of a sparse tensor."""
    indices = np.argwhere(rng.random(shape) < rng.choice([0, 0.3, 0.6, 1]))
    indices = indices if ordered else rng.permutation(indices)
    return [indices, random_values(rng, dtype, [len(indices)]), int64(shape)]
