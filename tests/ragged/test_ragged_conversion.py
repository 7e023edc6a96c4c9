"""Ragged computations as users write them, held to TensorFlow."""

import numpy as np
import pytest
import tensorflow as tf

from tests.tensorflow_models import assert_converts, op_types

LONGS = tf.TensorSpec([None], tf.int64)
#: Values and row splits.
BATCHES = [
    [[3, 1, 4, 1, 5, 9], [0, 2, 2, 5, 6]],
    [[7], [0, 1]],
    [[], [0, 0, 0]],
    [[], [0]],
]
TABLE = np.arange(30, dtype=np.float32).reshape(10, 3)


def on_ragged(function, validate=False):
    return lambda values, splits: function(
        tf.RaggedTensor.from_row_splits(values, splits, validate=validate)
    )


@pytest.mark.parametrize("dtype", [tf.int32, tf.int64])
def test_row_ids_are_one_node(dtype):
    batches = [[splits] for _, splits in BATCHES]
    specs = [tf.TensorSpec([None], dtype)]
    model = assert_converts(tf.ragged.row_splits_to_segment_ids, specs, *batches, [[2, 5, 3, 4]])
    assert op_types(model) == ["RowSplitsToSegmentIds"]


def test_row_splits_are_one_node():
    batches = [[[0, 0, 2], 4], [[2, 9, 0], 3], [[], 2], [[], 0], [[-1], 2]]
    specs = [LONGS, tf.TensorSpec([], tf.int64)]
    model = assert_converts(tf.ragged.segment_ids_to_row_splits, specs, *batches)
    assert op_types(model) == ["SegmentIdsToRowSplits"]


@pytest.mark.parametrize("item", [(), (2,), (None, 2)])
def test_repeat_is_one_node(item):
    def data(rows):
        shape = [rows, *(size or 3 for size in item)]
        return np.arange(np.prod(shape)).reshape(shape)

    batches = [
        [data(3), [2, 0, 1]],
        [data(3), [2]],
        [data(2), [-1, 0]],
        [data(0), []],
        [data(3), [1, 2]],
    ]
    specs = [tf.TensorSpec([None, *item]), LONGS]
    model = assert_converts(lambda x, counts: tf.repeat(x, counts, axis=0), specs, *batches)
    assert op_types(model) == ["RepeatRows"]


def test_a_mask_from_other_counts_is_not_a_repeat():
    def almost(data, counts, others):
        longest = tf.maximum(0, tf.reduce_max(counts, [0]))
        tiled = tf.tile(tf.expand_dims(data, 1), [1, longest])
        return tf.boolean_mask(tiled, tf.sequence_mask(others, longest))

    specs = [tf.TensorSpec([2], tf.int32)] * 3
    model = assert_converts(almost, specs, [[7, 8], [2, 1], [1, 3]])
    assert "RepeatRows" not in op_types(model)


COMPUTATIONS = {
    "to_tensor": lambda x: x.to_tensor(-1),
    "to_tensor_of_width": lambda x: tf.gather(TABLE, x).to_tensor(shape=[None, 2, 3]),
    "to_sparse": lambda x: x.to_sparse(),
    "range": lambda x: tf.ragged.range(x.row_lengths()),
    "gather": lambda x: tf.gather(x, tf.range(x.nrows())[::-1]),
    "first_two": lambda x: x[:, :2],
    "last_two": lambda x: x[:, -2:],
    "concat": lambda x: tf.concat([x, x * 2], axis=1),
    "mask": lambda x: tf.ragged.boolean_mask(x, x > 2),
    "sum": lambda x: tf.reduce_sum(tf.gather(TABLE, x), axis=1),
    "mean": lambda x: tf.reduce_mean(tf.gather(TABLE, x), axis=1),
    "max": lambda x: tf.reduce_max(x, axis=1),
    "broadcast": lambda x: x + x.row_lengths()[:, None],
    "nested": lambda x: tf.ragged.range(x.values).to_tensor(),
    "from_lengths": lambda x: tf.RaggedTensor.from_row_lengths(x.values, x.row_lengths()),
    "from_ids": lambda x: tf.RaggedTensor.from_value_rowids(x.values, x.value_rowids(), x.nrows()),
}


@pytest.mark.parametrize("name", COMPUTATIONS)
def test_computation(name):
    assert_converts(on_ragged(COMPUTATIONS[name]), [LONGS, LONGS], *BATCHES)


def test_splits_from_outside_are_still_validated():
    wrong = [[[1, 2], splits] for splits in ([1, 2], [0, 1], [0, 3, 2])]
    function = on_ragged(lambda x: x.row_lengths(), validate=True)
    assert_converts(function, [LONGS, LONGS], *BATCHES, *wrong)
