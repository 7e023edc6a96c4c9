"""Sparse tensors, segments and embedding lookups through TensorFlow's Python functions."""

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.framework import graph_pb2

import ortops
from ortops.cases.sparse._draws import random_sparse
from tests.tensorflow_models import assert_converts, op_types

MATRIX = np.random.default_rng(0).normal(size=(20, 5)).astype(np.float32)
INDICES, SHAPE = tf.TensorSpec([None, 2], tf.int64), tf.TensorSpec([2], tf.int64)
IDS, NUMBERS = tf.TensorSpec([None], tf.int64), tf.TensorSpec([None], tf.float32)


def weighted_ids(ordered=True):
    """Batches with negative ids and weights, with empty rows, and with an id past the matrix."""
    rng = np.random.default_rng(1)
    for number in range(10):
        indices, ids, shape = random_sparse(rng, "int64", (1 + number % 4, 3), ordered=ordered)
        yield [indices, ids + 5 * (number == 9), shape, rng.integers(-2, 9, ids.size) / 2]
    yield [[[0, 0]], [20], [1, 1], [1]]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("combiner", ["sum", "mean", "sqrtn"])
def test_safe_lookup_is_fused(combiner, weighted):
    def embed(indices, ids, shape, weights):
        weights = tf.SparseTensor(indices, weights, shape) if weighted else None
        ids = tf.SparseTensor(indices, ids, shape)
        return tf.nn.safe_embedding_lookup_sparse(tf.constant(MATRIX), ids, weights, combiner)

    model = assert_converts(embed, [INDICES, IDS, SHAPE, NUMBERS], *weighted_ids(ordered=False))
    assert "EncodeFeatures" in op_types(model)
    assert "SparseFillEmptyRows" not in op_types(model)


@pytest.mark.parametrize("options", [{"default_id": 3}, {"default_id": 0}, {"max_norm": 1.0}])
def test_safe_lookup_with_other_options(options):
    def embed(indices, ids, shape, weights):
        ids, weights = (tf.SparseTensor(indices, values, shape) for values in (ids, weights))
        lookup = tf.nn.safe_embedding_lookup_sparse
        return [lookup(tf.constant(MATRIX), ids, w, **options) for w in (None, weights)]

    assert_converts(embed, [INDICES, IDS, SHAPE, NUMBERS], *weighted_ids())


def test_safe_lookup_of_sequences():
    def embed(ids):
        return tf.nn.safe_embedding_lookup_sparse(tf.constant(MATRIX), tf.sparse.from_dense(ids))

    ids = np.random.default_rng(0).integers(-1, 4, (3, 4, 2))
    assert_converts(embed, [tf.TensorSpec([None, None, 2], tf.int64)], [ids], [ids * 0], [ids[:1]])


def test_plain_lookup_refuses_negative_ids():
    def embed(indices, ids, shape, _):
        ids = tf.SparseTensor(indices, ids, shape)
        return tf.nn.embedding_lookup_sparse(tf.constant(MATRIX), ids, None, "mean")

    valid = ([i, np.abs(ids) % 20, *rest] for i, ids, *rest in weighted_ids())
    assert_converts(embed, [INDICES, IDS, SHAPE, NUMBERS], *weighted_ids(), *valid)


@pytest.mark.parametrize("count", [3, 4])
@pytest.mark.parametrize("strategy", ["div", "mod"])
def test_shards_are_joined(strategy, count):
    def embed(ids):
        shards = [tf.constant(shard) for shard in np.array_split(MATRIX, count)]
        return tf.compat.v1.nn.embedding_lookup(shards, ids, strategy)

    model = assert_converts(embed, [IDS], [np.arange(20)], [[20]], [[-1]], [[]])
    assert op_types(model).count("Gather") == 1


