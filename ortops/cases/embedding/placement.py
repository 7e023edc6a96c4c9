from functools import partial
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite
from ortops.cases.oracles import from_tensorflow
from ortops.schemas import Op
from ortops.schemas.embedding.placement import EMBEDDING_LOCAL_INDEX, EMBEDDING_RANK_ID
from ortops.schemas.nodes import Array

_ORACLE = "TensorFlow's sharding primitives"
_MOST = 2**64 - 1
_TABLE = [[0, 1000, 30], [8, 5000, 20]]


def _place_in_tensorflow(table: Array, index: Array, row_memory: int, mode: str) -> tuple[Any, Any]:
    import tensorflow as tf

    values = tf.constant(index.astype(np.int64))
    if mode == "mod":
        return values % len(table), values // len(table)
    starts = tf.cumsum(table[:, 2].astype(np.int64) // row_memory, exclusive=True)
    servers = tf.searchsorted(starts, values, "right", tf.int64) - 1
    return servers, values - tf.gather(starts, servers)


def _rank_id_in_tensorflow(table: Array, index: Array, *, row_memory: int, mode: str) -> Array:
    import tensorflow as tf

    servers, rows = _place_in_tensorflow(table, index, row_memory, mode)
    rank, base, _ = tf.unstack(tf.gather(table.astype(np.int64), servers), axis=1)
    columns = [rank, base + rows * row_memory, tf.ones_like(rank) * row_memory]
    return from_tensorflow(tf.cast(tf.stack(columns, axis=1), tf.uint64))[0]


def _local_index_in_tensorflow(table: Array, index: Array, *, row_memory: int, mode: str) -> Any:
    import tensorflow as tf

    servers, rows = _place_in_tensorflow(table, index, row_memory, mode)
    local, positions = (
        from_tensorflow(tf.dynamic_partition(values, tf.cast(servers, tf.int32), len(table)))
        for values in (rows, np.arange(len(index)))
    )
    results = np.concatenate(local), np.array(list(map(len, local))), np.concatenate(positions)
    return [result.astype(index.dtype) for result in results]


def _case(
    op: Op,
    name: str,
    index: Any,
    mode: str = "mod",
    table: Any = _TABLE,
    dtype: str = "int64",
    row_memory: int = 10,
    **rest: Any,
) -> Case:
    inputs = [np.array(table, np.uint64), np.array(index, dtype)]
    return Case(name, op, inputs, {"row_memory": row_memory, "mode": mode}, **rest)


def _common_cases(op: Op) -> list[Case]:
    case = partial(_case, op)
    many = np.random.default_rng(0).integers(0, 35_000, 40_000)
    seven = [[rank, rank << 40, 50_000] for rank in range(7)]
    late_faults = np.concatenate([many[:30_000], [-7], many, [-8]])
    return [
        *(case(dtype, [3, 0, 4, 3], dtype=dtype) for dtype in op.types["T"]),
        Case("defaults", op, [np.array(_TABLE, np.uint64), np.array([5, 2])]),
        case("empty", []),
        case("one_server", [9, 0], table=_TABLE[:1]),
        case("servers_without_rows", [0, 1], "order", [[1, 0, 9], [2, 0, 25], [3, 0, 0]]),
        case("many_by_mod", many, "mod", seven),
        case("many_by_order", many, "order", seven),
        case("negative", [1, -2], error="index[1] must not be negative, got -2"),
        case("first_fault", late_faults, error="index[30000] must not be negative, got -7"),
        case("past_the_blocks", [5], "order", error="below the 5 rows of the servers, got 5"),
        case("no_servers", [1], table=np.zeros((0, 3)), error="at least 1 row, got 0"),
        case("two_columns", [1], table=[[0, 1]], error="must have 3 columns, got 2"),
        case("flat_table", [1], table=[0, 1, 2], error="addr_table must have rank 2, got 1"),
        case("matrix_index", [[1]], error="index must have rank 1, got 2"),
        case("unknown_mode", [1], "div", error="must be 'mod' or 'order', got 'div'"),
        case("no_row_memory", [1], row_memory=0, error="row_memory must be at least 1, got 0"),
    ]


def _rank_id_cases() -> list[Case]:
    case = partial(_case, EMBEDDING_RANK_ID)

    def rows(*descriptors: tuple[int, int, int]) -> list[Array]:
        return [np.array(descriptors, np.uint64)]

    wide = partial(case, dtype="uint64", row_memory=1, differs="the oracle computes in int64")
    return [
        case("mod", [3, 0, 4], outputs=rows((8, 5010, 10), (0, 1000, 10), (0, 1020, 10))),
        case(
            "order", [3, 0, 4], "order", outputs=rows((8, 5000, 10), (0, 1000, 10), (8, 5010, 10))
        ),
        wide("last_address", [_MOST], table=[[4, 0, 0]], outputs=rows((4, _MOST, 1))),
        wide(
            "blocks_beyond_uint64",
            [_MOST, _MOST - 1],
            "order",
            [[rank, 0, _MOST] for rank in range(3)],
            outputs=rows((1, 0, 1), (0, _MOST - 1, 1)),
        ),
        case("offset_overflows", [2**62], error=f"must fit uint64, got 1000 + {2**61} * 10"),
        case("address_overflows", [1], table=[[0, _MOST - 9, 0]], error="index[0] must fit uint64"),
        *_common_cases(EMBEDDING_RANK_ID),
    ]


def _local_index_cases() -> list[Case]:
    case = partial(_case, EMBEDDING_LOCAL_INDEX)
    grouped = [np.array(values) for values in ([0, 2, 1, 1, 2], [3, 2], [1, 3, 4, 0, 2])]
    widest = [np.array(values, np.uint64) for values in ([2**63 - 1], [0, 1], [0])]
    return [
        case("mod", [3, 0, 5, 4, 2], outputs=grouped),
        case("order", [4, 0, 3, 2], "order"),
        case("widest", [_MOST], dtype="uint64", outputs=widest, differs="the oracle is in int64"),
        *_common_cases(EMBEDDING_LOCAL_INDEX),
    ]


def _draw(op: Op, rng: np.random.Generator) -> Case:
    row_memory, mode = int(rng.integers(1, 50)), str(rng.choice(["mod", "order"]))
    table = rng.integers(0, [100, 2**48, 1000], (rng.integers(1, 20), 3))
    dtype = str(rng.choice(op.types["T"]))
    rows = (table[:, 2] // row_memory).sum() + 1
    bound = min(np.iinfo(dtype).max, 2 ** int(rng.integers(1, 56))) if mode == "mod" else rows
    index = rng.integers(0, bound, rng.integers(0, 60))
    return _case(op, "random", index, mode, table, dtype, row_memory)


RANK_ID = Suite(
    EMBEDDING_RANK_ID,
    Oracle(_ORACLE, _rank_id_in_tensorflow),
    _rank_id_cases,
    partial(_draw, EMBEDDING_RANK_ID),
)
LOCAL_INDEX = Suite(
    EMBEDDING_LOCAL_INDEX,
    Oracle(_ORACLE, _local_index_in_tensorflow),
    _local_index_cases,
    partial(_draw, EMBEDDING_LOCAL_INDEX),
)
