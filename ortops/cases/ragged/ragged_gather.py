from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, strings
from ortops.cases.oracles import TENSORFLOW, from_tensorflow, to_tensorflow
from ortops.schemas.nodes import Array
from ortops.schemas.ragged.ragged_gather import RAGGED_GATHER

from . import _drawing
from ._drawing import ints

_VALUES, _SPLITS = ints(10, 11, 12, 13, 14), ints(0, 2, 2, 5)


def _in_tensorflow(values: Array, indices: Array, *splits: Array, **attrs: int) -> list[Array]:
    import tensorflow as tf

    result = tf.raw_ops.RaggedGather(
        params_nested_splits=list(map(to_tensorflow, splits)),
        params_dense_values=to_tensorflow(values),
        indices=to_tensorflow(indices),
        **attrs,
    )
    return from_tensorflow([result.output_dense_values, result.output_nested_splits])


def _case(name: str, values: Array, indices: Any, *splits: Array, **rest: Any) -> Case:
    indices = np.asarray(indices)
    attrs = {"OUTPUT_RAGGED_RANK": len(splits) + indices.ndim - 1}
    return Case(name, RAGGED_GATHER, [values, indices, *splits], rest.pop("attrs", attrs), **rest)


def _cases() -> list[Case]:
    return [
        _case(
            "rows",
            _VALUES,
            [2, 1, 0],
            _SPLITS,
            outputs=[ints(12, 13, 14, 10, 11), ints(0, 3, 3, 5)],
        ),
        _case("scalar_index", _VALUES, 2, _SPLITS),
        _case("matrix_of_indices", _VALUES, [[0, 0], [2, 1]], _SPLITS),
        _case(
            "nested_strings",
            strings(["a", "", b"\0", b"\xff", "e"]),
            [1, 0],
            ints(0, 1, 3),
            _SPLITS,
        ),
        _case("splits_cover_a_part", _VALUES, [0], ints(1, 3)),
        _case("no_indices", _VALUES, ints(), _SPLITS),
        _case("no_rows", ints(), ints(), ints(0)),
        _case("index_too_large", _VALUES, [3], _SPLITS, error="must be in [0, 3), got 3"),
        _case("index_negative", _VALUES, [-1], _SPLITS, error="must be in [0, 3), got -1"),
        _case("empty_splits", _VALUES, ints(), ints(), error="splits[0] must not be empty"),
        _case("splits_too_far", _VALUES, [0], ints(0, 6), error="end with 5 or less, got 6"),
        _case("splits_decrease", _VALUES, [0], ints(0, 3, 2), error="row 1 runs from 3 to 2"),
        _case("scalar_values", np.array(1), [0], ints(0, 1), error="rank 1 or more, got 0"),
        _case(
            "wrong_ragged_rank",
            *(_VALUES, [0], _SPLITS),
            attrs={"OUTPUT_RAGGED_RANK": 2},
            error="OUTPUT_RAGGED_RANK must be 1, got 2",
            differs="TensorFlow trusts the attribute",
        ),
        _case(
            "too_much_text",
            *(strings([bytes(2**20)]), [0] * 2049, ints(0, 1)),
            error="strings of an output are above the limit",
            differs="TensorFlow has no such limit",
        ),
    ]


def _draw(rng: np.random.Generator) -> Case:
    levels = _drawing.random_levels(rng, int(rng.integers(1, 4)))
    values = _drawing.random_values(rng, [levels[-1][-1], *_drawing.random_item_shape(rng)])
    shape = rng.integers(0, 4, rng.integers(0, 4))
    indices = np.asarray(rng.integers(0, max(len(levels[0]) - 1, 1), shape))
    levels[-1] = _drawing.sometimes_spoiled(rng, levels[-1])
    return _case("random", values, indices.astype(_drawing.index_type(rng)), *levels)


GATHER = Suite(RAGGED_GATHER, Oracle(TENSORFLOW, _in_tensorflow, refuses=True), _cases, _draw)
