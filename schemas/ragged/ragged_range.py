from .. import INDICES, Call, Input, Op, Output, Shape, add
from ._shared import EQUALS, SPLITS_TYPE


def _shapes(call: Call) -> list[Shape]:
    shapes = [info.shape for info in call.inputs.values()]
    if all(shape == () for shape in shapes):
        return [(2,), (None,)]
    sizes = [shape[0] for shape in shapes if shape and shape[0] is not None]
    return [(add(sizes[0], 1) if sizes else None,), (None,)]


RAGGED_RANGE = Op(
    name="RaggedRange",
    doc="""Makes a ragged tensor whose row `i` is `range(starts[i], limits[i], deltas[i])`.

    A scalar serves every row. Floats are made by adding the delta again and again.
    """,
    inputs=(
        Input("starts", "T", "The first value of each row.", rank=(0, 1)),
        Input("limits", "T", "The bound that each row stops short of.", rank=(0, 1)),
        Input("deltas", "T", "The step of each row, which is not 0.", rank=(0, 1)),
    ),
    outputs=(
        Output("rt_nested_splits", "Tsplits", "Where each row starts, then the value count."),
        Output("rt_dense_values", "T", "The values of all rows."),
    ),
    types={"T": ("int32", "int64", "float32", "float64"), "Tsplits": INDICES},
    attrs=(SPLITS_TYPE,),
    shapes=_shapes,
    equals=EQUALS,
)
