from typing import Any

import numpy as np

from ortops.cases import Case, Suite, tensorflow_oracle
from ortops.schemas import INDICES, Op
from ortops.schemas.features.buckets import BUCKETIZE, LOWER_BOUND, UPPER_BOUND

from ._draws import random_shape, random_values

_SPECIAL = np.array([np.nan, np.inf, -np.inf, -0.0, 0, 1] * 7, np.float32)


def _bucketize(name: str, values: Any, boundaries: Any, **rest: Any) -> Case:
    return Case(name, BUCKETIZE, [values], {"boundaries": tuple(map(float, boundaries))}, **rest)


def _bucketize_cases() -> list[Case]:
    return [
        _bucketize("ages", np.array([3, 18, 40.5, 90], np.float32), [18, 65]),
        _bucketize("special_values", _SPECIAL, [-np.inf, 0, 0, np.inf]),
        _bucketize("special_values_searched", _SPECIAL, range(-50, 50)),
        _bucketize("rounded_integers", np.array([2**24 + 3, 2**63 - 1]), [2**24 + 4, 2**63]),
        _bucketize("exact_doubles", np.array([1 - 1e-12, 1, np.nan]), [1]),
        _bucketize("no_boundaries", _SPECIAL, []),
        _bucketize("threads", np.arange(40_001, dtype=np.float32), range(0, 40_000, 37)),
        _bucketize("unsorted", _SPECIAL, [1, 0], error="boundaries must be in ascending order"),
    ]


def _draw_bucketize(rng: np.random.Generator) -> Case:
    boundaries = np.sort(random_values(rng, "float32", [int(rng.integers(80))]))
    values = random_values(rng, rng.choice(BUCKETIZE.types["T"]), random_shape(rng))
    return _bucketize("random", values, boundaries)


def _search_suite(op: Op) -> Suite:
    rows = np.array([[0, 3, 3, 9], [1, 2, 3, 4]], np.float32)

    def cases() -> list[Case]:
        return [
            Case("two_rows", op, [rows, np.array([[3, 10], [0, 2.5]], np.float32)]),
            Case("special_values", op, [rows, _SPECIAL.reshape(2, -1)]),
            Case("unsorted_rows", op, [rows[:, ::-1], rows]),
            Case("empty_rows", op, [rows[:, :0], rows]),
            Case("no_values", op, [rows, rows[:, :0]]),
            Case("other_batch", op, [rows, rows[:1]], error="values must have 2 rows, got 1"),
        ]

    def draw(rng: np.random.Generator) -> Case:
        dtype, batch = rng.choice(op.types["T"]), int(rng.integers(4))
        known, values = (random_values(rng, dtype, (batch, n)) for n in rng.integers(1, 20, 2))
        return Case("random", op, [np.sort(known), values], {"out_type": str(rng.choice(INDICES))})

    return Suite(op, tensorflow_oracle(op), cases, draw)


BUCKETS = Suite(BUCKETIZE, tensorflow_oracle(BUCKETIZE), _bucketize_cases, _draw_bucketize)
UPPER = _search_suite(UPPER_BOUND)
LOWER = _search_suite(LOWER_BOUND)
