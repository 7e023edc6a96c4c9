"""The hashing, bucketizing and segment ops, each alone, on numbers or short keys."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from benchmarks.graph_callable import function_callables
from benchmarks.harness import Group, Workload, session_call
from ortops.cases import Case, Tolerance
from ortops.cases.running import assert_same
from ortops.schemas import builtin_ops

_COUNT = 20_000
_ROUNDING = Tolerance("TensorFlow adds rows in groups", 1e-5, 1e-5)


def _workload(
    name: str, op: str, inputs: list[Any], peer: Callable[..., Any], **attrs: Any
) -> Workload:
    def check(ours: Any, theirs: Any) -> None:
        assert_same(ours, theirs, _ROUNDING if ours[0].dtype.kind == "f" else None)

    ours = session_call(Case(name, builtin_ops()[op], inputs, attrs))
    return Workload(f"{op}, {name}", ours, function_callables(peer, inputs), check)


def _workloads() -> Iterator[Workload]:
    rng = np.random.default_rng(0)
    ids, numbers = rng.integers(5000, size=_COUNT), rng.normal(size=_COUNT).astype(np.float32)
    words = np.array([b"item_%d" % i for i in ids], object)
    segments, matrix = np.sort(ids // 5), rng.normal(size=(5000, 32)).astype(np.float32)
    edges = np.linspace(-2, 2, 20, dtype=np.float32).tolist()
    yield _workload(
        "20,000 keys",
        "StringToHashBucketFast",
        [words],
        lambda x: tf.strings.to_hash_bucket_fast(x, 1000),
        num_buckets=1000,
    )
    yield _workload(
        "20,000 pairs",
        "SparseCross",
        [ids[:, None], ids[::-1, None].copy()],
        lambda *features: tf.sparse.cross_hashed(list(features), 1000, hash_key=1),
        N=0,
        out_type="int64",
        num_buckets=1000,
        hash_key=1,
    )
    yield _workload(
        "20 boundaries",
        "Bucketize",
        [numbers],
        lambda x: tf.raw_ops.Bucketize(input=x, boundaries=edges),
        boundaries=edges,
    )
    yield _workload("20,000 floats", "AsString", [numbers], tf.as_string)
    yield _workload("20,000 ids", "Unique", [ids], tf.unique)
    yield _workload(
        "1,000 bags", "SparseSegmentMean", [matrix, ids, segments], tf.sparse.segment_mean
    )
    yield _workload(
        "5,000 rows",
        "UnsortedSegmentSum",
        [matrix, ids[:5000] // 10, np.int32(500)],
        tf.math.unsorted_segment_sum,
    )


TABULAR_OPS = Group("Tabular ops", _workloads, mean=1.5, floor=1)
