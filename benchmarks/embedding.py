"""The embedding placement ops against NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Group, Workload, session_call
from ortops.cases import Case
from ortops.schemas.embedding.placement import EMBEDDING_LOCAL_INDEX, EMBEDDING_RANK_ID
from ortops.schemas.nodes import Array

ROW_MEMORY = 320
ROWS_PER_SERVER = 10_000_000


def _place(table: Array, index: Array, mode: str) -> tuple[Array, Array]:
    if mode == "mod":
        rows = index // len(table)  # NumPy vectorises this, but not `%` or `divmod`.
        return index - rows * len(table), rows
    sizes = table[:, 2].astype(np.int64) // ROW_MEMORY
    ends = sizes.cumsum()
    servers = ends.searchsorted(index, "right")
    return servers, index - (ends - sizes).take(servers)


def _rank_id(table: Array, index: Array, mode: str) -> list[Array]:
    servers, rows = _place(table, index, mode)
    templates = table.copy()
    templates[:, 2] = ROW_MEMORY
    descriptors = templates.take(servers, axis=0)
    rows *= ROW_MEMORY
    descriptors[:, 1] += rows.view(np.uint64)
    return [descriptors]


def _local_index(table: Array, index: Array, mode: str) -> list[Array]:
    servers, rows = _place(table, index, mode)
    # On 8 bits, the stable sort is one pass of a radix sort.
    order = servers.astype(np.uint8).argsort(kind="stable")
    return [rows.take(order), np.bincount(servers, minlength=len(table)), order]


def _workloads() -> Iterator[Workload]:
    rng = np.random.default_rng(0)
    for op, peer in ((EMBEDDING_RANK_ID, _rank_id), (EMBEDDING_LOCAL_INDEX, _local_index)):
        for count, servers, mode in (
            (256, 8, "mod"),
            (100_000, 8, "mod"),
            (1_000_000, 100, "mod"),
            (1_000_000, 24, "order"),
        ):
            size = ROWS_PER_SERVER * ROW_MEMORY
            table = np.array([[s, s << 40, size] for s in range(servers)], np.uint64)
            index = rng.integers(0, servers * ROWS_PER_SERVER, count)
            yield Workload(
                f"{op.name}, {count:,} ids on {servers} servers by {mode}",
                session_call(Case("placement", op, [table, index], {"mode": mode})),
                {"NumPy": partial(peer, table, index, mode)},
                floor=0 if count < 1000 else None,
            )


PLACEMENT = Group("Embedding placement", _workloads, mean=3, floor=2)
