from collections.abc import Callable

from .. import INDICES, Attr, Call, Dim, Input, Op, Output, Shape, add
from ._sizes import stated_size

_VALUES_DOC = "The values. None may be negative, and those from `size` up are not counted."
_BINARY = Attr("binary_output", "bool", "Give 1 for any bin that is hit.", default=False)


def _declare(
    name: str, doc: str, rows: Callable[[Call], tuple[Dim, ...] | None], *inputs: Input
) -> Op:
    def shapes(call: Call) -> list[Shape]:
        leading = rows(call)
        return [None if leading is None else (*leading, stated_size(call["size"]))]

    is_oldest = name == "Bincount"
    return Op(
        name=name,
        doc=doc,
        inputs=(
            *inputs,
            Input("size", "Tidx", "The number of bins.", rank=0),
            Input("weights", "T", "What each value adds to its bin, or empty for 1."),
        ),
        outputs=(Output("bins" if is_oldest else "output", "T", "The total of each bin."),),
        types={"Tidx": ("int32",) if is_oldest else INDICES, "T": ("float32", "float64", *INDICES)},
        attrs=() if is_oldest else (_BINARY,),
        shapes=shapes,
        equals="TensorFlow 2.22",
    )


def _dense_rows(call: Call) -> tuple[Dim, ...] | None:
    shape = call["input"].shape
    return None if shape is None else shape[:-1]


def _sparse_rows(call: Call) -> tuple[Dim, ...] | None:
    rank = call["dense_shape"].dim(0)
    return (None,) * (rank > 1) if isinstance(rank, int) else None


BINCOUNT = _declare(
    "Bincount",
    "Counts how often each number occurs in a tensor.",
    lambda call: (),
    Input("arr", "Tidx", _VALUES_DOC),
)
DENSE_BINCOUNT = _declare(
    "DenseBincount",
    "Counts how often each number occurs in a vector, or in each row of a matrix.",
    _dense_rows,
    Input("input", "Tidx", _VALUES_DOC, rank=(0, 1, 2)),
)
SPARSE_BINCOUNT = _declare(
    "SparseBincount",
    "Counts how often each number occurs in a sparse vector, or in each row of a sparse matrix.",
    _sparse_rows,
    Input("indices", "int64", "Where the values are.", rank=2),
    Input("values", "Tidx", _VALUES_DOC, rank=1),
    Input("dense_shape", "int64", "The shape of the sparse tensor.", rank=1),
)
RAGGED_BINCOUNT = _declare(
    "RaggedBincount",
    "Counts how often each number occurs in each row of a ragged matrix.",
    lambda call: (add(call["splits"].dim(0), -1),),
    Input("splits", "int64", "Where each row starts, then the number of values.", rank=1),
    Input("values", "Tidx", _VALUES_DOC, rank=1),
)
