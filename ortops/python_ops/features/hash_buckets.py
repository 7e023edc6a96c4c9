from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ortops.python_ops import Array, implements, require
from ortops.schemas.features import hash_buckets as ops

from ._hashes import fingerprint, murmur_hash, sip_hash


def _buckets(texts: Array, hash_of: Callable[[bytes], int], count: int) -> Array:
    return np.array([hash_of(text) % count for text in texts.flat], np.int64).reshape(texts.shape)


@implements(ops.STRING_TO_HASH_BUCKET_FAST)
def hash_bucket_fast(texts: Array, *, num_buckets: int) -> Array:
    return _buckets(texts, fingerprint, num_buckets)


@implements(ops.STRING_TO_HASH_BUCKET_STRONG)
def hash_bucket_strong(texts: Array, *, num_buckets: int, key: Sequence[int]) -> Array:
    require(len(key) == 2, f"attribute key must hold 2 numbers, got {len(key)}")
    return _buckets(texts, partial(sip_hash, key), num_buckets)


@implements(ops.STRING_TO_HASH_BUCKET)
def hash_bucket(texts: Array, *, num_buckets: int) -> Array:
    return _buckets(texts, murmur_hash, num_buckets)
