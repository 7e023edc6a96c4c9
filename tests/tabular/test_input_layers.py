"""Input layers built as users build them, on random batches."""

import keras
import numpy as np
import pytest
import tensorflow as tf
import tf_keras

import ortops
from benchmarks.zoo import tabular
from benchmarks.zoo.tabular import Field, draw_examples
from ortops.cases import Tolerance
from ortops.cases.running import assert_same
from ortops.schemas import packed_edges
from tests.tensorflow_models import assert_converts, op_types

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")

BOTH = ("native", "python")
EXAMPLES = tf.TensorSpec([None], tf.string)
ROUNDING = Tolerance("the runtimes order long sums differently", 1e-4, 1e-5)
CITY, TAGS = Field("city", "word", 6), Field("tags", "word", 9, most=4)
ZONE, AGE = Field("zone", "integer", 5, most=2), Field("age", "number")
fc = tf.feature_column


def example_batches(fields):
    """Some lack features, and in some a feature is absent from every row."""
    rng = np.random.default_rng(0)
    shares = [(1, 0), (1, 0.5), (1, 1), (3, 1), (5, 0.5), (40, 0.1)]
    return [draw_examples(fields, rng, size, missing) for size, missing in shares]


SMALL_RANKER = [AGE, CITY, TAGS, Field("hashed", "word", 50), Field("day", "integer", 7)]


@pytest.mark.parametrize(
    ("save", "fields", "most_nodes"),
    [
        (tabular.FEATURE_SPACE.save, tabular.CENSUS, 20),
        (tabular.COLUMNS.save, tabular.VISITS, 18),
        (tabular.TRANSFORM.save, tabular.CENSUS, 31),
        (lambda to: tabular.save_ranker(SMALL_RANKER, [8], to, parse=True), SMALL_RANKER, 8),
    ],
    ids=["feature_space", "columns", "transform", "ranker"],
)
def test_saved_model(save, fields, most_nodes, tmp_path):
    save(tmp_path / "model")
    model = ortops.convert(tmp_path / "model")
    assert len(model.graph.node) <= most_nodes
    loaded = tf.saved_model.load(tmp_path / "model")
    for backend in BOTH:
        session = ortops.InferenceSession(model, backend=backend)
        for examples in example_batches(fields):
            expected = loaded.signatures["serving_default"](examples=tf.constant(examples))
            got = session.run(list(expected), {"examples": examples})
            assert_same(got, [tensor.numpy() for tensor in expected.values()], ROUNDING)
        (scores,) = session.run(None, {"examples": []})
        assert scores.shape == (0, 1)


def _columns():
    city = fc.categorical_column_with_vocabulary_list("city", CITY.vocabulary()[:4])
    tags = fc.categorical_column_with_vocabulary_list("tags", TAGS.vocabulary(), num_oov_buckets=3)
    zone = fc.categorical_column_with_identity("zone", 15, default_value=2)
    age = fc.numeric_column("age", default_value=30, normalizer_fn=lambda x: (x - 40) / 15)
    ages = fc.bucketized_column(age, [-1, 0, 1])
    weighted = fc.weighted_categorical_column(city, "worth")
    return [
        age,
        ages,
        *map(fc.indicator_column, (city, tags, zone, weighted)),
        fc.indicator_column(fc.crossed_column([ages, "tags", city], 11)),
        fc.embedding_column(city, 3, "sqrtn"),
        fc.embedding_column(tags, 4, max_norm=0.5),
        fc.embedding_column(weighted, 2, "sum"),
        fc.embedding_column(fc.categorical_column_with_hash_bucket("zone", 7, tf.int64), 2),
        fc.embedding_column(ages, 2),
    ]


def with_worth(examples):
    """Gives each city a weight."""
    for serialized in examples:
        example = tf.train.Example.FromString(serialized)
        if "city" in example.features.feature:
            example.features.feature["worth"].float_list.value.append(len(serialized) % 5 - 1)
        yield example.SerializeToString()


def test_feature_columns_on_examples():
    columns = _columns()
    layer, spec = tf_keras.layers.DenseFeatures(columns), fc.make_parse_example_spec(columns)
    batches = ([list(with_worth(batch))] for batch in example_batches([CITY, TAGS, ZONE, AGE]))
    assert_converts(
        lambda x: layer(tf.io.parse_example(x, spec)), [EXAMPLES], *batches, backends=BOTH
    )


@pytest.mark.parametrize("default", [None, 1])
def test_feature_columns_on_padded_tensors(default):
    zone = fc.categorical_column_with_identity("zone", 4, default_value=default)
    tags = fc.categorical_column_with_vocabulary_list("tags", ["a", "", "b"], num_oov_buckets=2)
    hashed = fc.categorical_column_with_hash_bucket("zone", 5, tf.int64)
    columns = [make(c) for c in (zone, tags, hashed) for make in (fc.indicator_column, _embedded)]
    layer = tf_keras.layers.DenseFeatures(columns[:-2]), tf_keras.layers.DenseFeatures(columns[-2:])
    words = np.array([[b"a", b""], [b"", b""], [b"c", b"b"]], object)
    ids = np.array([[3, -1], [-1, -1], [0, 0]])
    model = assert_converts(
        lambda zone, tags: [each({"zone": zone, "tags": tags}) for each in layer],
        [tf.TensorSpec([None, 2], tf.int64), tf.TensorSpec([None, 2], tf.string)],
        *([zones, words] for zones in (ids, ids + 1, ids - 1, ids * 0 - 1)),
    )
    assert "SparseToDense" not in op_types(model)


