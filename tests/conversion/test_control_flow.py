import numpy as np
import onnx
import pytest
import tensorflow as tf

import ortops
from tests.tensorflow_models import assert_converts, op_types

MATRIX = tf.TensorSpec([None, 3])
BATCHES = [[np.random.default_rng(n).normal(size=(n, 3))] for n in (0, 1, 2, 7)]


def conditional(x):
    return tf.cond(tf.reduce_sum(x) > 0, lambda: (x * 2, x[:, 0]), lambda: (x - 1, x[:, 1]))


def nested_conditional(x):
    def inner():
        return tf.cond(tf.shape(x)[0] > 1, lambda: x + 1, lambda: x + 2)

    return tf.cond(tf.reduce_sum(x) < 1, inner, lambda: -x)


def switch_case(x):
    return tf.switch_case(tf.shape(x)[0], [lambda: x, lambda: x + 1, lambda: x * 3])


def map_rows(x):
    return tf.map_fn(lambda row: tf.tanh(row) * 2, x)


def map_with_conditional(x):
    return tf.map_fn(lambda row: tf.cond(row[0] > 0, lambda: row, lambda: -row), x)


def nested_maps(x):
    return tf.map_fn(lambda row: tf.map_fn(lambda item: item + row[0], row), x)


def until_large(x):
    def step(n, y):
        return n + 1, y * 2 + 1

    return tf.while_loop(lambda n, y: y < 100, step, [0, tf.reduce_sum(tf.abs(x))])


def growing(x):
    def step(i, y):
        return i + 1, tf.concat([y, x[i]], 0)

    shapes = [tf.TensorShape([]), tf.TensorShape([None])]
    return tf.while_loop(lambda i, y: i < tf.shape(x)[0], step, [0, tf.zeros([1])], shapes)


def running_sum(x):
    return tf.scan(lambda total, row: total + row, x, tf.zeros([3]))


def _filled_array(x, size, dynamic=False):
    def step(i, items):
        return i + 1, items.write(i, x[i] * 2)

    items = tf.TensorArray(tf.float32, size, dynamic_size=dynamic, element_shape=[3])
    return tf.while_loop(lambda i, _: i < tf.shape(x)[0], step, [0, items])[1]


def dynamic_array(x):
    return _filled_array(x, 0, dynamic=True).stack()


def unrolled_array(x):
    return tf.TensorArray(tf.float32, 2).write(1, x).write(0, x * 2).stack()


FUNCTIONS = [
    *(dynamic_array, unrolled_array),
    *(conditional, nested_conditional, switch_case, map_rows, map_with_conditional),
    *(nested_maps, until_large, growing, running_sum),
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_functional_control_flow(function):
    assert_converts(function, [MATRIX], *BATCHES)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_first_generation_control_flow(function):
    tf.compat.v1.disable_control_flow_v2()
    try:
        with tf.Graph().as_default() as graph:
            x = tf.compat.v1.placeholder(tf.float32, [None, 3], "x")
            outputs = [tf.identity(y).name for y in tf.nest.flatten(function(x))]
    finally:
        tf.compat.v1.enable_control_flow_v2()
    session = ortops.InferenceSession(ortops.convert(graph.as_graph_def(), outputs=outputs))
    for (batch,) in BATCHES:
        feeds = {"x:0": batch.astype(np.float32)}
        expected = tf.compat.v1.Session(graph=graph).run(outputs, feeds)
        for got, want in zip(session.run(outputs, feeds), expected, strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-6, strict=True)


def test_an_assertion_on_the_data_is_kept():
    def checked(x):
        tf.debugging.assert_less(x, 1.0, message="too large")
        return x + 1

    model = assert_converts(checked, [MATRIX], *BATCHES, backends=("native", "python"))
    assert "If" not in op_types(model)
    with pytest.raises(Exception, match="too large"):
        ortops.InferenceSession(model).run(None, {"x": np.ones((1, 3), np.float32)})


def test_an_assertion_that_the_shapes_settle_is_dropped():
    def checked(x):
        tf.debugging.assert_equal(tf.shape(tf.tanh(x))[0], tf.shape(x)[0])
        return tf.reshape(x + 1, [tf.shape(x)[0], 3])

    assert op_types(assert_converts(checked, [MATRIX], *BATCHES)) == ["Add"]


def test_an_array_of_another_size_than_the_loop_fills():
    assert_converts(lambda x: _filled_array(x, 3).stack(), [MATRIX], *BATCHES)
    assert_converts(lambda x: _filled_array(x, 3).concat(), [MATRIX], *BATCHES[1:])


RAGGED_ROWS = [[[], [0]], [[], [0, 0]], [[5, 1, 1, 2, 7], [0, 3, 3, 5]]]
RAGGED_SPECS = [tf.TensorSpec([None], tf.int64)] * 2


def test_ragged_rows_in_and_out_of_a_map():
    def double_tails(values, splits):
        rows = tf.RaggedTensor.from_row_splits(values, splits, validate=False)
        spec = tf.RaggedTensorSpec([None], tf.int64, ragged_rank=0)
        tails = tf.map_fn(lambda row: row[-2:] * 2, rows, fn_output_signature=spec)
        return tails, tf.map_fn(tf.reduce_sum, rows, fn_output_signature=tf.int64)

    assert_converts(double_tails, RAGGED_SPECS, *RAGGED_ROWS)


def test_doubly_ragged_rows_in_and_out_of_a_map():
    def increment(values, splits):
        inner = tf.RaggedTensor.from_row_splits(values, splits, validate=False)
        count = tf.shape(splits, tf.int64)[0] - 1
        rows = tf.RaggedTensor.from_row_splits(inner, [0, count // 2, count], validate=False)
        return tf.map_fn(lambda row: row.with_values(row.values + 1), rows)

    assert_converts(increment, RAGGED_SPECS, *RAGGED_ROWS)


def test_a_map_that_makes_strings():
    def reverse_rows(x):
        return tf.map_fn(lambda row: row[::-1], x)

    rows = np.array([[b"a", b"long enough to be on the heap\xff"]] * 3, object)
    assert_converts(reverse_rows, [tf.TensorSpec([None, 2], tf.string)], [rows], [rows[:0]])


@pytest.mark.parametrize("count", [63, 64, 65, 128, 200])
def test_gathering_loops_of_several_chunks(count):
    def gather(values, splits):
        rows = tf.RaggedTensor.from_row_splits(values, splits, validate=False)
        specs = tf.RaggedTensorSpec([None], tf.int64, ragged_rank=0), tf.int64, tf.string
        mapped = tf.map_fn(
            lambda row: (row[-2:] * 2, tf.reduce_sum(row), tf.as_string(tf.size(row))),
            rows,
            fn_output_signature=specs,
        )

        def step(i, total, texts):
            return i + 1, total + splits[i], texts.write(i, tf.as_string(total))

        start = 0, np.int64(0), tf.TensorArray(tf.string, 0, dynamic_size=True, element_shape=[])
        _, total, texts = tf.while_loop(lambda i, *_: splits[i] < splits[-1], step, start)
        return mapped, total, texts.stack()

    splits = np.cumsum([0, *np.arange(count) % 3 + 1])
    batches = [np.arange(splits[-1]), splits], *RAGGED_ROWS
    model = assert_converts(gather, RAGGED_SPECS, *batches, backends=("native", "python"))
    ortops.register_schemas()
    onnx.checker.check_model(model, full_check=True)
