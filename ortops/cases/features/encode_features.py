from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, Tolerance, strings
from ortops.cases.lookup.table_find import find_in_tensorflow
from ortops.cases.oracles import TENSORFLOW, from_tensorflow
from ortops.cases.sparse._draws import int64, random_sparse
from ortops.schemas.features.encode_features import (
    BAGS,
    COUNTS,
    ENCODE_FEATURES,
    NUMERIC,
    Column,
    attrs_of,
    columns_of,
)
from ortops.schemas.lookup.table_find import FALLBACKS
from ortops.schemas.nodes import Array
from ortops.schemas.tables import write_table

from ._draws import random_values

_ROUNDING = Tolerance("TensorFlow's roots and sums round differently", 1e-6, 1e-6)


def _ids_in_tensorflow(column: Column, inputs: dict[str, Array]) -> Any:
    import tensorflow as tf

    ids: Any = inputs["values"].ravel()
    if column.mapping == "table":
        buckets, default = column.oov_bucket, column.default_value
        ids = find_in_tensorflow(
            ids,
            inputs["table"],
            default_value=default,
            num_oov_buckets=buckets,
            fallback=column.fallback,
        )
    elif column.mapping == "buckets":
        ids = tf.raw_ops.Bucketize(input=ids, boundaries=inputs["boundaries"].tolist())
    return tf.cast(ids, tf.int64)


def _column_in_tensorflow(column: Column, inputs: dict[str, Array]) -> Any:
    import tensorflow as tf

    if column.layout == "packed":
        data, ends = inputs["values"].tobytes(), inputs["offsets"]
        inputs["values"] = strings([data[start:end] for start, end in pairwise(ends)])
    values = inputs["values"]
    batch = inputs["dense_shape"][0] if column.layout == "sparse" else len(values)
    per_row = int(np.prod(values.shape[1:]))
    if column.encoding in NUMERIC:
        numbers = tf.reshape(tf.cast(values, tf.float32), [batch, per_row])
        return (numbers - inputs.get("shift", 0)) / inputs.get("scale", 1)

    ids = _ids_in_tensorflow(column, inputs)
    matrix = inputs["matrix"] if "matrix" in inputs else np.eye(column.depth, dtype=np.float32)
    weights = tf.reshape(inputs.get("weights", np.ones(values.shape, np.float32)), [-1])
    ids = tf.where(ids < 0, ids + len(matrix) * (column.negative_id == "wrap"), ids)
    skipped = (ids < 0) & (column.negative_id == "skip")
    skipped |= (ids >= len(matrix)) & (column.large_id == "skip")
    skipped |= (weights <= 0) & (column.weighting == "positive")
    weights = tf.where(skipped, 0.0, weights)[:, None]
    items = tf.gather(matrix, tf.where(skipped, tf.zeros_like(ids), ids)) * weights
    if column.encoding == "embed":
        return tf.reshape(items, [batch, per_row * matrix.shape[1]])

    rows = inputs["indices"][:, 0] if "indices" in inputs else np.repeat(np.arange(batch), per_row)

    def total(terms: Any) -> Any:
        return tf.math.unsorted_segment_sum(terms, rows, batch)

    if column.encoding == "multi_hot":
        return tf.minimum(total(items), 1)
    divisor = {"mean": total(weights), "sqrtn": total(weights**2) ** 0.5}.get(column.encoding, 1.0)
    return tf.math.divide_no_nan(total(items), divisor)


def _encode_in_tensorflow(*tensors: Array, combine: str, **lists: Any) -> Array:
    import tensorflow as tf

    blocks = [_column_in_tensorflow(*pair) for pair in columns_of(lists, tensors)]
    return from_tensorflow(tf.concat(blocks, 1) if combine == "concat" else tf.add_n(blocks))[0]


def _case(name: str, *columns: Sequence[Any], combine: str = "concat", **rest: Any) -> Case:
    """Each column is a `Column` and then its inputs."""
    attrs = attrs_of([column[0] for column in columns]) | {"combine": combine}
    inputs = [array for column in columns for array in column[1:]]
    return Case(name, ENCODE_FEATURES, inputs, attrs, oracle_tolerance=_ROUNDING, **rest)


