from typing import Any

from .. import INDICES, TENSOR_TYPES, Attr, Call, Input, Op, Output, Shape


def _declare(**fields: Any) -> Op:
    return Op(**{"types": {"T": TENSOR_TYPES}, "equals": "TensorFlow 2.22", **fields})


def _parts(indices: str, values: str, shape: str) -> tuple[Input, Input, Input]:
    return (
        Input(indices, "int64", "Where each value is, one row for each.", rank=2),
        Input(values, "T", "The values.", rank=1),
        Input(shape, "int64", "The dense shape.", rank=1),
    )


_RESULT = (
    Output("output_indices", "int64", "Where each value of the result is."),
    Output("output_values", "T", "The values of the result."),
    Output("output_shape", "int64", "The dense shape of the result."),
)
_DEFAULT = Input("default_value", "T", "The value to fill in.", rank=0)


def _dense_shapes(call: Call) -> list[Shape]:
    shape = call["output_shape"]
    if shape.value is not None:
        return [tuple(None if isinstance(n, int) and n < 0 else n for n in shape.value)]
    rank = shape.dim(0)
    return [(None,) * rank if isinstance(rank, int) else None]


SPARSE_TO_DENSE = _declare(
    name="SparseToDense",
    doc="Makes a dense tensor from a sparse one.",
    inputs=(
        Input(
            "sparse_indices",
            "Tindices",
            "Where each value goes. A vector or a scalar indexes a vector.",
            rank=(0, 1, 2),
        ),
        Input("output_shape", "Tindices", "The dense shape.", rank=1),
        Input("sparse_values", "T", "A value for each index, or one for all.", rank=(0, 1)),
        _DEFAULT,
    ),
    outputs=(Output("dense", "T", "The dense tensor."),),
    types={"T": TENSOR_TYPES, "Tindices": INDICES},
    attrs=(
        Attr(
            "validate_indices",
            "bool",
            "Refuse indices that repeat or are not in row-major order. Otherwise the last wins.",
            default=True,
        ),
    ),
    shapes=_dense_shapes,
)

SPARSE_RESHAPE = _declare(
    name="SparseReshape",
    doc="Gives the indices that a sparse tensor has in another dense shape.",
    inputs=(
        *_parts("input_indices", "", "input_shape")[::2],
        Input("new_shape", "int64", "The shape wanted. One size may be -1.", rank=1),
    ),
    outputs=_RESULT[::2],
    types={},
    shapes=lambda call: [
        (call["input_indices"].dim(0), call["new_shape"].dim(0)),
        call["new_shape"].shape,
    ],
)

SPARSE_FILL_EMPTY_ROWS = _declare(
    name="SparseFillEmptyRows",
    doc="""Puts a default value at the start of each empty row of a sparse tensor.

    The result is sorted by row. Within a row the order stays.
    """,
    inputs=(*_parts("indices", "values", "dense_shape"), _DEFAULT),
    outputs=(
        *_RESULT[:2],
        Output("empty_row_indicator", "bool", "Whether each row was empty."),
        Output("reverse_index_map", "int64", "Where each value went."),
    ),
    shapes=lambda call: [(None, call["indices"].dim(1)), (None,), (None,), call["values"].shape],
)

SPARSE_REORDER = _declare(
    name="SparseReorder",
    doc="Sorts a sparse tensor into row-major order. Equal indices keep their order.",
    inputs=_parts("input_indices", "input_values", "input_shape"),
    outputs=_RESULT[:2],
    shapes=lambda call: [call["input_indices"].shape, call["input_values"].shape],
)

SPARSE_SLICE = _declare(
    name="SparseSlice",
    doc="Cuts a box out of a sparse tensor. The box ends where the tensor does.",
    inputs=(
        *_parts("indices", "values", "shape"),
        Input("start", "int64", "The box's first index.", rank=1),
        Input("size", "int64", "The box's shape.", rank=1),
    ),
    outputs=_RESULT,
    shapes=lambda call: [(None, call["shape"].dim(0)), (None,), call["shape"].shape],
)


def _joined_shapes(call: Call) -> list[Shape]:
    rank = call.variadic[-1].dim(0) if call.variadic else None
    return [(None, rank), (None,), (rank,)]


SPARSE_CONCAT = _declare(
    name="SparseConcat",
    doc="Joins sparse tensors along an axis. The result is in row-major order.",
    inputs=(
        Input(
            "parts",
            "Part",
            "The indices of each tensor, then the values of each, then the dense shape of each.",
            variadic=True,
        ),
    ),
    outputs=_RESULT,
    types={"T": TENSOR_TYPES, "Part": TENSOR_TYPES},
    attrs=(
        Attr("concat_dim", "int", "The axis. A negative one counts from the end."),
        Attr("T", "type", "The type of the values."),
    ),
    shapes=_joined_shapes,
)

SPARSE_TENSOR_DENSE_MAT_MUL = _declare(
    name="SparseTensorDenseMatMul",
    doc="Multiplies a sparse matrix by a dense one.",
    inputs=(*_parts("a_indices", "a_values", "a_shape"), Input("b", "T", "The dense one.", rank=2)),
    outputs=(Output("product", "T", "The product."),),
    types={"T": ("float32", "float64")},
    attrs=(
        Attr("adjoint_a", "bool", "Transpose the sparse matrix first.", default=False),
        Attr("adjoint_b", "bool", "Transpose the dense matrix first.", default=False),
    ),
    shapes=lambda call: [(None, call["b"].dim(0 if call.attrs["adjoint_b"] else 1))],
)
