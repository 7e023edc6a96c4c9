from typing import Any

import numpy as np

from ortops.cases import Case, Suite, tensorflow_oracle
from ortops.schemas.ragged.ragged_range import RAGGED_RANGE

from ._drawing import index_type, ints, pick

_TOO_LARGE = "TensorFlow would try to allocate it"


def _case(name: str, *bounds: Any, dtype: str = "int64", **rest: Any) -> Case:
    return Case(name, RAGGED_RANGE, [np.array(bound, dtype) for bound in bounds], **rest)


def _cases() -> list[Case]:
    least, most = -(2**63), 2**63 - 1
    return [
        _case("rows", [2, 5, 8], [4, 5, 11], 1, outputs=[ints(0, 2, 2, 5), ints(2, 3, 8, 9, 10)]),
        _case("scalars", 0, 7, 3, dtype="int32", attrs={"Tsplits": "int32"}),
        _case("descending_and_backward", [9, 0, 9], [0, 9, 0], [-4, -1, 1]),
        _case("floats_accumulate", [0.1], [1], [0.1], dtype="float32"),
        _case("no_rows", [], [], 1),
        _case("only_empty_rows", [3, 3], 3, 1),
        _case(
            "whole_span_of_int64",
            *(least, most, most),
            outputs=[ints(0, 3), ints(least, -1, most - 1)],
            differs="the distance overflows in TensorFlow",
        ),
        _case("zero_delta", [0, 0], [1, 1], [1, 0], error="must not be 0, but is for row 1"),
        _case("unequal_lengths", [0], [1, 2], 1, error="got the shapes [1], [2] and []"),
        _case("nan", 0, np.nan, 1, dtype="float32", error="row 0 must have fewer than"),
        _case("too_long", 0, most, 1, error="row 0 must have fewer than", differs=_TOO_LARGE),
        _case("too_large", [0, 0], 2**30, 1, error="above the limit", differs=_TOO_LARGE),
        _case(
            "too_many_for_int32",
            *([0, 0], 2**30, 1),
            attrs={"Tsplits": "int32"},
            error="2147483648 values are too many for int32 splits",
            differs=_TOO_LARGE,
        ),
    ]


def _draw(rng: np.random.Generator) -> Case:
    dtype, rows = pick(rng, RAGGED_RANGE.types["T"]), rng.integers(0, 5)
    bounds = [rng.normal(0, scale, pick(rng, [(), rows, rows])) for scale in (20, 20, 6)]
    return _case("random", *bounds, dtype=dtype, attrs={"Tsplits": index_type(rng)})


RANGE = Suite(RAGGED_RANGE, tensorflow_oracle(RAGGED_RANGE), _cases, _draw)
