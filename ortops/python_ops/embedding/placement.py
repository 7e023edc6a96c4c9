from itertools import accumulate

import numpy as np

from ortops.python_ops import Array, OpError, check_output_size, implements, require
from ortops.python_ops.indexing._limits import check_indexable
from ortops.schemas.embedding.placement import EMBEDDING_LOCAL_INDEX, EMBEDDING_RANK_ID


def _places(table: Array, index: Array, row_memory: int, mode: str) -> tuple[Array, Array]:
    """The server and the local row of each index."""
    require(len(table), "addr_table must have at least 1 row, got 0")
    require(table.shape[1] == 3, f"addr_table must have 3 columns, got {table.shape[1]}")
    # These may pass uint64, so they are summed as Python's integers.
    *starts, total = accumulate((size // row_memory for size in table[:, 2].tolist()), initial=0)
    values = index.astype(np.uint64)
    beyond = values >= np.uint64(total) if mode != "mod" and total < 2**64 else False
    for position in np.flatnonzero((index < 0) | beyond)[:1]:
        value = index[position]
        require(value >= 0, f"index[{position}] must not be negative, got {value}")
        raise OpError(
            f"index[{position}] must be below the {total} rows of the servers, got {value}"
        )
    if mode == "mod":
        rows, servers = np.divmod(values, np.uint64(len(table)))
        return servers.astype(np.int64), rows
    firsts = np.array([start for start in starts if start < 2**64], np.uint64)
    servers = firsts.searchsorted(values, "right") - 1
    return servers, values - firsts[servers]


@implements(EMBEDDING_RANK_ID)
def embedding_rank_id(addr_table: Array, index: Array, *, row_memory: int, mode: str) -> Array:
    check_output_size(np.uint64, [len(index), 3])
    servers, rows = _places(addr_table, index, row_memory, mode)
    ranks, bases, size = addr_table[servers, 0], addr_table[servers, 1], np.uint64(row_memory)
    for i in np.flatnonzero(rows > ~bases // size)[:1]:
        raise OpError(
            f"the address of index[{i}] must fit uint64, got {bases[i]} + {rows[i]} * {row_memory}"
        )
    return np.column_stack([ranks, bases + rows * size, np.full_like(rows, size)])


@implements(EMBEDDING_LOCAL_INDEX)
def embedding_local_index(
    addr_table: Array, index: Array, *, row_memory: int, mode: str
) -> tuple[Array, Array, Array]:
    check_indexable("index", index)
    servers, rows = _places(addr_table, index, row_memory, mode)
    order = np.argsort(servers, kind="stable")
    return rows[order], np.bincount(servers, minlength=len(addr_table)), order
