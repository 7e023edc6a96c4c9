"""Ops that TensorFlow lacks convert with no plugin, from their declarations alone."""

import numpy as np
import onnx
import pytest
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

import ortops
from ortops.cases import Case, Result, all_suites
from ortops.cases.running import assert_same, run_python_ops
from ortops.schemas import builtin_ops, nodes
from ortops.schemas.indexing.non_zero import (
    NON_ZERO_WITH_VALUE,
    NON_ZERO_WITH_VALUE_SHAPE,
    NON_ZERO_WITH_VALUE_SHAPE_V2,
)
from ortops.schemas.indexing.scatter_elements import SCATTER_ELEMENTS, SCATTER_ELEMENTS_V2
from ortops.schemas.state.cache import CACHE_ADD, CACHE_REMOTE_INDEX_TO_LOCAL, LRU_CACHE
from tests.plugin_graphs import call, convert
from tests.tensorflow_models import assert_converts, op_types

LACKING = [
    op for op in builtin_ops().values() if op.tensorflow and not op_def_registry.get(op.name)
]
BACKENDS = ("native", "python")
MATRIX = np.array([[0, 5, 0], [7, 0, 9]], np.float32)


def run(model, *arrays, backend="native"):
    feeds = {f"x{i}": array for i, array in enumerate(arrays)}
    return ortops.InferenceSession(model, backend=backend).run(None, feeds)


def output_shapes(model):
    return [nodes.to_info(output.type).shape for output in model.graph.output]


@pytest.mark.parametrize("form", ["saved_model", "graph_def"])
@pytest.mark.parametrize("op", LACKING, ids=lambda op: op.name)
def test_a_case_of_each_op_converts(op, form, tmp_path):
    case = next(case for case in all_suites()[op.name].cases() if not case.error)
    arrays = [np.asarray(x) for s in case.steps for x in s.inputs if not isinstance(x, Result)]

    def function(*tensors):
        fed, results = iter(tensors), [[]]
        for step in case.steps:
            inputs = [
                results[1 + x.step][x.output] if isinstance(x, Result) else next(fed)
                for x in step.inputs
            ]
            with tf.control_dependencies([y.op for y in results[-1]]):
                results.append(tf.nest.flatten(call(step.op, *inputs, **step.attrs)))
        return results[-1]

    model = convert(function, arrays, form, tmp_path)
    assert op.name in op_types(model)
    ortops.register_schemas()
    onnx.checker.check_model(model, full_check=True)
    assert_same(run(model, *arrays), run_python_ops(case), case.tolerance)


def test_absent_attributes_take_their_defaults(tmp_path):
    arrays = MATRIX, np.array([[1, 1, 1]]), np.ones((1, 3), np.float32)
    model = convert(lambda *x: call(SCATTER_ELEMENTS_V2, *x), arrays, "saved_model", tmp_path)
    assert run(model, *arrays)[0].tolist() == [[0, 5, 0], [1, 1, 1]]
    assert [node.domain for node in model.graph.node] == ["ai.ortops"]


def test_shapes_flow_on_to_later_nodes():
    def function(data, indices):
        y = call(SCATTER_ELEMENTS, data, indices, tf.ones_like(indices, tf.float32), axis=1)
        return tf.transpose(y), tf.rank(y), tf.shape(y)[1]

    model = convert(function, [tf.TensorSpec([None, 3]), np.zeros((2, 1), np.int32)])
    assert output_shapes(model) == [(3, "x0_batch"), (), ()]
    results = run(model, MATRIX, np.zeros((2, 1), np.int32))
    assert [y.tolist() for y in results] == [[[1, 1], [5, 0], [0, 9]], 2, 3]


@pytest.mark.parametrize("form", ["saved_model", "graph_def"])
def test_wrong_stated_shapes_are_not_believed(form, tmp_path):
    def function(ids, matrix):
        cache = call(LRU_CACHE, cache_size=4, dtype=tf.int64)
        with tf.control_dependencies(call(CACHE_ADD, cache, ids)):
            slots = call(CACHE_REMOTE_INDEX_TO_LOCAL, cache, ids)
        index = call(NON_ZERO_WITH_VALUE_SHAPE, *call(NON_ZERO_WITH_VALUE, matrix))[1]
        # What Ascend's shape functions say, which TensorFlow hands on to every later node.
        slots.set_shape([1])
        index.set_shape([None])
        rows = tf.gather(tf.eye(4), tf.identity(slots))
        return rows, tf.raw_ops.Shape(input=rows), -index

    ids = np.array([7, 9, 7])
    model = convert(function, [ids, MATRIX], form, tmp_path)
    assert output_shapes(model) == [("x0_batch", 4), (2,), (2, None)]
    rows, shape, index = run(model, ids, MATRIX)
    assert (rows.argmax(1).tolist(), shape.tolist(), index.shape) == ([0, 1, 0], [3, 4], (2, 3))


