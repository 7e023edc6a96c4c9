from .. import Attr, Call, Input, Op, OpError, Output, Shape
from ..indexing._limits import INDEXED_ELEMENTS

_PLACEMENT = """Each index `v` belongs to a server `s`, one of the `R` rows of `addr_table`, and to
    a row `l` on that server:

    - `mod`: `s = v % R` and `l = v // R`. The size column is not read.
    - `order`: the servers hold consecutive blocks of `size // row_memory` rows, in table order.

    A negative index is an error, and so is one past the last block. Ascend publishes this op's
    interface but not its formulas, so its results may differ.
    """
_INPUTS = (
    Input(
        "addr_table",
        "uint64",
        "`[R, 3]`: the rank id, base address and size in bytes of each server. `R` is at least 1.",
        rank=2,
    ),
    Input("index", "T", "`[n]`: row numbers in the whole embedding table.", rank=1),
)
_ATTRS = (
    Attr("row_memory", "int", "The bytes of one embedding row.", default=320, minimum=1),
    Attr("mode", "string", "How rows are spread.", default="mod", allowed=("mod", "order")),
)


def _check_table(call: Call) -> None:
    servers, columns = call["addr_table"].dim(0), call["addr_table"].dim(1)
    if servers == 0:
        raise OpError("addr_table must have at least 1 row, got 0")
    if isinstance(columns, int) and columns != 3:
        raise OpError(f"addr_table must have 3 columns, got {columns}")


def _rank_id_shapes(call: Call) -> list[Shape]:
    _check_table(call)
    return [(call["index"].dim(0), 3)]


def _local_index_shapes(call: Call) -> list[Shape]:
    _check_table(call)
    return [call["index"].shape, (call["addr_table"].dim(0),), call["index"].shape]


EMBEDDING_RANK_ID = Op(
    name="EmbeddingRankId",
    doc=f"""Turns embedding row numbers into descriptors of remote memory.

    The descriptor of row `l` on server `s` is `(rank id, base address + l * row_memory,
    row_memory)`. Nothing is dereferenced. An address beyond uint64 is an error.

    {_PLACEMENT}""",
    inputs=_INPUTS,
    outputs=(Output("rank_id", "uint64", "`[n, 3]`: the descriptor of each index, in order."),),
    types={"T": ("int32", "int64", "uint64")},
    attrs=_ATTRS,
    shapes=_rank_id_shapes,
)

EMBEDDING_LOCAL_INDEX = Op(
    name="EmbeddingLocalIndex",
    doc=f"""Groups embedding row numbers by the server that holds them.

    The groups are in table order, and each keeps the order of the input. To restore that order
    after fetching, write `out[recover_idx[k]] = fetched[k]`.

    {_PLACEMENT}""",
    inputs=_INPUTS,
    outputs=(
        Output("local_idx", "T", "`[n]`: each entry's row on its server."),
        Output("nums", "T", "`[R]`: the size of each group."),
        Output("recover_idx", "T", "`[n]`: each entry's position in `index`."),
    ),
    types={"T": ("int32", "int64", "uint32", "uint64")},
    attrs=_ATTRS,
    shapes=_local_index_shapes,
    limits=(INDEXED_ELEMENTS,),
)
