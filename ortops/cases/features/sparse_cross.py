from collections.abc import Sequence
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, strings
from ortops.cases.oracles import TENSORFLOW, from_tensorflow, to_tensorflow
from ortops.cases.sparse._draws import int64, random_sparse
from ortops.schemas.features.sparse_cross import SPARSE_CROSS
from ortops.schemas.nodes import Array

from ._draws import random_values


def _cross_in_tensorflow(*inputs: Array, N: int, out_type: str, **attrs: Any) -> list[Array]:
    import tensorflow as tf

    tensors = [to_tensorflow(array) for array in inputs]
    lists = {
        "indices": tensors[:N],
        "values": tensors[N : 2 * N],
        "shapes": tensors[2 * N : 3 * N],
        "dense_inputs": tensors[3 * N :],
    }
    if out_type == "string":
        return from_tensorflow(tf.raw_ops.SparseCrossV2(**lists, sep=attrs["separator"]))
    lists["num_buckets"], salt = attrs["num_buckets"], attrs["salt"]
    if attrs["seeded"]:
        types = {"out_type": tf.int64, "internal_type": tf.int64}
        result = tf.raw_ops.SparseCross(
            **lists, **types, hashed_output=True, hash_key=attrs["hash_key"]
        )
    else:
        result = tf.raw_ops.SparseCrossHashed(**lists, strong_hash=bool(salt), salt=salt or (0, 0))
    return from_tensorflow(result)


def _case(
    name: str, sparse: Sequence[Any], dense: Sequence[Array], attrs: Any = (), **rest: Any
) -> Case:
    inputs = [*(part for parts in zip(*sparse, strict=True) for part in parts), *dense]
    given = {"N": len(sparse), "out_type": "int64", **dict(attrs)}
    return Case(name, SPARSE_CROSS, inputs, given, **rest)


def _cases() -> list[Case]:
    words = [int64([[0, 0], [0, 1], [2, 0]]), strings(["a", "b", "c"]), int64([3, 2])]
    numbers = [words[0], int64([-1, 2**40, 3]), words[2]]
    absent = [words[0][:0], words[1][:0], int64([3, 0])]
    dense, wide = int64([[1], [-2], [3]]), np.zeros((1, 2000), np.int64)
    no_order = "TensorFlow always puts the sparse features first"
    return [
        _case("joined", [words], [dense], {"out_type": "string"}),
        _case("hashed", [words, numbers], [dense], {"hash_key": 0xDECAFCAFFE, "num_buckets": 100}),
        _case("unseeded", [words, numbers], [dense], {"seeded": False}),
        _case("salted", [words, numbers], [], {"seeded": False, "salt": (1, -2)}),
        _case("absent_feature", [words, absent], []),
        _case("empty_batch", [], [dense[:0], dense[:0]]),
        _case("threads", [], [np.arange(4000).reshape(400, 10)] * 2),
        _case("other_batch", [words], [dense[:2]], error="the features have 3 and 2 rows"),
        _case(
            "dense_first",
            [words],
            [dense],
            {"out_type": "string", "order": (1, 0)},
            outputs=[words[0], strings(["1_X_a", "1_X_b", "3_X_c"]), words[2]],
            differs=no_order,
        ),
        _case("twice", [words], [dense], {"order": (1, 1)}, error="once", differs=no_order),
        _case("vector", [], [dense[0]], error="a dense feature must have rank 2, got 1"),
        _case("huge", [], [wide] * 8, error="above the limit", differs="it overflows"),
        _case(
            "unsorted_rows",
            [[words[0][::-1], *words[1:]]],
            [],
            error="rows must not decrease, got 0 after 2",
            differs="TensorFlow silently drops the values that are out of order",
        ),
    ]


def _draw(rng: np.random.Generator) -> Case:
    rows, sparse_count = int(rng.integers(5)), int(rng.integers(3))
    variants: list[dict[str, Any]] = [
        {"out_type": "string", "separator": rng.bytes(int(rng.integers(3)))},
        {"hash_key": int(rng.integers(-(2**62), 2**62)), "num_buckets": int(rng.integers(3)) * 97},
        {"seeded": False, "num_buckets": 1000},
        {"seeded": False, "salt": (3, 4)},
    ]
    attrs = variants[rng.integers(4)]
    dtypes = ["string", "int64"]
    sparse = [random_sparse(rng, rng.choice(dtypes), (rows, 3)) for _ in range(sparse_count)]
    # TensorFlow crashes on dense integers with a salt.
    dense_types = dtypes[:1] if "salt" in attrs else dtypes
    dense = [
        random_values(rng, rng.choice(dense_types), (rows, int(rng.integers(1, 3))))
        for _ in range(rng.integers(not sparse, 3))
    ]
    return _case("random", sparse, dense, attrs)


CROSS = Suite(SPARSE_CROSS, Oracle(TENSORFLOW, _cross_in_tensorflow, refuses=True), _cases, _draw)
