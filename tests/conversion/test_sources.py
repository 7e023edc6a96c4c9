"""Each kind of model that `convert` opens, and what it says when it cannot."""

import numpy as np
import onnx
import onnxruntime
import pytest
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

import ortops
from tests.tensorflow_models import op_types

v1 = tf.compat.v1
X = np.array([[1, 2], [3, 4]], np.float32)
RECORD = tf.train.Example(
    features={"feature": {"x": {"float_list": {"value": [0.0, -1.5]}}}}
).SerializeToString()


class Scorer(tf.Module):
    def __init__(self):
        self.scale = tf.Variable([2.0, 3.0])

    @tf.function(input_signature=[tf.TensorSpec([None, 2], name="x")])
    def score(self, x):
        return {"y": x * self.scale}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="records")])
    def parse(self, records):
        features = tf.io.parse_example(records, {"x": tf.io.FixedLenFeature([2], tf.float32)})
        return {**self.score(features["x"]), "count": tf.shape(records)[0]}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder, module = tmp_path_factory.mktemp("exports") / "17", Scorer()
    tf.saved_model.save(
        module, str(folder), {"serving_default": module.score, "parse": module.parse}
    )
    return folder


def run(model, **feeds):
    return ortops.InferenceSession(model).run(None, feeds)


def test_saved_model(saved):
    for source in (saved, str(saved), saved / "saved_model.pb"):
        model = ortops.convert(source)
        np.testing.assert_array_equal(
            ortops.InferenceSession(model).run(["y"], {"x": X})[0], X * [2, 3]
        )


def test_packed_model_is_valid_and_runs_in_a_stock_session(saved):
    model = ortops.convert(saved, signature="parse")
    ortops.register_schemas()
    onnx.checker.check_model(model, full_check=True)
    assert "UnpackStrings" not in op_types(model)
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(ortops.get_library_path())
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    assert [y.shape for y in session.get_outputs()] == [[], ["batch", 2]]
    offsets = np.array([0, len(RECORD), 2 * len(RECORD)])
    feeds = {"records.data": np.frombuffer(RECORD * 2, np.uint8), "records.offsets": offsets}
    count, y = session.run(None, feeds)
    assert (count, y.tolist()) == (2, [[0, -4.5]] * 2)


def test_plain_strings(saved):
    model = ortops.convert(saved, signature="parse", plain_strings=True)
    assert [value.name for value in model.graph.input] == ["records"]
    assert run(model, records=[RECORD])[1].tolist() == [[0, -4.5]]


def test_first_generation_saved_model_with_an_input_of_unknown_rank(tmp_path):
    with tf.Graph().as_default(), v1.Session() as session:
        records = v1.placeholder(tf.string)
        x = v1.parse_example(records, {"x": tf.io.FixedLenFeature([2], tf.float32)})["x"]
        y = x + v1.get_variable("offset", initializer=[1.0, 2.0], use_resource=False)
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, str(tmp_path / "m"), {"inputs": records}, {"y": y})
    assert run(ortops.convert(tmp_path / "m"), inputs=[RECORD])[0].tolist() == [[1, 0.5]]


@pytest.mark.parametrize("name", ["frozen.pb", "frozen.pbtxt"])
def test_frozen_graph(tmp_path, name):
    module = Scorer()
    frozen = convert_variables_to_constants_v2(module.score.get_concrete_function())
    tf.io.write_graph(frozen.graph, str(tmp_path), name, as_text=name.endswith("txt"))
    model = ortops.convert(tmp_path / name, inputs=["x:0"], outputs=["Identity:0"])
    (y,) = ortops.InferenceSession(model).run(["Identity:0"], {"x:0": X})
    np.testing.assert_array_equal(y, X * [2, 3])
    with pytest.raises(ValueError, match="name the graph's outputs; it ends in: Identity:0"):
        ortops.convert(tmp_path / name)


def test_a_graph_can_be_cut_at_any_tensor():
    with tf.Graph().as_default() as graph:
        tf.negative(tf.linalg.inv(v1.placeholder(tf.float32, [2, 2]), name="cut"), "y")
    model = ortops.convert(graph.as_graph_def(), inputs=["cut:0"], outputs=["y"])
    np.testing.assert_array_equal(ortops.InferenceSession(model).run(["y"], {"cut:0": X})[0], -X)


def test_function_names_and_outputs_that_are_not_computed():
    constant = tf.constant([b"\xff\0", b""])

    @tf.function(input_signature=[{"a": tf.TensorSpec([None]), "b": tf.TensorSpec([], tf.int64)}])
    def function(x):
        return {"a": x["a"] + 1, "b": x["b"], "c": constant, "d": constant, "e": x["a"] + 1}

    session = ortops.InferenceSession(ortops.convert(function))
    assert [y.name for y in session.get_outputs()] == ["a", "b", "c", "d", "e"]
    results = session.run(None, {"a": X[0], "b": np.array(7)})
    assert [y.tolist() for y in results] == [[2, 3], 7, *[[b"\xff\0", b""]] * 2, [2, 3]]


def test_a_long_chain_of_nodes():
    with tf.Graph().as_default() as graph:
        y = v1.placeholder(tf.float32, [], "x")
        for _ in range(3000):
            y += 1
    model = ortops.convert(graph.as_graph_def(), outputs=[y.name])
    assert run(model, **{"x:0": np.array(0, np.float32)}) == [3000]


def test_one_message_lists_every_unsupported_op():
    counter = tf.Variable(0)

    @tf.function(input_signature=[tf.TensorSpec([None, 2, 2])])
    def function(x):
        counter.assign_add(1)
        return tf.map_fn(tf.linalg.cholesky, tf.linalg.inv(x, name="inverse")) + tf.math.digamma(x)

    with pytest.raises(ValueError) as refusal:
        ortops.convert(function)
    listed = [line.split()[0] for line in str(refusal.value).splitlines()[1:]]
    assert listed == ["AssignAddVariableOp", "Cholesky", "Digamma", "MatrixInverse"]
    assert "(node 'inverse')" in str(refusal.value)


def test_mistakes_are_explained(saved, tmp_path):
    (tmp_path / "junk.pb").write_bytes(b"\xff" * 9)
    for source, arguments, message in [
        (
            saved,
            {"signature": "predict"},
            "no signature 'predict'; choose from: parse, serving_def",
        ),
        (saved.parent, {}, "no saved_model.pb; did you mean .*17"),
        (saved, {"outputs": ["y:0"]}, "converted by signature"),
        (tmp_path / "junk.pb", {"outputs": ["y:0"]}, "not a whole TensorFlow GraphDef"),
        (tf.function(lambda x: x), {}, "needs an input_signature"),
    ]:
        with pytest.raises(ValueError, match=message):
            ortops.convert(source, **arguments)


def test_missing_variables_are_named(saved, tmp_path):
    (tmp_path / "saved_model.pb").write_bytes((saved / "saved_model.pb").read_bytes())
    with pytest.raises(ValueError, match=r"variables and tables cannot be read: .*variables"):
        ortops.convert(tmp_path)
