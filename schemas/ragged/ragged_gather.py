from .. import INDICES, TENSOR_TYPES, Attr, Call, Input, Op, Output, Shape, add, multiply
from ..declaration import RANK
from ._shared import EQUALS, STRING_BYTES, with_rows


def _ragged_rank(call: Call) -> int:
    return min(int(call.attrs["OUTPUT_RAGGED_RANK"]), RANK.value)


def _shapes(call: Call) -> list[Shape]:
    sizes = call["indices"].shape or ()
    splits: list[Shape] = [
        (add(multiply(*sizes[: level + 1]), 1) if level < len(sizes) else None,)
        for level in range(_ragged_rank(call))
    ]
    return [with_rows(None, call["params_dense_values"]), *splits]


RAGGED_GATHER = Op(
    name="RaggedGather",
    doc="""Picks rows of a ragged tensor.

    Each axis of `indices` after the first becomes a level of row splits, and a scalar index takes
    one level away. The lists of splits come last, where TensorFlow has them first.
    """,
    inputs=(
        Input("params_dense_values", "Tvalues", "The values of the ragged tensor."),
        Input("indices", "Tindices", "The rows to pick."),
        Input("params_nested_splits", "Tsplits", "Its splits, outermost first.", 1, variadic=True),
    ),
    outputs=(
        Output("output_dense_values", "Tvalues", "The values of the result."),
        Output("output_nested_splits", "Tsplits", "Its splits, outermost first.", variadic=True),
    ),
    types={"Tvalues": TENSOR_TYPES, "Tindices": INDICES, "Tsplits": INDICES},
    attrs=(
        Attr(
            "OUTPUT_RAGGED_RANK",
            "int",
            "The number of splits given, plus the rank of `indices`, minus 1.",
            minimum=0,
        ),
    ),
    variadic_types=lambda call: [info.dtype for info in call.variadic[:1]] * _ragged_rank(call),
    shapes=_shapes,
    equals=EQUALS,
    limits=(STRING_BYTES,),
)
