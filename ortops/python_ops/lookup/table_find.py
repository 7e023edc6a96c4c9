import functools
from typing import Any

import farmhash
import numpy as np

from ortops.python_ops import Array, implements
from ortops.schemas.lookup.table_find import LOOKUP_TABLE_FIND
from ortops.schemas.tables import key_bytes, read_table


@functools.lru_cache(maxsize=256)
def _entries(table: bytes) -> dict[bytes, int]:
    return read_table(np.frombuffer(table, np.uint8))


@implements(LOOKUP_TABLE_FIND)
def lookup_table_find(
    keys: Array, table: Array, *, default_value: int, num_oov_buckets: int, fallback: str
) -> Array:
    def unknown(key: Any) -> int:
        if not num_oov_buckets:
            return default_value
        if isinstance(key, int) and fallback == "identity":
            return key if 0 <= key < num_oov_buckets else default_value
        if isinstance(key, int) and fallback == "modulo":
            return default_value + key % num_oov_buckets
        text = key if isinstance(key, bytes) else b"%d" % key
        return default_value + int(farmhash.fingerprint64(text)) % num_oov_buckets

    entries = _entries(table.tobytes())
    values = [
        (entries[stored] if stored in entries else unknown(key)) % 2**64
        for key, stored in zip(keys.ravel().tolist(), key_bytes(keys), strict=True)
    ]
    return np.array(values, np.uint64).view(np.int64).reshape(keys.shape)
