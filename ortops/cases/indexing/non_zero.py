from functools import partial
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Result, Step, Suite
from ortops.schemas import Op
from ortops.schemas.indexing.non_zero import (
    NON_ZERO_WITH_VALUE,
    NON_ZERO_WITH_VALUE_SHAPE,
    NON_ZERO_WITH_VALUE_SHAPE_V2,
)
from ortops.schemas.nodes import Array

from ._random import feedable_types, random_values

_MATRIX = np.array([[0, 5, 0], [7, 0, 9]], np.int32)


def _list_in_numpy(x: Array, *, transpose: bool, output_type: str, padded: bool) -> list[Array]:
    values, index = x[np.nonzero(x)], np.concatenate(np.nonzero(x)).astype(output_type)
    zeros = (x.size - len(values)) * padded
    count = np.array([len(values)], output_type)
    return [np.pad(values, (0, zeros)), np.pad(index, (0, 2 * zeros)), count]


def _trim_in_numpy(value: Array, index: Array, count: Array) -> list[Array]:
    return [np.resize(value, count.flat[0]), np.resize(index, (2, count.flat[0]))]


def _sparse(rng: np.random.Generator, shape: Any, dtype: str, density: Any) -> Array:
    return np.where(rng.random(shape) < density, random_values(rng, shape, dtype), 0).astype(dtype)


def _int32(*lists: Any) -> list[Array]:
    return [np.array(values, np.int32) for values in lists]


def _listing_cases() -> list[Case]:
    def case(name: str, x: Array, outputs: Any = None, error: Any = None, **attrs: Any) -> Case:
        return Case(name, NON_ZERO_WITH_VALUE, [x], attrs, outputs, error)

    rng = np.random.default_rng(0)
    padded = _int32([5, 7, 9, 0, 0, 0], [0, 1, 1, 1, 0, 2, 0, 0, 0, 0, 0, 0], [3])
    special = np.tile([[0.0, -0.0, np.nan, -np.inf, 6e-8]], (15, 1))
    denser_by_row = np.linspace(-0.1, 1.05, 400)[:, None]
    return [
        case("matrix", _MATRIX, padded),
        case("transpose_is_ignored", _MATRIX, padded, transpose=True),
        case("not_padded", _MATRIX, _int32([5, 7, 9], [0, 1, 1, 1, 0, 2], [3]), padded=False),
        case("wide_indices", _MATRIX, output_type="int64"),
        *(case(t, _sparse(rng, (9, 31), t, 0.5)) for t in feedable_types(NON_ZERO_WITH_VALUE)),
        *(case(f"special_float{n}", special.astype(f"float{n}")) for n in (16, 32, 64)),
        case("only_the_sign_bit", np.full((3, 30), -128, np.int8)),
        case("all_zero", _MATRIX * 0),
        case("one_column", _MATRIX.reshape(-1, 1)),
        case("no_columns", np.zeros((3, 0), np.float32)),
        case("every_density", _sparse(rng, (400, 333), "float32", denser_by_row)),
        case("vector", _MATRIX[0], error="x must have rank 2, got 1"),
    ]


def _after_listing(op: Op, name: str, x: Array, padded: bool = True, outputs: Any = None) -> Case:
    before = [Step(NON_ZERO_WITH_VALUE, [x], {"padded": padded})]
    return Case(name, op, [Result(0, i) for i in range(3)], {}, outputs, before=before)


def _trimming_cases(op: Op) -> list[Case]:
    def case(name: str, value: Any, index: Any, count: Any, error: str | None = None) -> Case:
        return Case(name, op, [np.asarray(value), *_int32(index, count)], error=error)

    trimmed = _int32([5, 7, 9], [[0, 1, 1], [1, 0, 2]])
    return [
        _after_listing(op, "after_its_producer", _MATRIX, outputs=trimmed),
        _after_listing(op, "not_padded", _MATRIX, padded=False, outputs=trimmed),
        _after_listing(op, "all_zero", _MATRIX * 0),
        *(case(t, np.array([1, 2, 0], t), range(6), [2]) for t in op.types["T"]),
        case("any_ranks", [[1, 2]], [[0, 1], [2, 3]], 2),
        case("first_count_holds", [1, 2], range(4), [1, 9]),
        case("no_count", [1], [0, 0], [], "count must not be empty"),
        case("negative_count", [1], [0, 0], [-1], "[0, 1] for 1 values and 2 indices, got -1"),
        case("few_values", [1], range(4), [2], "[0, 1] for 1 values and 4 indices, got 2"),
        case("few_indices", [1, 2], range(3), [2], "[0, 1] for 2 values and 3 indices, got 2"),
    ]


def _draw_matrix(rng: np.random.Generator) -> Array:
    dtype = str(rng.choice(feedable_types(NON_ZERO_WITH_VALUE)))
    return _sparse(rng, rng.integers(0, 120, 2), dtype, rng.random() ** 3)


def _draw_listing(rng: np.random.Generator) -> Case:
    attrs = {"output_type": str(rng.choice(["int32", "int64"])), "padded": bool(rng.integers(2))}
    return Case("random", NON_ZERO_WITH_VALUE, [_draw_matrix(rng)], attrs)


def _trimming_suite(op: Op) -> Suite:
    return Suite(
        op,
        Oracle("NumPy", _trim_in_numpy),
        partial(_trimming_cases, op),
        lambda rng: _after_listing(op, "random", _draw_matrix(rng)),
    )


LISTING = Suite(NON_ZERO_WITH_VALUE, Oracle("NumPy", _list_in_numpy), _listing_cases, _draw_listing)
TRIMMING = _trimming_suite(NON_ZERO_WITH_VALUE_SHAPE)
TRIMMING_V2 = _trimming_suite(NON_ZERO_WITH_VALUE_SHAPE_V2)
