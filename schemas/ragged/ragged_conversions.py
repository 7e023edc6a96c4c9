from .. import INDICES, TENSOR_TYPES, Attr, Call, Dim, Input, Op, Output, Shape, add, multiply
from ._shared import EQUALS, STRING_BYTES


def _dense_shapes(call: Call) -> list[Shape]:
    values, kinds, wanted = call["values"].shape, call.attrs["row_partition_types"], call["shape"]
    if values is None or not call.variadic:
        return [None]
    levels = sum(kind != b"FIRST_DIM_SIZE" for kind in kinds)
    rows = add(call.variadic[0].dim(0), -1) if kinds[:1] == (b"ROW_SPLITS",) else None
    natural: list[Dim] = [rows, *[None] * levels]
    if wanted.shape == ():
        return [(*natural, *values[1:])]
    sizes = wanted.value or [None] * len(natural)
    # A symbol may stand for -1, so only numbers settle a size.
    outer = [
        own if size == -1 else size if isinstance(size, int) and size >= 0 else None
        for own, size in zip(natural, sizes, strict=False)
    ]
    return [(*outer, *values[1:])]


def _sparse_shapes(call: Call) -> list[Shape]:
    values = call["rt_dense_values"].shape
    count, rank = (None, None) if values is None else (multiply(*values), len(values))
    rank = None if rank is None else rank + len(call.variadic)
    return [(count, rank), (count,), (rank,)]


RAGGED_TENSOR_TO_TENSOR = Op(
    name="RaggedTensorToTensor",
    doc="""Pads or cuts the rows of a ragged tensor to make a dense one.

    Each level is given as `ROW_SPLITS` or as sorted `VALUE_ROWIDS`. Row ids at the outermost level
    follow a scalar `FIRST_DIM_SIZE`, the number of rows.
    """,
    inputs=(
        Input(
            "shape",
            "Tshape",
            "The result's sizes. -1 takes the longest row's, and a scalar -1 does on every axis.",
            rank=(0, 1),
        ),
        Input("values", "T", "The values of the ragged tensor."),
        Input("default_value", "T", "The padding, which broadcasts to `values.shape[1:]`."),
        Input("row_partition_tensors", "Tindex", "The levels, outermost first.", (0, 1), True),
    ),
    outputs=(Output("result", "T", "The dense tensor."),),
    types={"T": TENSOR_TYPES, "Tshape": INDICES, "Tindex": INDICES},
    attrs=(Attr("row_partition_types", "strings", "How each partition tensor is to be read."),),
    shapes=_dense_shapes,
    equals=EQUALS,
    limits=(STRING_BYTES,),
)

RAGGED_TENSOR_TO_SPARSE = Op(
    name="RaggedTensorToSparse",
    doc="""Gives the coordinates of each value of a ragged tensor.

    The list of splits comes last, where TensorFlow has it first.
    """,
    inputs=(
        Input("rt_dense_values", "T", "The values of the ragged tensor."),
        Input("rt_nested_splits", "Tsplits", "Its splits, outermost first.", 1, variadic=True),
    ),
    outputs=(
        Output("sparse_indices", "int64", "A row of coordinates for each value."),
        Output("sparse_values", "T", "The values, as a vector."),
        Output("sparse_dense_shape", "int64", "The least shape that holds them."),
    ),
    types={"T": TENSOR_TYPES, "Tsplits": INDICES},
    shapes=_sparse_shapes,
    equals=EQUALS,
)
