import numpy as np
import pytest
import tensorflow as tf

import ortops
from ortops.cases import all_suites
from ortops.cases.example._specs import call_tensorflow
from ortops.cases.example._wire import example, feature_lists, floats, ints, steps, texts
from ortops.schemas.example.features import PARSERS
from tests.tensorflow_models import assert_converts, op_types

BATCH, SCALAR = tf.TensorSpec([None], tf.string), tf.TensorSpec([], tf.string)
BOTH = ("native", "python")
RECORD = example(
    ids=ints(3, -1, 2**40), price=floats(1.5), tags=texts(b"\0", b"\xff"), at=ints(4, 0, 2)
)


@pytest.mark.parametrize("name", PARSERS)
def test_raw_op(name):
    case = next(case for case in all_suites()[name].cases() if case.name == "every_layout")
    records, *others = case.inputs
    attrs = {attr.name: attr.default for attr in case.op.attrs} | case.attrs
    model = assert_converts(
        lambda serialized: call_tensorflow(case.op, serialized, *others, **attrs),
        [BATCH if records.ndim else SCALAR],
        [records],
        [np.full(records.shape, example(ids=floats(1)), object)],
        backends=BOTH,
    )
    assert op_types(model).count(name) == 1


@pytest.mark.parametrize("spec", [BATCH, SCALAR], ids=["batch", "scalar"])
def test_feature_specs(spec):
    features = {
        "price": tf.io.FixedLenFeature([], tf.float32),
        "tags": tf.io.VarLenFeature(tf.string),
        "more": tf.io.FixedLenSequenceFeature([], tf.int64, True, -1),
        "ids": tf.io.RaggedFeature(tf.int64),
    }
    batches = [[RECORD, example(price=floats(2), more=ints(1))], [], [b""]]
    batches = batches if spec is BATCH else [RECORD, b""]
    assert_converts(lambda x: tf.io.parse_example(x, features), [spec], *([x] for x in batches))


@pytest.mark.parametrize("spec", [BATCH, SCALAR], ids=["batch", "scalar"])
def test_sequence_specs(spec):
    context = {
        "price": tf.io.FixedLenFeature([], tf.float32, 0),
        "ids": tf.io.RaggedFeature(tf.int64),
    }
    lists = {
        "a": tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True),
        "b": tf.io.FixedLenSequenceFeature([2], tf.float32),
        "c": tf.io.RaggedFeature(tf.string),
    }
    record = RECORD + feature_lists(b=steps(floats(1, 2)), c=steps(texts(b"x", b"y"), texts()))
    batches = [[record, feature_lists(a=steps(ints(1)), b=steps())], [RECORD]]
    batches = batches if spec is BATCH else [record, RECORD]
    parse = tf.io.parse_sequence_example if spec is BATCH else tf.io.parse_single_sequence_example
    assert_converts(lambda x: parse(x, context, lists), [spec], *([x] for x in batches))


def test_json_then_parse():
    def parse(text):
        features = {"x": tf.io.FixedLenFeature([2], tf.int64, [0, 0])}
        return tf.io.parse_example(tf.io.decode_json_example(text), features)

    text = b'{"features": {"feature": {"x": {"int64List": {"value": ["-1", 128]}}}}}'
    assert_converts(parse, [BATCH], [[text, b"{}"]], [[text[:-1]]], backends=BOTH)


def _parse_with(serialized, key, default):
    return tf.raw_ops.ParseExample(
        serialized=serialized,
        names=tf.constant([], tf.string),
        sparse_keys=[],
        dense_keys=[key],
        dense_defaults=[default],
        sparse_types=[],
        dense_shapes=[[]],
    )


def test_defaults_may_vary():
    assert_converts(
        lambda serialized, default: _parse_with(serialized, "price", default),
        [BATCH, tf.TensorSpec([], tf.float32)],
        [[RECORD, b""], 3],
        [[b""], 4],
    )


def test_keys_must_be_constant():
    function = tf.function(lambda x, key: _parse_with(x, key, 0.0), [BATCH, SCALAR])
    with pytest.raises(ValueError, match=r"ParseExample.*dense_keys must be constant"):
        ortops.convert(function)


def test_strings_that_are_returned_and_also_read():
    def parse(serialized):
        specs = {key: tf.io.FixedLenSequenceFeature([], tf.string, True) for key in ("tags", "b")}
        parsed = tf.io.parse_example(serialized, specs)
        return parsed["tags"], parsed["b"], tf.reshape(parsed["tags"], [-1])

    assert_converts(parse, [BATCH], [[RECORD, example(b=texts(b"x"))]], [[]], backends=BOTH)
