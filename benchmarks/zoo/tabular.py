"""Tabular models as Keras 3, feature columns and TF Transform build them."""

import contextlib
import io
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from benchmarks.zoo import Model

_DTYPES = {"number": tf.float32, "integer": tf.int64, "word": tf.string}
_EXAMPLES = tf.TensorSpec([None], tf.string, "examples")


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    #: How many values the model knows. A tenth of the traffic is unknown to it.
    known: int = 0
    #: The most values in one record, for a list.
    most: int = 1

    def value(self, rank: int) -> Any:
        return rank * 7 if self.kind == "integer" else f"{self.name}_{rank:x}"

    def vocabulary(self) -> list[Any]:
        return [self.value(rank) for rank in range(self.known)]

    def draw(self, rng: np.random.Generator, count: int) -> list[Any]:
        if self.kind == "number":
            return rng.normal(40, 15, count).tolist()
        # Ranks are log-uniform: a few values are common, and most are rare.
        ranks = self.known ** rng.random(count) - 1 + self.known * (rng.random(count) < 0.1)
        values = [self.value(int(rank)) for rank in ranks]
        return [value.encode() for value in values] if self.kind == "word" else values

    def spec(self) -> Any:
        dtype = _DTYPES[self.kind]
        if self.most > 1:
            return tf.io.VarLenFeature(dtype)
        return tf.io.FixedLenFeature(
            [1], dtype, [dtype.as_numpy_dtype(0) if dtype.is_numeric else ""]
        )


def draw_examples(
    fields: Sequence[Field], rng: np.random.Generator, size: int, missing: float = 0.05
) -> Any:
    lists = {"number": "float_list", "integer": "int64_list", "word": "bytes_list"}
    examples = [tf.train.Example() for _ in range(size)]
    for field in fields:
        counts = rng.integers(1, field.most + 1, size) * (rng.random(size) >= missing)
        values = field.draw(rng, int(counts.sum()))
        for example, count, end in zip(examples, counts, np.cumsum(counts), strict=True):
            if count:
                feature = example.features.feature[field.name]
                getattr(feature, lists[field.kind]).value[:] = values[end - count : end]
    return np.array([example.SerializeToString() for example in examples], object)


def _draw_tensors(fields: Sequence[Field], rng: np.random.Generator, size: int) -> dict[str, Any]:
    return {
        field.name: np.array(field.draw(rng, size), _DTYPES[field.kind].as_numpy_dtype)[:, None]
        for field in fields
    }


def _tower(features: Any, widths: Sequence[int]) -> Any:
    for width in widths:
        features = keras.layers.Dense(width, "relu")(features)
    return keras.layers.Dense(1, "sigmoid")(features)


def _export(
    model: Any, layers: Sequence[Any], fields: Sequence[Field], folder: Path, *, parse: bool
) -> None:
    archive = keras.export.ExportArchive()
    for layer in layers:
        archive.track(layer)
    if parse:
        specs = {field.name: field.spec() for field in fields}
        archive.add_endpoint(
            "serve", lambda examples: model(tf.io.parse_example(examples, specs)), [_EXAMPLES]
        )
    else:
        tensors = {f.name: tf.TensorSpec([None, 1], _DTYPES[f.kind], f.name) for f in fields}
        archive.add_endpoint("serve", model, [tensors])
    archive.write_out(str(folder), verbose=False)


CENSUS = [
    *(Field(name, "number") for name in ("age", "gain", "loss", "hours", "weight")),
    Field("grade", "integer", 16),
    *(Field(name, "word", 9) for name in ("employer", "marriage", "relation", "race")),
    Field("education", "word", 16),
    Field("occupation", "word", 15),
    Field("country", "word", 42),
]


