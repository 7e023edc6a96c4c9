import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.schemas import FLOATS, INDICES, INTEGERS, Op
from ortops.schemas.features.unique import UNIQUE, UNIQUE_WITH_COUNTS

from ._draws import random_values


def _suite(op: Op) -> Suite:
    def cases() -> list[Case]:
        return [
            Case("ids", op, [np.array([7, 3, 7, 7, 1])]),
            Case("strings", op, [strings([b"a", b"a\0", b"", b"a"])]),
            Case("nans_and_zeros", op, [np.array([np.nan, -0.0, 0, np.nan], np.float32)]),
            Case("empty", op, [np.zeros(0, np.int64)]),
            Case("matrix", op, [np.zeros((2, 2), np.int64)], error="x must have rank 1, got 2"),
        ]

    def draw(rng: np.random.Generator) -> Case:
        values = random_values(
            rng, rng.choice([*INTEGERS, *FLOATS, "bool", "string"]), [int(rng.integers(60))]
        )
        return Case("random", op, [values], {"out_idx": str(rng.choice(INDICES))})

    return Suite(op, tensorflow_oracle(op), cases, draw)


PLAIN = _suite(UNIQUE)
COUNTED = _suite(UNIQUE_WITH_COUNTS)
