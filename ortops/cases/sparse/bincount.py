from collections.abc import Callable
from typing import Any

import numpy as np

from ortops.cases import Case, Suite, tensorflow_oracle
from ortops.cases.features._draws import random_values
from ortops.schemas import Op
from ortops.schemas.nodes import Array
from ortops.schemas.sparse import bincount as ops

from ._draws import int64

_IDS = np.array([[1, 1, 3], [0, 9, 2]], np.int32)
_UNWEIGHTED = np.zeros(0, np.float32)


def _suite(op: Op, lay_out: Callable[[Array], list[Array]], *others: Case) -> Suite:
    """`lay_out` turns a matrix into the op's leading inputs."""
    values_at = 0 if len(op.inputs) == 3 else 1
    unchecked = "TensorFlow checks this only for dense input" if values_at else None

    def case(name: str, ids: Array, size: int, weights: Array = _UNWEIGHTED, **rest: Any) -> Case:
        inputs = lay_out(ids)
        if weights.shape == ids.shape:
            weights = weights.reshape(inputs[values_at].shape)
        return Case(name, op, [*inputs, np.array(size, ids.dtype), weights], **rest)

    def cases() -> list[Case]:
        return [
            case("counts", _IDS, 4),
            case("weighted", _IDS, 4, _IDS / 4),
            case("no_values", _IDS[:, :0], 3),
            case("no_bins", _IDS, 0),
            case("negative_size", _IDS, -1, error="size must not be negative, got [-1]"),
            case(
                "negative_value",
                _IDS - 1,
                4,
                error="values must not be negative, got -1",
                differs=unchecked,
            ),
            case(
                "too_few_weights",
                _IDS,
                4,
                np.ones(2),
                error="weights must have the shape",
                differs=unchecked,
            ),
            *others,
        ]

    def draw(rng: np.random.Generator) -> Case:
        ids = rng.integers(9, size=rng.integers(1, 6, 2)).astype(rng.choice(op.types["Tidx"]))
        mode = rng.choice(["count", "weighted", "binary"])
        shape = ids.shape if mode == "weighted" else (0,)
        weights = random_values(rng, rng.choice(op.types["T"]), shape)
        attrs = {"binary_output": True} if mode == "binary" and op.attrs else {}
        return case("random", ids, int(rng.integers(10)), weights, attrs=attrs)

    return Suite(op, tensorflow_oracle(op), cases, draw)


BINCOUNT = _suite(ops.BINCOUNT, lambda ids: [ids])
DENSE = _suite(
    ops.DENSE_BINCOUNT,
    lambda ids: [ids],
    Case("vector", ops.DENSE_BINCOUNT, [_IDS[0], np.int32(4), _UNWEIGHTED]),
    Case("no_rows", ops.DENSE_BINCOUNT, [_IDS[:0], np.int32(4), _UNWEIGHTED]),
)
SPARSE = _suite(
    ops.SPARSE_BINCOUNT,
    lambda ids: [np.argwhere(np.ones_like(ids)), ids.ravel(), int64(ids.shape)],
    Case(
        "vector",
        ops.SPARSE_BINCOUNT,
        [int64([[0], [4]]), int64([2, 2]), int64([5]), np.int64(3), _UNWEIGHTED],
    ),
    Case(
        "row_outside",
        ops.SPARSE_BINCOUNT,
        [int64([[2, 0]]), int64([1]), int64([2, 1]), np.int64(3), _UNWEIGHTED],
        error="index 0 is [2, 0], outside the shape [2, 1]",
    ),
)
RAGGED = _suite(
    ops.RAGGED_BINCOUNT,
    lambda ids: [int64([0, 0, ids.size // 3, ids.size, ids.size]), ids.ravel()],
    Case(
        "short_splits",
        ops.RAGGED_BINCOUNT,
        [int64([0, 1]), int64([1, 1]), np.int64(3), _UNWEIGHTED],
        error="splits must run from 0 to the value count 2",
    ),
)
