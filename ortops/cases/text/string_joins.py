from typing import Any

import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.cases.ragged._drawing import index_type, ints, pick, sometimes_spoiled
from ortops.schemas.text.string_joins import REDUCE_JOIN, STRING_JOIN, UNSORTED_SEGMENT_JOIN

from . import _texts

_SQUARE, _DASH = strings([["a", "b"], ["c", "d"]]), {"separator": b"-"}


def _separator(rng: np.random.Generator) -> dict[str, Any]:
    return {"separator": pick(rng, [b"", b" ", b"\0\xff"])}


def _random_shape(rng: np.random.Generator, least_rank: int = 0) -> list[int]:
    return [pick(rng, [0, 1, 2, 2, 3, 3]) for _ in range(rng.integers(least_rank, 4))]


def _join_cases() -> list[Case]:
    op, many = STRING_JOIN, strings([""] * 2049)
    return [
        Case("with_a_scalar", op, [_SQUARE[0], strings("x")], _DASH, [strings(["a-x", "b-x"])]),
        Case("scalars", op, [strings(b"\0"), strings(b"\xff")]),
        Case("one_input", op, [_texts.INVALID], _DASH),
        Case("empty_batch", op, [strings("x"), strings([])], _DASH),
        Case("no_broadcasting", op, [_SQUARE, _SQUARE[0]], error="one shape, got [2, 2] and [2]"),
        Case(
            "too_much_text",
            op,
            [many, strings(bytes(2**20))],
            error="above the limit",
            differs="TensorFlow has no such limit",
        ),
    ]


def _draw_join(rng: np.random.Generator) -> Case:
    shape, count = _random_shape(rng), rng.integers(1, 4)
    inputs = [_texts.random_strings(rng, pick(rng, [(), shape, shape])) for _ in range(count)]
    return Case("random", STRING_JOIN, inputs, _separator(rng))


def _reduce_cases() -> list[Case]:
    def case(name: str, axes: Any, texts: Any = _SQUARE, keep: bool = False, **rest: Any) -> Case:
        inputs = [texts, np.array(axes, np.int32)]
        return Case(name, REDUCE_JOIN, inputs, _DASH | {"keep_dims": keep}, **rest)

    return [
        case("rows", -1, outputs=[strings(["a-b", "c-d"])]),
        case("columns_then_rows", [0, 1], outputs=[strings("a-c-b-d")]),
        case("rows_then_columns", [1, 0], keep=True),
        case("no_axes", []),
        case("empty_rows", 1, _SQUARE[:, :0]),
        case("empty_batch", 1, _SQUARE[:0]),
        case("axis_twice", [1, -1], error="names axis 1 twice"),
        case("no_such_axis", 2, error="must be in [-2, 2), got 2"),
    ]


def _draw_reduce(rng: np.random.Generator) -> Case:
    shape = _random_shape(rng)
    axes = rng.permutation(len(shape))[: rng.integers(0, 4)] - len(shape) * rng.integers(2)
    inputs = [_texts.random_strings(rng, shape), axes.astype(np.int32)]
    return Case("random", REDUCE_JOIN, inputs, _separator(rng) | {"keep_dims": rng.random() < 0.5})


def _segment_cases() -> list[Case]:
    op, three = UNSORTED_SEGMENT_JOIN, np.int32(3)
    return [
        Case(
            "vector",
            op,
            [_SQUARE.ravel(), ints(2, 0, 2, 2), three],
            _DASH,
            [strings(["b", "", "a-c-d"])],
        ),
        Case("columns", op, [_SQUARE, ints(1, 1), three], _DASH),
        Case("empty_strings", op, [strings(["", "a", "", "b"]), ints(0, 0, 0, 0), three], _DASH),
        Case(
            "nul_separator",
            op,
            [_SQUARE[0], ints(0, 0), three],
            {"separator": b"\0"},
            [strings(["a\0b", "", ""])],
            differs="TensorFlow cuts the separator at a NUL",
        ),
        Case("no_strings", op, [strings([]), ints(), three]),
        Case("id_too_large", op, [_SQUARE, ints(0, 3), three], error="must be in [0, 3), got 3"),
        Case("too_few_ids", op, [_SQUARE, ints(0), three], error="first sizes of [2, 2], got [1]"),
    ]


def _draw_segments(rng: np.random.Generator) -> Case:
    shape = _random_shape(rng, least_rank=1)
    ids = rng.integers(0, 3, shape[: rng.integers(1, 3)]).astype(index_type(rng))
    inputs = [
        _texts.random_strings(rng, shape),
        sometimes_spoiled(rng, ids),
        np.array(4, ids.dtype),
    ]
    return Case("random", UNSORTED_SEGMENT_JOIN, inputs, pick(rng, [{}, _DASH]))


JOIN = Suite(STRING_JOIN, tensorflow_oracle(STRING_JOIN), _join_cases, _draw_join)
REDUCE = Suite(REDUCE_JOIN, tensorflow_oracle(REDUCE_JOIN), _reduce_cases, _draw_reduce)
SEGMENTS = Suite(
    UNSORTED_SEGMENT_JOIN, tensorflow_oracle(UNSORTED_SEGMENT_JOIN), _segment_cases, _draw_segments
)