def save_feature_space(folder: Path) -> None:
    kinds = {
        "number": "float_normalized",
        "integer": "integer_categorical",
        "word": "string_categorical",
    }
    features = {field.name: kinds[field.kind] for field in CENSUS} | {"age": "float_discretized"}
    crosses = [("age", "occupation"), ("education", "country")]
    space = keras.utils.FeatureSpace(features, crosses=crosses, crossing_dim=64)
    sample = _draw_tensors(CENSUS, np.random.default_rng(0), 1000)
    with contextlib.redirect_stdout(io.StringIO()):
        space.adapt(tf.data.Dataset.from_tensors(sample))
    model = keras.Model(space.get_inputs(), _tower(space.get_encoded_features(), [64, 32]))
    _export(model, [model], CENSUS, folder, parse=True)


class _Encoder(keras.layers.Layer):
    """Scales a number, embeds an id, or gives the mean embedding of a list of ids."""

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.built = True
        layers, rows = keras.layers, field.known + 3
        if field.kind == "number":
            self.prepare, self.embedding = layers.Normalization(mean=40, variance=225), None
            self.prepare.build((None, 1))
            return
        if field.name.startswith("hashed"):
            self.prepare = layers.Hashing(rows)
        else:
            lookup = layers.StringLookup if field.kind == "word" else layers.IntegerLookup
            self.prepare = lookup(vocabulary=np.array(field.vocabulary()), num_oov_indices=3)
        self.embedding = layers.Embedding(rows, 16)
        self.embedding.build()

    def encode(self, value: Any) -> Any:
        if self.embedding is None:
            return self.prepare(value)
        if not isinstance(value, tf.SparseTensor):
            return keras.layers.Flatten()(self.embedding(self.prepare(value)))
        ids = value.with_values(self.prepare(value.values))
        return tf.nn.safe_embedding_lookup_sparse(self.embedding.embeddings.value, ids)


def save_ranker(
    fields: Sequence[Field], widths: Sequence[int], folder: Path, *, parse: bool
) -> None:
    encoders = {field.name: _Encoder(field) for field in fields}
    joined = keras.Input([sum(1 if field.kind == "number" else 16 for field in fields)])
    tower = keras.Model(joined, _tower(joined, widths))

    def score(values: dict[str, Any]) -> Any:
        return tower(tf.concat([encoders[name].encode(values[name]) for name in encoders], -1))

    _export(score, [tower, *encoders.values()], fields, folder, parse=parse)


def _save_graph(build: Callable[[Any, Path], Any], folder: Path) -> None:
    """`build` takes the Examples and a folder for vocabulary files, and gives the logits."""
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session, tempfile.TemporaryDirectory() as files:
        examples = v1.placeholder(tf.string, [None])
        outputs = {"probability": tf.sigmoid(build(examples, Path(files)))}
        session.run(v1.global_variables_initializer())
        session.run(
            [v.assign(tf.random.normal(v.shape, stddev=0.1)) for v in v1.global_variables()]
        )
        builder = v1.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(
            session,
            ["serve"],
            {
                "serving_default": v1.saved_model.predict_signature_def(
                    {"examples": examples}, outputs
                )
            },
            v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS),
            main_op=v1.tables_initializer(),
        )
        builder.save()


def _vocabulary_file(field: Field, files: Path) -> str:
    path = files / f"{field.name}.txt"
    path.write_text("".join(f"{value}\n" for value in field.vocabulary()))
    return str(path)


def _wide_and_deep(features: Any, wide: Sequence[Any], deep: Sequence[Any]) -> Any:
    hidden = tf.compat.v1.feature_column.input_layer(features, deep)
    for width in (100, 50, 1):
        kernel, bias = tf.Variable(tf.zeros([hidden.shape[1], width])), tf.Variable(tf.zeros(width))
        logits = tf.nn.bias_add(hidden @ kernel, bias)
        hidden = tf.nn.relu(logits)
    return logits + tf.compat.v1.feature_column.linear_model(features, wide)


VISITS = [*CENSUS, Field("pages", "word", 5000, most=12), Field("hashed_terms", "word", 20_000, 6)]