@pytest.mark.parametrize("dtype", ["complex64", "complex128", "qint8", "quint8", "qint32"])
def test_complex_and_quantised_types_are_refused_by_name(dtype):
    def function(x, indices):
        typed = tf.bitcast(x, dtype)
        y = call(SCATTER_ELEMENTS, typed, indices, typed, name="scatter")
        return tf.bitcast(y, tf.uint8)

    specs = [tf.TensorSpec(None, tf.uint8), tf.TensorSpec([None], tf.int32)]
    with pytest.raises(ValueError, match=rf"ScatterElements \(node 'scatter'\): .*{dtype}"):
        convert(function, specs)


@pytest.mark.parametrize("reduction", ["none", "add", "mul", "max", "min"])
def test_bfloat16_works_inside_a_graph(reduction):
    def function(data, indices, updates):
        data, updates = tf.cast(data, tf.bfloat16), tf.cast(updates, tf.bfloat16)
        y = call(SCATTER_ELEMENTS_V2, data, indices, updates, axis=1, reduction=reduction)
        value, index, count = call(NON_ZERO_WITH_VALUE, y)
        return tf.cast(value, tf.float32), index, count

    rng = np.random.default_rng(0)
    data = np.array([[256, -0.0, 3, 0.1] * 20], np.float32)
    indices, updates = rng.integers(0, 80, (1, 90)), rng.normal(size=(1, 90)).astype(np.float32)
    y = data.astype(nodes.numpy_type("bfloat16"))
    combine = {"add": np.add, "mul": np.multiply, "max": max, "min": min}.get(reduction)
    for i, update in zip(indices[0], updates[0].astype(y.dtype), strict=True):
        y[0, i] = combine(y[0, i], update) if combine else update
    expected = run_python_ops(Case("listed", NON_ZERO_WITH_VALUE, [y.astype(np.float32)]))
    model = convert(function, [data, indices, updates])
    for backend in BACKENDS:
        assert_same(run(model, data, indices, updates, backend=backend), expected)


def test_standard_ops_keep_the_range_and_rounding_of_bfloat16():
    def function(x):
        narrow = tf.cast(x, tf.bfloat16)
        return tf.cast(narrow, tf.float32), tf.cast(tf.abs(narrow * 3) + narrow, tf.float32)

    assert_converts(function, [tf.TensorSpec([None])], [[257, 1e30, -1e-20, 0.1]])


def test_a_bad_attribute_is_refused_while_converting():
    arrays = MATRIX, np.array([[1]]), MATRIX
    with pytest.raises(ValueError, match=r"ScatterElementsV2 .*reduction must be .* got 'mean'"):
        convert(lambda *x: call(SCATTER_ELEMENTS_V2, *x, reduction="mean"), arrays)


@pytest.mark.parametrize("trim", [NON_ZERO_WITH_VALUE_SHAPE, NON_ZERO_WITH_VALUE_SHAPE_V2])
@pytest.mark.parametrize("also", [None, "output", "reader"])
def test_padding_is_left_out_only_where_nothing_reads_it(trim, also):
    def function(x):
        listed = call(NON_ZERO_WITH_VALUE, x)
        extra = {None: listed[2], "output": listed[0], "reader": -listed[0]}[also]
        return *call(trim, *listed), extra

    model = convert(function, [MATRIX])
    listings = [n for n in model.graph.node if n.op_type == NON_ZERO_WITH_VALUE.name]
    assert [nodes.read_attrs(NON_ZERO_WITH_VALUE, n.attribute)["padded"] for n in listings] == [
        also is not None
    ]
    value, index, extra = (y.tolist() for y in run(model, MATRIX))
    assert (value, index) == ([5, 7, 9], [[0, 1, 1], [1, 0, 2]])
    assert np.abs(extra).tolist() == ([5, 7, 9, 0, 0, 0] if also else [3])