def _embedded(column):
    return fc.embedding_column(column, 3)


def test_sequence_columns():
    tags = fc.sequence_categorical_column_with_vocabulary_list("tags", TAGS.vocabulary())
    columns = [_embedded(tags), fc.indicator_column(tags)]
    layer = tf_keras.experimental.SequenceFeatures(columns)
    spec = fc.make_parse_example_spec(columns)
    batches = ([batch] for batch in example_batches([TAGS]))
    assert_converts(lambda x: layer(tf.io.parse_example(x, spec)), [EXAMPLES], *batches)


ID_BATCHES = [[[[0, 3], [3, 3], [1, 2]]], [[[4, 0]]], [[[-1, 0]]], [[[-5, 0]]], [np.zeros((0, 2))]]


def _id_layers(layers):
    return {
        "embedding": lambda: [layers.Embedding(4, 3), layers.Flatten()],
        "pooled": lambda: [layers.Embedding(4, 3), layers.GlobalAveragePooling1D()],
        "masked": lambda: [layers.Embedding(4, 3, mask_zero=True), layers.GlobalAveragePooling1D()],
        "multi_hot": lambda: [layers.CategoryEncoding(4, "multi_hot")],
        "count": lambda: [layers.CategoryEncoding(4, "count")],
        "lookup_count": lambda: [layers.IntegerLookup(vocabulary=[3, 1], output_mode="count")],
        "lookup_masked": lambda: [
            layers.IntegerLookup(None, 2, 0, vocabulary=[3, 1], output_mode="multi_hot")
        ],
        "tf_idf": lambda: [
            layers.IntegerLookup(vocabulary=[3, 1], idf_weights=[0.5, 2.0], output_mode="tf_idf")
        ],
        "salted": lambda: [layers.Hashing(5, salt=7), layers.Embedding(5, 2), layers.Flatten()],
        "buckets": lambda: [layers.Discretization([0.0, 2.5], output_mode="multi_hot")],
        "wide_counts": lambda: [layers.Hashing(600, output_mode="count"), layers.Dense(16)],
        "wide_multi_hot": lambda: [layers.Hashing(600, output_mode="multi_hot"), layers.Dense(16)],
    }


@pytest.mark.parametrize("name", _id_layers(keras.layers))
@pytest.mark.parametrize("package", [keras, tf_keras], ids=["keras3", "keras2"])
def test_preprocessing_layers(package, name):
    layers = _id_layers(package.layers)[name]()

    def encode(ids):
        features = ids
        for layer in layers:
            features = layer(features)
        return tf.concat([tf.cast(features, tf.float32), tf.cast(ids, tf.float32)], 1)

    encode(tf.constant([[1, 1]], tf.int64))
    assert_converts(encode, [tf.TensorSpec([None, 2], tf.int64)], *ID_BATCHES)


@pytest.mark.parametrize("package", [keras, tf_keras], ids=["keras3", "keras2"])
def test_one_hot_of_single_values(package):
    lookup = package.layers.StringLookup(vocabulary=["a", "b"], output_mode="one_hot")
    cross = package.layers.HashedCrossing(7, output_mode="one_hot")
    words = np.array([[b"b"], [b"z"], [b""]], object)
    assert_converts(
        lambda x, y: [lookup(x), cross((x, y))],
        [tf.TensorSpec([None, 1], tf.string), tf.TensorSpec([None, 1], tf.int64)],
        [words, [[1], [2], [3]]],
        [words, [[1]]],
    )


def test_columns_with_other_batch_sizes_are_refused():
    embedding = tf.constant(np.eye(3, dtype=np.float32))
    assert_converts(
        lambda ids, x: tf.concat([tf.gather(embedding, ids), (x - [1, 2]) / [[3.0, 4.0]]], 1),
        [tf.TensorSpec([None], tf.int32), tf.TensorSpec([None, 2])],
        [[2, 0], [[1, 2], [3, 4]]],
        [[2], [[1, 2], [3, 4]]],
    )


def test_string_inputs_are_read_packed(tmp_path):
    tabular.RANKER.save(tmp_path / "model")
    model, loaded = ortops.convert(tmp_path / "model"), tf.saved_model.load(tmp_path / "model")
    feeds = tabular.RANKER.draw(np.random.default_rng(0), 5)
    feeds["movie"][:2, 0] = [b"", b"\xff\0"]
    expected = loaded.serve({name: tf.constant(array) for name, array in feeds.items()}).numpy()
    for backend in BOTH:
        got = ortops.InferenceSession(model, backend=backend).run(None, feeds)
        assert_same(got, [expected], ROUNDING)
    packed_edges.pack_inputs(model, ["movie", "occupation"])
    assert "UnpackStrings" not in op_types(model)