SPARSE_FUNCTIONS = {
    "to_dense": tf.sparse.to_dense,
    "reshape": lambda x: tf.sparse.reshape(x, [-1, 1, 3]),
    "transpose": tf.sparse.transpose,
    "slice": lambda x: tf.sparse.slice(x, [0, 1], [2, 2]),
    "concat": lambda x: tf.sparse.concat(1, [x, x]),
    "fill": lambda x: tf.sparse.fill_empty_rows(x, 7.0),
    "retain": lambda x: tf.sparse.retain(x, x.values > 0),
    "row_sums": lambda x: tf.sparse.reduce_sum(x, -1),
    "column_sums": lambda x: tf.sparse.reduce_sum(x, 0, keepdims=True),
    "total": tf.sparse.reduce_sum,
    "product": lambda x: tf.sparse.sparse_dense_matmul(x, MATRIX[:3]),
    "scaled": lambda x: (x * MATRIX[0, :3], x / 2.0),
    "plus_dense": lambda x: tf.sparse.add(x, tf.ones([2, 3])),
    "bincount": lambda x: tf.math.bincount(
        x.with_values(tf.cast(abs(x.values), tf.int32)), axis=-1
    ),
    "crosses": lambda x: [
        cross([x.with_values(tf.as_string(x.values)), tf.fill([x.dense_shape[0], 2], "k")])
        for cross in (tf.sparse.cross, tf.sparse.cross_hashed)
    ],
    "segments": lambda x: [
        reduce(x.values, x.indices[:, 0]) for reduce in (tf.math.segment_max, tf.math.segment_mean)
    ],
    "unsorted_segments": lambda x: [
        reduce(x.values, x.indices[:, 1], 4)
        for reduce in (tf.math.unsorted_segment_mean, tf.math.unsorted_segment_sqrt_n)
    ],
    "unique": lambda x: [
        *tf.unique_with_counts(x.values),
        *tf.raw_ops.UniqueV2(x=x.values, axis=[0]),
    ],
    "search": lambda x: [
        tf.searchsorted([-1.0, 0, 2], x.values, side) for side in ("left", "right")
    ],
}


@pytest.mark.parametrize("name", SPARSE_FUNCTIONS)
def test_sparse_function(name):
    def apply(indices, values, shape):
        results = SPARSE_FUNCTIONS[name](tf.SparseTensor(indices, values, shape))
        return tf.nest.flatten(results, expand_composites=True)

    rng = np.random.default_rng(2)
    batches = [random_sparse(rng, "float32", (rows, 3)) for rows in (1, 2, 2, 2, 4, 4)]
    absent = [np.zeros((0, 2)), [], [2, 3]]
    assert_converts(apply, [INDICES, NUMBERS, SHAPE], *batches, absent)


def test_unseeded_cross():
    def cross(words):
        lists = {"indices": [], "values": [], "shapes": [], "dense_inputs": [words, words[:, :1]]}
        return [
            tf.raw_ops.SparseCrossHashed(**lists, num_buckets=99, strong_hash=strong, salt=[1, 2])
            for strong in (False, True)
        ]

    assert_converts(cross, [tf.TensorSpec([None, 2], tf.string)], [[[b"a", b"b"], [b"", b"c"]]])


def test_bucketize_for_trees():
    """TensorFlow no longer has the kernel. A bucket ends with its boundary, as its docs state."""
    with tf.Graph().as_default() as graph:
        values = tf.compat.v1.placeholder(tf.float32, [None], "x")
        boundaries = [tf.constant([1.0, 5, 9])]
        tf.raw_ops.BoostedTreesBucketize(
            float_values=[values], bucket_boundaries=boundaries, name="y"
        )
    graph_def = graph_pb2.GraphDef(node=graph.as_graph_def().node)
    session = ortops.InferenceSession(ortops.convert(graph_def, inputs=["x:0"], outputs=["y:0"]))
    (buckets,) = session.run(None, {"x:0": np.array([0, 1, 2, 5, 9, 10], np.float32)})
    assert buckets.tolist() == [0, 0, 1, 1, 2, 2]
