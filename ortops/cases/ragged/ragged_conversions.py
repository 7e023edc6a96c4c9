from collections.abc import Sequence
from typing import Any

import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.schemas.nodes import Array
from ortops.schemas.ragged.ragged_conversions import (
    RAGGED_TENSOR_TO_SPARSE,
    RAGGED_TENSOR_TO_TENSOR,
)

from . import _drawing
from ._drawing import ints

_VALUES, _SPLITS = ints(10, 11, 12, 13, 14), ints(0, 2, 2, 5)
_PAIRS = np.arange(10, dtype=np.float32).reshape(5, 2)
_BY_IDS = (b"FIRST_DIM_SIZE", b"VALUE_ROWIDS")
_LET_THROUGH = "TensorFlow lets it through"


def _dense(
    name: str,
    shape: Any = -1,
    values: Array = _VALUES,
    default: Any = 0,
    partitions: Sequence[Any] = (_SPLITS,),
    kinds: Sequence[bytes] = (b"ROW_SPLITS",),
    **rest: Any,
) -> Case:
    inputs = [np.asarray(shape), values, np.array(default, values.dtype), *partitions]
    return Case(
        name, RAGGED_TENSOR_TO_TENSOR, inputs, {"row_partition_types": tuple(kinds)}, **rest
    )


def _dense_cases() -> list[Case]:
    def by_ids(name: str, rows: int, ids: Array, **rest: Any) -> Case:
        return _dense(name, partitions=[np.int64(rows), ids], kinds=_BY_IDS, **rest)

    return [
        _dense("padded", outputs=[np.array([[10, 11, 0], [0, 0, 0], [12, 13, 14]])]),
        _dense("cut_and_extended", [4, 2], default=-1),
        _dense("strings", [-1, 4], strings(["a", "", b"\0", b"\xff", "e"]), b"pad"),
        _dense("vector_default", values=_PAIRS, default=[-1, -2]),
        _dense(
            "default_of_lower_rank",
            -1,
            np.ones((1, 3, 2)),
            [7, 8],
            [ints(0, 0, 1)],
            outputs=[np.array([[[[7.0, 8]] * 3], [[[1, 1]] * 3]])],
            differs="TensorFlow checks the default against the wrong axes",
        ),
        _dense("two_levels", partitions=[ints(0, 1, 3), _SPLITS], kinds=[b"ROW_SPLITS"] * 2),
        by_ids("row_ids", 4, ints(0, 0, 2, 2, 2)),
        by_ids("row_ids_without_values", 2, ints(), values=ints(), shape=[-1, 3]),
        _dense("no_rows", values=ints(), partitions=[ints(0)]),
        _dense("only_empty_rows", values=ints(), partitions=[ints(0, 0, 0)]),
        _dense("wrong_rank", [3], error="shape must fit a ragged tensor of shape [3, 3], got [3]"),
        _dense("wrong_item", [3, 3, 1], _PAIRS, error="of shape [3, 3, 2], got [3, 3, 1]"),
        _dense("wrong_default", default=[0], error="must broadcast to [], got the shape [1]"),
        _dense("unknown_kind", kinds=[b"ROW_LENGTHS"], error="[0] cannot be 'ROW_LENGTHS'"),
        _dense("ids_first", kinds=[b"VALUE_ROWIDS"], error="[0] cannot be 'VALUE_ROWIDS'"),
        _dense("short_splits", partitions=[ints(0, 4)], error="end with 5", differs=_LET_THROUGH),
        by_ids("ids_unsorted", 3, ints(0, 2, 1, 2, 2), error="got 1 in it", differs=_LET_THROUGH),
        by_ids("id_too_large", 2, ints(0, 0, 2, 2, 2), error="sorted and in [0, 2), got 2"),
        _dense("too_large", [2**20, 2**20], error="above the limit", differs="it would allocate"),
    ]


def _draw_dense(rng: np.random.Generator) -> Case:
    levels = _drawing.random_levels(rng, int(rng.integers(1, 4)))
    item = _drawing.random_item_shape(rng)
    values = _drawing.random_values(rng, [levels[-1][-1], *item])
    padding = [_drawing.pick(rng, [1, size]) for size in _drawing.pick(rng, [(), item])]
    kinds = [_drawing.pick(rng, [b"ROW_SPLITS", b"VALUE_ROWIDS"]) for _ in levels]
    partitions = [
        np.repeat(np.arange(len(splits) - 1, dtype=splits.dtype), np.diff(splits))
        if kind == b"VALUE_ROWIDS"
        else splits
        for kind, splits in zip(kinds, levels, strict=True)
    ]
    if kinds[0] == b"VALUE_ROWIDS":
        kinds.insert(0, b"FIRST_DIM_SIZE")
        partitions.insert(0, np.array(len(levels[0]) - 1, levels[0].dtype))
    sizes = [_drawing.pick(rng, [-1, rng.integers(5)]) for _ in range(len(levels) + 1)]
    shape = np.array(_drawing.pick(rng, [-1, [*sizes, *item]]), _drawing.index_type(rng))
    default = _drawing.random_values(rng, padding, values.dtype)
    return _dense("random", shape, values, default, partitions, kinds)


def _sparse_cases() -> list[Case]:
    def case(name: str, *inputs: Array, **rest: Any) -> Case:
        return Case(name, RAGGED_TENSOR_TO_SPARSE, inputs, **rest)

    coordinates = np.array([[0, 0], [0, 1], [2, 0], [2, 1], [2, 2]])
    return [
        case("rows", _VALUES, _SPLITS, outputs=[coordinates, _VALUES, ints(3, 3)]),
        case("nested_pairs", _PAIRS, ints(0, 0, 3), _SPLITS),
        case("no_rows", strings([]), ints(0)),
        case("only_empty_rows", ints(), ints(0, 0, 0)),
        case("late_start", _VALUES, ints(1, 5), error="splits[0] must start with 0, got 1"),
        case("levels_disagree", _VALUES, ints(0, 2), _SPLITS, error="[0] must end with 3, got 2"),
    ]


def _draw_sparse(rng: np.random.Generator) -> Case:
    levels = _drawing.random_levels(rng, int(rng.integers(1, 4)))
    values = _drawing.random_values(rng, [levels[-1][-1], *_drawing.random_item_shape(rng)])
    return Case("random", RAGGED_TENSOR_TO_SPARSE, [values, *levels])


TO_TENSOR = Suite(
    RAGGED_TENSOR_TO_TENSOR, tensorflow_oracle(RAGGED_TENSOR_TO_TENSOR), _dense_cases, _draw_dense
)
TO_SPARSE = Suite(
    RAGGED_TENSOR_TO_SPARSE, tensorflow_oracle(RAGGED_TENSOR_TO_SPARSE), _sparse_cases, _draw_sparse
)