def _columns(examples: Any, files: Path) -> Any:
    fc = tf.feature_column
    numbers = [fc.numeric_column(f.name, default_value=0) for f in VISITS if f.kind == "number"]
    ids = {
        f.name: fc.categorical_column_with_hash_bucket(f.name, f.known)
        if f.name.startswith("hashed")
        else fc.categorical_column_with_vocabulary_file(
            f.name, _vocabulary_file(f, files), dtype=_DTYPES[f.kind], num_oov_buckets=2
        )
        for f in VISITS
        if f.kind != "number"
    }
    ages = fc.bucketized_column(numbers[0], list(range(15, 70, 5)))
    wide = [*ids.values(), ages, fc.crossed_column([ages, "education", "occupation"], 1000)]
    deep = numbers + [
        fc.indicator_column(column) if column.num_buckets < 16 else fc.embedding_column(column, 8)
        for column in ids.values()
    ]
    features = tf.io.parse_example(examples, fc.make_parse_example_spec(wide + deep))
    return _wide_and_deep(features, wide, deep)


def _transformed(examples: Any, files: Path) -> Any:
    """What a TF Transform graph does: fill in missing values, then scale, bucketize or look up."""
    fc, features, wide, deep = tf.feature_column, {}, [], []
    specs = {field.name: tf.io.VarLenFeature(_DTYPES[field.kind]) for field in CENSUS}
    parsed = tf.io.parse_example(examples, specs)
    for number, field in enumerate(CENSUS):
        raw = parsed[field.name]
        value = tf.sparse.to_dense(
            tf.SparseTensor(raw.indices, raw.values, [raw.dense_shape[0], 1])
        )
        value = tf.squeeze(value, 1)
        if field.kind == "number" and number % 2:
            features[field.name] = (value - 40) / 15
            deep.append(fc.numeric_column(field.name, ()))
            continue
        if field.kind == "number":
            value = tf.searchsorted(np.arange(10, 80, 8, np.float32), value, "right", tf.int64)
        elif field.kind == "word":
            file = tf.lookup.TextFileInitializer(
                _vocabulary_file(field, files), tf.string, -2, tf.int64, -1
            )
            value = tf.lookup.StaticVocabularyTable(file, 10).lookup(value)
        features[field.name] = value
        wide.append(fc.categorical_column_with_identity(field.name, field.known + 10, 0))
    return _wide_and_deep(features, wide, deep)


_MOVIES = [
    Field("user", "integer", 6000),
    Field("movie", "word", 4000),
    Field("hashed_postcode", "word", 3000),
    Field("occupation", "word", 21),
    Field("weekday", "integer", 7),
    *(Field(name, "number") for name in ("age", "hour", "year")),
]
#: A hundred features, and vocabularies of up to a million entries.
_PRODUCTION = [
    *(Field(f"number{i}", "number") for i in range(30)),
    Field("item", "word", 1_000_000),
    *(Field(f"word{i}", "word", 10 ** (2 + i % 4)) for i in range(29)),
    *(Field(f"integer{i}", "integer", 10 ** (1 + i % 4)) for i in range(20)),
    *(Field(f"hashed{i}", "word", 50_000) for i in range(10)),
    *(Field(f"history{i}", "word", 20_000, most=20) for i in range(10)),
]

FEATURE_SPACE = Model("Keras FeatureSpace", save_feature_space, partial(draw_examples, CENSUS))
RANKER = Model(
    "Keras ranker on tensors",
    partial(save_ranker, _MOVIES, [128, 64], parse=False),
    partial(_draw_tensors, _MOVIES),
)
COLUMNS = Model("Feature columns", partial(_save_graph, _columns), partial(draw_examples, VISITS))
TRANSFORM = Model(
    "Transform graph", partial(_save_graph, _transformed), partial(draw_examples, CENSUS)
)
PRODUCTION = Model(
    "Production ranker",
    partial(save_ranker, _PRODUCTION, [256, 128, 64], parse=True),
    partial(draw_examples, _PRODUCTION),
)
