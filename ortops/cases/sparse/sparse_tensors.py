import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, strings, tensorflow_oracle
from ortops.cases.features._draws import random_shape, random_values
from ortops.cases.oracles import TENSORFLOW, from_tensorflow, to_tensorflow
from ortops.schemas import Op
from ortops.schemas.nodes import Array
from ortops.schemas.sparse import sparse_tensors as ops

from ._draws import int64, random_sparse

_INDICES, _VALUES, _SHAPE = int64([[0, 1], [2, 0], [2, 2]]), int64([7, 8, 9]), int64([4, 3])
_SPARSE = [_INDICES, _VALUES, _SHAPE]
_NOTHING = [_INDICES[:0], _VALUES[:0], int64([2, 0])]
_ZERO = np.int64(0)
_UNCHECKED = "TensorFlow does not check it"


def _dtype(rng: np.random.Generator) -> str:
    return str(rng.choice(["string", "int64", "float32", "bool", "int16"]))


def _maker(op: Op) -> Callable[..., Case]:
    return lambda name, *inputs, **rest: Case(name, op, inputs, **rest)


def _suite(op: Op, cases: Callable[..., list[Case]], draw: Callable[..., Any]) -> Suite:
    """`cases` takes a function that makes a case, and `draw` gives inputs and attributes."""
    return Suite(
        op,
        tensorflow_oracle(op),
        partial(cases, _maker(op)),
        lambda rng: Case("random", op, *draw(rng)),
    )


def _to_dense_cases(case: Callable[..., Case]) -> list[Case]:
    unchecked, twice = {"validate_indices": False}, int64([1, 1])
    return [
        case("matrix", _INDICES, _SHAPE, _VALUES, np.int64(-1)),
        case("one_value", np.array([1, 3], np.int32), np.array([4], np.int32), _ZERO + 5, _ZERO),
        case("scalar_index", np.int64(1), int64([2]), strings("a"), strings("none")),
        case("no_values", _NOTHING[0], _NOTHING[2], _NOTHING[1], _ZERO),
        case("last_wins", twice, int64([2]), strings(["a", ""]), strings("-"), attrs=unchecked),
        case(
            "repeated", twice, int64([2]), twice, _ZERO, error="index 1 is [1], which is repeated"
        ),
        case("unordered", _INDICES[::-1], _SHAPE, _VALUES, _ZERO, error="out of order"),
        case("outside", _INDICES, int64([4, 2]), _VALUES, _ZERO, attrs=unchecked, error="outside"),
        case("too_few_values", _INDICES, _SHAPE, twice, _ZERO, error="must have the shape [3]"),
        case("wrong_rank", _INDICES, int64([4]), _VALUES, _ZERO, error="do not fit"),
        case("negative_size", _INDICES, -_SHAPE, _VALUES, _ZERO, error="must not be negative"),
        case("huge", _INDICES, _SHAPE << 40, _VALUES, _ZERO, error="above the limit"),
    ]


def _draw_to_dense(rng: np.random.Generator) -> Any:
    dtype, ordered = _dtype(rng), bool(rng.integers(3))
    indices, values, shape = random_sparse(rng, dtype, random_shape(rng, 1), ordered=ordered)
    inputs = [indices, shape, values, random_values(rng, dtype, ())]
    return inputs, {"validate_indices": bool(rng.integers(2))}


def _reshape_cases(case: Callable[..., Case]) -> list[Case]:
    return [
        case("free_size", _INDICES, _SHAPE, int64([2, -1])),
        case("same", _INDICES, _SHAPE, _SHAPE),
        case("absent_feature", _INDICES[:0], int64([2, 0]), int64([2, -1])),
        case(
            "empty_batch",
            *(_INDICES[:0], int64([0, 0]), int64([0, -1])),
            outputs=[_INDICES[:0], int64([0, 0])],
            differs="TensorFlow cannot settle the -1, and so fails on an empty batch",
        ),
        case("misfit", _INDICES, _SHAPE, int64([5, -1]), error="cannot reshape [4, 3] to [5, -1]"),
        case("two_free_sizes", _INDICES, _SHAPE, int64([-1, -1]), error="cannot reshape"),
        case("negative", _INDICES, _SHAPE, int64([-4, -3]), error="cannot reshape"),
        case("overflow", _INDICES, _SHAPE << 40, int64([-1]), error="too many elements"),
        case("outside", _INDICES, int64([3, 2]), int64([6]), error="outside", differs=_UNCHECKED),
    ]


def _draw_reshape(rng: np.random.Generator) -> Any:
    indices, _, shape = random_sparse(rng, "int64", rng.integers(1, 5, rng.integers(1, 4)).tolist())
    choices = [shape[::-1], [-1], [shape[0], -1], [1, math.prod(shape), 1], [-1, 2]]
    return [[indices, shape, int64(choices[rng.integers(5)])]]


def _fill_cases(case: Callable[..., Case]) -> list[Case]:
    return [
        case("matrix", *_SPARSE, np.int64(-1)),
        case("absent_feature", *_NOTHING, _ZERO),
        case("empty_batch", *_NOTHING[:2], int64([0, 0]), _ZERO),
        case("outside", _INDICES, _VALUES, int64([2, 3]), _ZERO, error="[0, 2), got 2"),
        case(
            "huge", *_SPARSE[:2], _SHAPE << 40, _ZERO, error="above the limit", differs="it tries"
        ),
    ]


