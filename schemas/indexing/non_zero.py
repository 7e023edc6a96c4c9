from .. import FLOATS, INDICES, INTEGERS, NUMBERS, Attr, Call, Input, Op, Output, Shape, multiply
from ._limits import INDEXED_ELEMENTS


def _listed_shapes(call: Call) -> list[Shape]:
    length = multiply(call["x"].dim(0), call["x"].dim(1)) if call.attrs["padded"] else None
    return [(length,), (multiply(length, 2),), (1,)]


NON_ZERO_WITH_VALUE = Op(
    name="NonZeroWithValue",
    doc="""Lists a matrix's non-zero elements and their coordinates, in outputs of fixed size.

    Elements are visited in row-major order. NaN is non-zero and -0.0 is zero. Below, `M` is the
    size of `x` and `z` the number of non-zero elements. The layout of `index` is that of CANN 8.1,
    which NonZeroWithValueShape reads.
    """,
    inputs=(Input("x", "T", "The matrix.", rank=2),),
    outputs=(
        Output("value", "T", "`[M]`: the `z` elements, then zeros."),
        Output("index", "output_type", "`[2M]`: their `z` rows, their `z` columns, then zeros."),
        Output("count", "output_type", "`[1]`: `z`."),
    ),
    types={"T": NUMBERS, "output_type": INDICES},
    attrs=(
        Attr("transpose", "bool", "Ignored, as in CANN 8.1.", default=False),
        Attr("output_type", "type", "The type of `index` and `count`.", default="int32"),
        Attr(
            "padded",
            "bool",
            "False leaves out the trailing zeros. Not in Ascend: the converter sets it where "
            "nothing reads them.",
            default=True,
        ),
    ),
    shapes=_listed_shapes,
    equals="those of `numpy.nonzero`, in this layout",
    limits=(INDEXED_ELEMENTS,),
)


def _trimming(name: str, doc: str, value: str, index: str) -> Op:
    return Op(
        name=name,
        doc=f"""{doc}

        It is an error if `z` is negative, or if `value` or `index` is too short for it.
        """,
        inputs=(
            Input("value", "T", "At least `z` elements."),
            Input("index", "int32", "At least `2z` elements: the rows, then the columns."),
            Input("count", "int32", "Its first element is `z`."),
        ),
        outputs=(
            Output(value, "T", "`[z]`: the start of `value`."),
            Output(index, "int32", "`[2, z]`: the start of `index`."),
        ),
        types={"T": (*INTEGERS, *FLOATS, "bool")},
        shapes=lambda call: [(None,), (2, None)],
        equals="`x[x != 0]` and `numpy.nonzero(x)`, after NonZeroWithValue",
    )


NON_ZERO_WITH_VALUE_SHAPE = _trimming(
    "NonZeroWithValueShape",
    "Trims the outputs of NonZeroWithValue to the `z` elements that it found.",
    "out_value",
    "out_index",
)
NON_ZERO_WITH_VALUE_SHAPE_V2 = _trimming(
    "NonZeroWithValueShapeV2",
    "NonZeroWithValueShape with other names for its outputs.",
    "value_output",
    "index_output",
)