def _cases() -> list[Case]:
    matrix, ids = np.array([[1, 2], [3, 4], [5, 6]], np.float32), int64([[2], [0]])
    age = [Column("age", "copy"), np.array([31, 58], np.float32)]
    table = write_table(strings(["Oslo", "Lima"]), np.arange(2))
    city = Column("city", "embed", mapping="table", default_value=2)
    packed, text = replace(city, layout="packed"), np.frombuffer(b"LimaOslo", np.uint8)
    tags = Column("tags", "mean", "sparse")
    unsorted = [int64([1, 2, 0]), int64([[1, 0], [0, 0], [1, 1]]), int64([2, 2])]
    absent = [int64([]), int64([]).reshape(0, 2), int64([2, 0])]
    many = np.arange(9000).reshape(3000, 3) % 3
    embed, ours = Column("id", "embed"), "TensorFlow has no such attributes"
    return [
        _case("small", age, [Column("day", "count", depth=3), ids], [embed, ids, matrix]),
        _case("vocabulary", [city, strings(["Lima", "Rome"]), table, matrix]),
        _case("packed", [packed, text, int64([0, 4, 4, 8]), table, matrix]),
        _case(
            "bad_offsets",
            [packed, text, int64([0, 9]), table, matrix],
            error="offsets must end with the byte count 8, got 9",
            differs=ours,
        ),
        _case("unsorted_rows", [tags, *unsorted, matrix]),
        _case("absent_feature", age, [tags, *absent, matrix]),
        _case("empty_batch", [embed, ids[:0], matrix], [tags, *absent[:2], int64([0, 0]), matrix]),
        _case("from_the_end", [Column("id", "embed", negative_id="wrap"), -ids - 1, matrix]),
        _case("threads", [embed, many, matrix], [Column("id", "sqrtn"), many, matrix]),
        _case("threads_adding", *[[Column("id", "sum"), many, matrix]] * 3, combine="add"),
        _case("large_id", [embed, ids + 1, matrix], error="'id': ids must be in [0, 3), got 3"),
        _case("negative_id", [embed, ids - 1, matrix], error="must be in [0, 3), got -1"),
        _case("row_outside", [tags, *unsorted[:2], int64([1, 2]), matrix], error="rows[0] must be"),
        _case("other_batch", age, [embed, ids[:1], matrix], error="[1, 2], which does not go with"),
        _case("other_width", age, [embed, ids, matrix], combine="add", error="does not go with"),
        _case("float_ids", [embed, matrix, matrix], error="values cannot be float32", differs=ours),
        _case("no_matrix", [embed, ids], error="expected 2 inputs, got 1", differs=ours),
        _case("other_encoding", [Column("id", "max"), ids], error="got 'max'", differs=ours),
        _case(
            "sparse_copy",
            [Column("id", "copy", "sparse"), *unsorted],
            error="its options do not go with its encoding",
            differs=ours,
        ),
        _case(
            "huge", [Column("id", "count", depth=2**40), ids], error="above the limit", differs=ours
        ),
    ]


def _draw_column(rng: np.random.Generator, batch: int, width: int | None) -> list[Any]:
    def pick(*choices: Any) -> Any:
        return choices[rng.integers(len(choices))]

    encoding = pick(*BAGS, *COUNTS, *(() if width else (*NUMERIC, "embed")))
    shape = (batch, *pick((), (1,), (3,), (2, 2)))
    if encoding in NUMERIC:
        values = random_values(rng, pick("float32", "int32", "int64"), shape)
        scaling = random_values(rng, "float32", (2, int(np.prod(shape[1:])))) + np.float32(0.1)
        return [Column("x", encoding), values, *scaling[: 2 * (encoding == "normalize")]]

    mapping = pick("none", "table", "buckets")
    dtype = pick("int64", {"none": "int32", "table": "string", "buckets": "float32"}[mapping])
    column = Column(
        "x",
        encoding,
        "dense" if encoding == "embed" else pick("dense", "sparse"),
        mapping,
        "none" if encoding in ("embed", "multi_hot") else pick("none", "all", "positive"),
        negative_id=pick("refuse", "wrap", *["skip"] * 5),
        large_id=pick("refuse", *["skip"] * 5),
        depth=width or 12,
        default_value=pick(-1, 3),
        oov_bucket=pick(0, 5),
        fallback=pick(*FALLBACKS),
    )
    indices, sparse, dense_shape = random_sparse(rng, dtype, (batch, 4), ordered=pick(True, False))
    values = sparse if column.layout == "sparse" else random_values(rng, dtype, shape)
    keys = np.unique(random_values(rng, "string" if dtype == "string" else "int64", [15]))
    inputs = {
        "values": values,
        "indices": indices,
        "dense_shape": dense_shape,
        "weights": random_values(rng, "float32", values.shape),
        "table": write_table(keys, np.arange(keys.size)),
        "boundaries": np.sort(random_values(rng, "float32", [9])),
        "matrix": random_values(rng, "float32", (20, width or pick(1, 4, 23))),
    }
    return [column, *(inputs[name] for name in column.inputs)]


def _draw(rng: np.random.Generator) -> Case:
    batch, width = int(rng.integers(6)), None if rng.integers(4) else 5
    columns = [_draw_column(rng, batch, width) for _ in range(rng.integers(1, 5))]
    return _case("random", *columns, combine="add" if width else "concat")


ENCODE = Suite(
    ENCODE_FEATURES, Oracle(TENSORFLOW, _encode_in_tensorflow, refuses=True), _cases, _draw
)
