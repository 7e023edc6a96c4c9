"""Serves embeddings from a table on disk, through a cache that holds a small part of it.

    python examples/embedding_cache.py [--rows 1000000] [--slots 50000]

The model decides which rows are resident and where. The host owns the rows, and moves them.
"""

import argparse
import tempfile
import threading
from pathlib import Path

import numpy as np
import onnx.parser

import ortops

# The lookup's extra input is not read. It makes the lookup run after the ids have been added.
MODEL = """
<ir_version: 9, opset_import: ["ai.ortops": 1]>
assign_slots (int64[batch] ids) => (int64[batch] slots, int64[?] in_ids, int64[?] in_slots) {{
    cache = ai.ortops.LruCache <cache_size = {slots}, dtype = {int64}> ()
    in_ids, in_slots, out_ids, out_slots = ai.ortops.CacheAdd (cache, ids)
    slots = ai.ortops.CacheRemoteIndexToLocal (cache, ids, in_ids)
}}
"""


class CachedTable:
    def __init__(self, table: np.ndarray, slots: int) -> None:
        model = onnx.parser.parse_model(MODEL.format(slots=slots, int64=onnx.TensorProto.INT64))
        self._session = ortops.InferenceSession(model)
        self._table = table
        self._resident = np.empty((slots, table.shape[1]), table.dtype)
        self._lock = threading.Lock()
        self.rows_loaded = 0

    def lookup(self, ids: np.ndarray) -> np.ndarray:
        if ids.size and not 0 <= ids.min() <= ids.max() < len(self._table):
            raise IndexError("an id is not in the table")  # Before the cache counts it as loaded.
        # Each op is safe from many threads, but another request could evict a row of this one
        # between the run and the reading of its slot.
        with self._lock:
            slots, in_ids, in_slots = self._session.run(None, {"ids": ids})
            # If rows could change, those in out_slots would be written back to out_ids first.
            self._resident[in_slots] = self._table[in_ids]
            self.rows_loaded += len(in_ids)
            return self._resident[slots]


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000, help="rows in the table")
    parser.add_argument("--slots", type=int, default=50_000, help="rows in the cache")
    arguments = parser.parse_args(argv)
    rng = np.random.default_rng(0)
    requests, batch = 1000, min(512, arguments.slots)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.npy"
        np.save(path, rng.random((arguments.rows, 32), np.float32))
        table = np.load(path, mmap_mode="r")
        cached = CachedTable(table, arguments.slots)
        for _ in range(requests):
            ids = rng.zipf(1.2, batch) % len(table)
            np.testing.assert_array_equal(cached.lookup(ids), table[ids])

    served = requests * batch
    print(
        f"Served {served:,} embeddings from {len(table):,} rows through {arguments.slots:,} slots. "
        f"All equal the table's, and {1 - cached.rows_loaded / served:.0%} came from the cache."
    )


if __name__ == "__main__":
    main()
