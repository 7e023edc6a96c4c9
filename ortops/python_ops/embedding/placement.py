from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.python_ops.indexing._limits import check_indexable
from ortops.schemas.embedding.placement import EMBEDDING_LOCAL_INDEX, EMBEDDING_RANK_ID


def _places(table: Array, index: Array, row_memory: int, mode: str) -> Iterator[tuple[int, int]]:
    """The server and the local row of each index, in Python's unbounded integers."""
    require(len(table), "addr_table must have at least 1 row, got 0")
    require(table.shape[1] == 3, f"addr_table must have 3 columns, got {table.shape[1]}")
    starts = [0, *accumulate(size // row_memory for size in table[:, 2].tolist())]
    for position, value in enumerate(index.tolist()):
        require(value >= 0, f"index[{position}] must not be negative, got {value}")
        if mode == "mod":
            yield value % len(table), value // len(table)
        else:
            require(
                value < starts[-1],
                f"index[{position}] must be below the {starts[-1]} rows of the servers, "
                f"got {value}",
            )
            server = bisect_right(starts, value) - 1
            yield server, value - starts[server]


@implements(EMBEDDING_RANK_ID)
def embedding_rank_id(addr_table: Array, index: Array, *, row_memory: int, mode: str) -> Array:
    check_output_size(np.uint64, [len(index), 3])
    servers, descriptors = addr_table.tolist(), []
    for position, (server, row) in enumerate(_places(addr_table, index, row_memory, mode)):
        rank, base, _ = servers[server]
        address = base + row * row_memory
        require(
            address < 2**64,
            f"the address of index[{position}] must fit uint64, got {base} + {row} * {row_memory}",
        )
        descriptors.append((rank, address, row_memory))
    return np.array(descriptors, np.uint64).reshape(-1, 3)


@implements(EMBEDDING_LOCAL_INDEX)
def embedding_local_index(
    addr_table: Array, index: Array, *, row_memory: int, mode: str
) -> tuple[Array, Array, Array]:
    check_indexable("index", index)
    places = list(_places(addr_table, index, row_memory, mode))
    servers = np.array([server for server, _ in places], np.int64)
    rows = np.array([row for _, row in places], index.dtype)
    order = np.argsort(servers, kind="stable")
    return rows[order], np.bincount(servers, minlength=len(addr_table)), order