def _draw_fill(rng: np.random.Generator) -> Any:
    dtype = _dtype(rng)
    sparse = random_sparse(rng, dtype, random_shape(rng, 1), ordered=bool(rng.integers(2)))
    return [[*sparse, random_values(rng, dtype, ())]]


def _reorder_cases(case: Callable[..., Case]) -> list[Case]:
    return [
        case("reversed", _INDICES[::-1], _VALUES, _SHAPE),
        case("no_values", *_NOTHING),
        case("too_few_values", _INDICES, _VALUES[:2], _SHAPE, error="must have the shape [3]"),
    ]


def _slice_cases(case: Callable[..., Case]) -> list[Case]:
    start = int64([1, 1])
    return [
        case("corner", *_SPARSE, start, int64([2, 9])),
        case("past_the_end", *_SPARSE, int64([9, 0]), _SHAPE),
        case("no_values", *_NOTHING, start * 0, _NOTHING[2]),
        case("wrong_rank", *_SPARSE, start[:1], _SHAPE, error="start must have the shape [2]"),
        case("negative_size", *_SPARSE, start, -_SHAPE, error="size must not be negative"),
    ]


def _draw_slice(rng: np.random.Generator) -> Any:
    sparse = random_sparse(rng, _dtype(rng), random_shape(rng, 1))
    rank = sparse[2].size
    return [[*sparse, rng.integers(3, size=rank), rng.integers(6, size=rank)]]


def _concat_in_tensorflow(*parts: Array, concat_dim: int, T: str) -> list[Array]:
    import tensorflow as tf

    tensors, count = [to_tensorflow(part) for part in parts], len(parts) // 3
    lists = {
        "indices": tensors[:count],
        "values": tensors[count:-count],
        "shapes": tensors[-count:],
    }
    return from_tensorflow(tf.raw_ops.SparseConcat(**lists, concat_dim=concat_dim))


def _concat(name: str, tensors: list[list[Array]], axis: int, dtype: str, **rest: Any) -> Case:
    inputs = [part for parts in zip(*tensors, strict=True) for part in parts]
    return Case(name, ops.SPARSE_CONCAT, inputs, {"concat_dim": axis, "T": dtype}, **rest)


def _concat_cases() -> list[Case]:
    return [
        _concat("columns", [_SPARSE, _SPARSE], 1, "int64"),
        _concat("no_values", [_NOTHING, _NOTHING], 0, "int64"),
        _concat("misfit", [_SPARSE, _NOTHING], 1, "int64", error="shapes [4, 3] and [2, 0]"),
        _concat("no_such_axis", [_SPARSE, _SPARSE], 2, "int64", error="in [-2, 2), got 2"),
    ]


def _draw_concat(rng: np.random.Generator) -> Case:
    dtype, shape = _dtype(rng), list(random_shape(rng, 1))
    axis, tensors = int(rng.integers(-len(shape), len(shape))), []
    for _ in range(rng.integers(2, 5)):
        shape[axis] = int(rng.integers(4))
        tensors.append(random_sparse(rng, dtype, shape))
    return _concat("random", tensors, axis, dtype)


def _product_cases(case: Callable[..., Case]) -> list[Case]:
    values, b = _VALUES.astype(np.float32), np.arange(6, dtype=np.float32).reshape(3, 2)
    return [
        case("matrix", _INDICES, values, _SHAPE, b),
        case("no_values", _INDICES[:0], values[:0], _SHAPE, b),
        case("misfit", _INDICES, values, _SHAPE, b.T, error="cannot multiply [4, 3] by [2, 3]"),
        case("outside", _INDICES, values, int64([2, 3]), b, error="outside the shape [2, 3]"),
    ]


def _draw_product(rng: np.random.Generator) -> Any:
    dtype, (rows, inner, columns) = rng.choice(["float32", "float64"]), rng.integers(1, 9, 3)
    flip_a, flip_b = map(bool, rng.integers(2, size=2))
    a = random_sparse(rng, dtype, (inner, rows) if flip_a else (rows, inner), ordered=False)
    b = random_values(rng, dtype, (columns, inner) if flip_b else (inner, columns))
    return [*a, b], {"adjoint_a": flip_a, "adjoint_b": flip_b}


TO_DENSE = _suite(ops.SPARSE_TO_DENSE, _to_dense_cases, _draw_to_dense)
RESHAPE = _suite(ops.SPARSE_RESHAPE, _reshape_cases, _draw_reshape)
FILL_EMPTY_ROWS = _suite(ops.SPARSE_FILL_EMPTY_ROWS, _fill_cases, _draw_fill)
REORDER = _suite(
    ops.SPARSE_REORDER,
    _reorder_cases,
    lambda rng: [random_sparse(rng, _dtype(rng), random_shape(rng, 1), ordered=False)],
)
SLICE = _suite(ops.SPARSE_SLICE, _slice_cases, _draw_slice)
CONCAT = Suite(
    ops.SPARSE_CONCAT,
    Oracle(TENSORFLOW, _concat_in_tensorflow, refuses=True),
    _concat_cases,
    _draw_concat,
)
MAT_MUL = _suite(ops.SPARSE_TENSOR_DENSE_MAT_MUL, _product_cases, _draw_product)
