"""Lookup tables and hashing chains, as TensorFlow's own classes and Keras build them."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import ortops
from tests.tensorflow_models import assert_converts, op_types

WORDS = [b"a", b"b", b"\xff\0", b"", b"[mask]", b"unknown", "é".encode()]
NUMBERS = [3, 5, -(2**31), 0, -1, 99, -7]
KEYS = {tf.string: WORDS, tf.int64: NUMBERS, tf.int32: NUMBERS}
VALUES = {
    tf.int64: [7, -1, 2**40, 0],
    tf.int32: [7, -1, 9, 0],
    tf.string: [b"x", b"\xfe", b"", b"none"],
    tf.float32: [0.5, np.inf, -2, 0],
    tf.float64: [0.1, 1e300, -2, 0],
    tf.bool: [True, False, True, False],
}
BOTH = ("native", "python")


def table_of(key_type, value_type):
    *values, default = tf.unstack(tf.constant(VALUES[value_type], value_type))
    keys = tf.constant(KEYS[key_type][:3], key_type)
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), default)


def batches(dtype):
    keys = np.array(KEYS[dtype], dtype.as_numpy_dtype)[:, None]
    return [keys], [keys[:1]], [keys[:0]]


@pytest.mark.parametrize(
    ("key_type", "value_type"),
    [
        *((tf.string, value_type) for value_type in VALUES),
        *((tf.int64, t) for t in (tf.int64, tf.int32, tf.string, tf.float32, tf.float64)),
        *((tf.int32, t) for t in (tf.int32, tf.string, tf.float32)),
    ],
    ids=lambda dtype: dtype.name,
)
def test_types_and_defaults(key_type, value_type):
    table = table_of(key_type, value_type)

    def look_up(keys, default):
        handle = table.resource_handle
        other = tf.raw_ops.LookupTableFindV2(table_handle=handle, keys=keys, default_value=default)
        return table.lookup(keys), other, table.size()

    specs = [tf.TensorSpec([None, 1], key_type), tf.TensorSpec([], value_type)]
    assert_converts(look_up, specs, *([*b, VALUES[value_type][0]] for b in batches(key_type)))


def test_table_of_vectors(tmp_path):
    module = tf.Module()
    module.table = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, [0.0, -1.0])
    module.table.insert(["a", "b"], [[1.0, 2], [3, 4]])
    serve = tf.function(module.table.lookup).get_concrete_function(tf.TensorSpec([None], tf.string))
    tf.saved_model.save(module, tmp_path, signatures=serve)
    (found,) = ortops.InferenceSession(ortops.convert(tmp_path)).run(None, {"keys": ["b", "c"]})
    np.testing.assert_array_equal(found, [[3, 4], [0, -1]])


@pytest.mark.parametrize("dtype", [tf.string, tf.int64], ids=lambda dtype: dtype.name)
def test_vocabulary_with_buckets_is_one_node(dtype):
    keys = tf.constant(KEYS[dtype][:3], dtype)
    initializer = tf.lookup.KeyValueTensorInitializer(keys, tf.range(3, dtype=tf.int64))
    table = tf.lookup.StaticVocabularyTable(initializer, 1000)
    spec = tf.TensorSpec([None, 1], dtype)
    model = assert_converts(lambda x: table.lookup(x), [spec], *batches(dtype), backends=BOTH)
    assert op_types(model) == ["LookupTableFind"]


@pytest.mark.parametrize(
    ("make", "dtype"),
    [
        (lambda: keras.layers.StringLookup(vocabulary=["a", "b"]), tf.string),
        (lambda: keras.layers.StringLookup(None, 4, "[mask]", vocabulary=["b", "a"]), tf.string),
        (lambda: keras.layers.IntegerLookup(None, 4, 0, vocabulary=[5, 3]), tf.int64),
        (lambda: keras.layers.Hashing(100, mask_value=""), tf.string),
        (lambda: keras.layers.Hashing(100, mask_value=-1), tf.int64),
    ],
)
def test_keras_lookup_is_one_node(make, dtype):
    layer = make()
    model = assert_converts(lambda x: layer(x), [tf.TensorSpec([None, 1], dtype)], *batches(dtype))
    assert op_types(model) == ["LookupTableFind"]


def test_lookup_without_buckets_refuses_unknown_keys():
    layer = keras.layers.StringLookup(vocabulary=["a", "b"], num_oov_indices=0)
    known, unknown = [[[b"b"], [b"a"]]], [[[b"a"], [b"c"]]]
    assert_converts(lambda x: layer(x), [tf.TensorSpec([None, 1], tf.string)], known, unknown)


def test_inverse_lookup():
    layer = keras.layers.StringLookup(vocabulary=["a", "b", "c"], invert=True)
    assert_converts(lambda x: layer(x), [tf.TensorSpec([None, 1], tf.int64)], *batches(tf.int64))


def test_choices_that_only_look_like_lookups():
    table = table_of(tf.int64, tf.int64)

    def choose(x, y):
        found, hashed = table.lookup(x), tf.strings.to_hash_bucket_fast(tf.as_string(x), 5)
        return (
            tf.where(hashed == 2, found, hashed),
            tf.where(found == 7, table.lookup(y), found),
            tf.where(y == 3, tf.constant(9, tf.int64), found),
            tf.where(found == 0, tf.constant([[[1]]], tf.int64), found),
            tf.where(found != -1, hashed + 3, found + 1),
            tf.cast(found, tf.int32) + 1,
            tf.strings.to_hash_bucket_fast(tf.as_string(x, width=3, fill="0"), 99),
            table.lookup(table.lookup(x) - 4),
        )

    keys = np.array(NUMBERS)[:, None]
    assert_converts(choose, [tf.TensorSpec([None, 1], tf.int64)] * 2, [keys, keys[::-1]])


def test_large_table_is_stored_once_for_a_loop_and_two_lookups():
    count = 100_000
    keys = tf.strings.join(["user", tf.as_string(tf.range(count))])
    initializer = tf.lookup.KeyValueTensorInitializer(keys, tf.range(count, dtype=tf.int64))
    table = tf.lookup.StaticHashTable(initializer, -1)

    def look_up(rows, other):
        in_loop = tf.map_fn(tf.function(table.lookup), rows, fn_output_signature=tf.int64)
        return in_loop, table.lookup(rows), table.lookup(other)

    rows = np.array([[b"user0", b"user99999"], [b"user", b"user512"]], object)
    spec = tf.TensorSpec([None, 2], tf.string)
    model = assert_converts(look_up, [spec, spec], [rows, rows.T], [rows[:0], rows])
    assert model.ByteSize() < 18 * count


def test_vocabulary_file(tmp_path):
    (tmp_path / "prices.tsv").write_bytes("tea\t1.5\r\ncafé\t2\r\n".encode())
    module = tf.Module()
    file = tf.lookup.TextFileInitializer(str(tmp_path / "prices.tsv"), tf.string, 0, tf.float32, 1)
    module.table = tf.lookup.StaticHashTable(file, 0)
    serve = tf.function(
        lambda x: module.table[x], input_signature=[tf.TensorSpec([None], tf.string)]
    )
    tf.saved_model.save(module, tmp_path / "model", signatures=serve)
    (tmp_path / "prices.tsv").unlink()
    session = ortops.InferenceSession(ortops.convert(tmp_path / "model"))
    np.testing.assert_array_equal(session.run(None, {"x": ["café", "milk", "tea"]}), [[2, 0, 1.5]])


def test_changing_a_table_is_refused():
    table = tf.lookup.experimental.MutableHashTable(tf.int64, tf.int64, 0)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int64)])
    def remember(keys):
        table.insert(keys, keys)
        return table.lookup(keys)

    with pytest.raises(ValueError, match="LookupTableInsertV2"):
        ortops.convert(remember)
