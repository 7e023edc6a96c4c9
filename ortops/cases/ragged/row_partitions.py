import numpy as np

from ortops.cases import Case, Suite, strings
from ortops.schemas.ragged.row_partitions import (
    REPEAT_ROWS,
    ROW_SPLITS_TO_SEGMENT_IDS,
    SEGMENT_IDS_TO_ROW_SPLITS,
)

from . import _drawing
from ._drawing import in_tensorflow, ints

_TOO_LARGE = "TensorFlow would try to allocate it"


def _repeat_cases() -> list[Case]:
    op, huge = REPEAT_ROWS, ints(2**62, 2**62)
    return [
        Case("vector", op, [ints(7, 8, 9), ints(2, 0, 1)], outputs=[ints(7, 7, 9)]),
        Case("one_count", op, [strings([["a", ""], [b"\0", b"\xff"]]), np.int32(2)]),
        Case("negative_count", op, [ints(7, 8), ints(-1, 2)]),
        Case("no_rows", op, [ints(), ints()]),
        Case(
            "countless_empty_rows",
            op,
            [np.zeros((1, 0)), ints(2**40)],
            outputs=[np.zeros((2**40, 0))],
            differs=_TOO_LARGE,
        ),
        Case("wrong_counts", op, [ints(7, 8, 9), ints(1, 2)], error="1 or 3 counts, got 2"),
        Case("too_large", op, [ints(7, 8), huge], error="above the limit", differs=_TOO_LARGE),
        Case(
            "too_much_text",
            op,
            [strings([bytes(2**16)]), ints(2**15 + 1)],
            error="strings of an output are above the limit",
            differs=_TOO_LARGE,
        ),
    ]


def _draw_repeat(rng: np.random.Generator) -> Case:
    rows = int(rng.integers(0, 6))
    data = _drawing.random_values(rng, [rows, *_drawing.random_item_shape(rng)])
    repeats = np.asarray(rng.integers(0, 5, _drawing.pick(rng, [(), 1, rows, rows])))
    return Case("random", REPEAT_ROWS, [data, repeats.astype(_drawing.index_type(rng))])


def _ids_cases() -> list[Case]:
    op, widest = ROW_SPLITS_TO_SEGMENT_IDS, ints(-(2**63), 2**63 - 1)
    return [
        Case("rows", op, [ints(0, 2, 2, 5)], outputs=[ints(0, 0, 2, 2, 2)]),
        Case("late_start_and_decrease", op, [ints(3, 5, 4, 5)]),
        Case("no_rows", op, [ints(0)]),
        Case("only_empty_rows", op, [ints(0, 0, 0)]),
        Case("no_splits", op, [ints()], error="splits must not be empty"),
        Case("too_large", op, [widest], error="above the limit", differs=_TOO_LARGE),
    ]


def _splits_cases() -> list[Case]:
    op = SEGMENT_IDS_TO_ROW_SPLITS
    return [
        Case("rows", op, [ints(0, 0, 2, 2, 2), np.int64(4)], outputs=[ints(0, 2, 2, 5, 5)]),
        Case("unsorted_and_beyond", op, [ints(1, 7, 0, 1), np.int32(2)], {"Tsplits": "int32"}),
        Case("no_values", op, [ints(), np.int64(2)]),
        Case("no_rows", op, [ints(), np.int64(0)]),
        Case("negative_id", op, [ints(0, -1), np.int64(2)], error="at least 0, got -1"),
        Case("negative_count", op, [ints(0), np.int64(-1)], error="num_segments must be in [0, "),
    ]


def _draw_splits(rng: np.random.Generator) -> Case:
    ids = rng.integers(0, 6, rng.integers(0, 20)).astype(_drawing.index_type(rng))
    inputs = [_drawing.sometimes_spoiled(rng, ids), np.array(rng.integers(1, 8), ids.dtype)]
    return Case("random", SEGMENT_IDS_TO_ROW_SPLITS, inputs, {"Tsplits": _drawing.index_type(rng)})


REPEAT = Suite(
    REPEAT_ROWS,
    in_tensorflow(lambda tf, data, repeats: tf.repeat(data, repeats, axis=0)),
    _repeat_cases,
    _draw_repeat,
)
TO_IDS = Suite(
    ROW_SPLITS_TO_SEGMENT_IDS,
    in_tensorflow(lambda tf, splits: tf.ragged.row_splits_to_segment_ids(splits)),
    _ids_cases,
    lambda rng: Case("random", ROW_SPLITS_TO_SEGMENT_IDS, _drawing.random_levels(rng, 2)[1:]),
)
TO_SPLITS = Suite(
    SEGMENT_IDS_TO_ROW_SPLITS,
    in_tensorflow(lambda tf, ids, n, Tsplits: tf.ragged.segment_ids_to_row_splits(ids, n, Tsplits)),
    _splits_cases,
    _draw_splits,
)
