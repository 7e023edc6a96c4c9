import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.python_ops.sparse._checks import (
    require_below,
    require_shape,
    require_sorted,
    require_sparse,
)
from ortops.schemas.features.sparse_cross import SPARSE_CROSS

from ._hashes import combine_fingerprints, fingerprint, sip_hash


def _sparse_rows(indices: Array, values: Array, shape: Array) -> list[Array]:
    for part in (indices, shape):
        require(part.dtype.kind != "O", "expected a tensor of int64, got string")
    require_sparse(indices, values, shape)
    require_shape("a dense shape", shape, (2,))
    check_output_size(np.int64, shape[:1].tolist())
    require_below("rows", indices[:, 0], shape[0])
    require_sorted("rows", indices[:, 0])
    return [values[indices[:, 0] == row] for row in range(shape[0])]


def _features_by_row(inputs: Sequence[Array], sparse_count: int) -> list[Any]:
    require(
        len(inputs) >= max(3 * sparse_count, 1),
        f"{len(inputs)} inputs are too few for {sparse_count} sparse features",
    )
    features: list[Any] = [
        _sparse_rows(*inputs[i : 3 * sparse_count : sparse_count]) for i in range(sparse_count)
    ]
    for dense in inputs[3 * sparse_count :]:
        require(dense.ndim == 2, f"a dense feature must have rank 2, got {dense.ndim}")
        features.append(dense)
    batch = len(features[0])
    for feature in features:
        require(len(feature) == batch, f"the features have {batch} and {len(feature)} rows")
    check_output_size(np.int64, [batch])
    return [[values.tolist() for values in row] for row in zip(*features, strict=True)]


@implements(SPARSE_CROSS)
def sparse_cross(
    *inputs: Array,
    N: int,
    order: Sequence[int],
    out_type: str,
    num_buckets: int,
    hash_key: int,
    seeded: bool,
    salt: Sequence[int],
    separator: bytes,
) -> tuple[Array, Array, Array]:
    require(len(salt) in (0, 2), f"attribute salt must hold 0 or 2 numbers, got {len(salt)}")
    rows, numbers = _features_by_row(inputs, N), list(range(len(inputs) - 2 * N))
    require(sorted(order) in ([], numbers), "attribute order must name each feature once")
    order = order or numbers
    rows = [[row[i] for i in order] for row in rows]

    def hash_of(feature: int, value: int | bytes) -> int:
        if isinstance(value, int):
            if seeded or (feature >= N and not salt):
                return value % 2**64
            value = (value % 2**32).to_bytes(4, "little")
        return sip_hash(salt, value) if salt else fingerprint(value)

    def cross(values: Sequence[Any]) -> int | bytes:
        if out_type == "string":
            return separator.join(x if isinstance(x, bytes) else b"%d" % x for x in values)
        hashes = [hash_key] * seeded + list(map(hash_of, order, values))
        return functools.reduce(combine_fingerprints, hashes) % (num_buckets or 2**63 - 1)

    counts = [math.prod(map(len, row)) for row in rows]
    check_output_size(np.int64, [min(sum(counts), 2**63 - 1), 2])
    indices = [(row, column) for row, count in enumerate(counts) for column in range(count)]
    crosses = [cross(values) for row in rows for values in itertools.product(*row)]
    return (
        np.array(indices, np.int64).reshape(-1, 2),
        np.array(crosses, object if out_type == "string" else np.int64),
        np.array([len(rows), max(counts, default=0)]),
    )
