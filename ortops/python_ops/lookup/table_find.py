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
    keys: Array, table: Array, *, default_value: int, num_oov_buckets: int, modulo: bool
) -> Array:
    def bucket(key: Any) -> int:
        if not num_oov_buckets:
            return 0
        if isinstance(key, int):
            key = key if modulo else b"%d" % key
        return int(key if isinstance(key, int) else farmhash.fingerprint64(key)) % num_oov_buckets

    entries = _entries(table.tobytes())
    values = [
        (entries[stored] if stored in entries else default_value + bucket(key)) % 2**64
        for key, stored in zip(keys.ravel().tolist(), key_bytes(keys), strict=True)
    ]
    return np.array(values, np.uint64).view(np.int64).reshape(keys.shape)
