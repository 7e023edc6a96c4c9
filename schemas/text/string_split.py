from .. import Attr, Call, Input, Op, Output, Shape
from ..ragged._shared import EQUALS

_STRINGS = Input("input", "string", "The strings.", rank=1)
_PIECES = (
    Output("indices", "int64", "For each piece, its string and its position there."),
    Output("values", "string", "The pieces."),
    Output("shape", "int64", "The number of strings, and the most pieces of one."),
)


def _shapes(call: Call) -> list[Shape]:
    return [(None, 2), (None,), (2,)]


STRING_SPLIT_V2 = Op(
    name="StringSplitV2",
    doc="""Splits strings at a separator or at ASCII white space, into a sparse tensor.

    A separator may have empty pieces on either side, and an empty string is then one empty piece.
    White space is taken in runs, and ignored at both ends.
    """,
    inputs=(_STRINGS, Input("sep", "string", "The separator. Empty means white space.", rank=0)),
    outputs=_PIECES,
    attrs=(
        Attr(
            "maxsplit",
            "int",
            "After this many pieces, the rest is one more, even if empty. Below 0 is no limit.",
            default=-1,
        ),
    ),
    shapes=_shapes,
    equals=EQUALS,
)

STRING_SPLIT = Op(
    name="StringSplit",
    doc="Splits strings at any byte of a set, or into single bytes, giving a sparse tensor.",
    inputs=(_STRINGS, Input("delimiter", "string", "The set. Empty means single bytes.", rank=0)),
    outputs=_PIECES,
    attrs=(
        Attr("skip_empty", "bool", "Leave out empty pieces. An empty string never has any.", True),
    ),
    shapes=_shapes,
    equals=EQUALS,
)

STRING_STRIP = Op(
    name="StringStrip",
    doc="Removes ASCII white space from both ends of each string.",
    inputs=(Input("input", "string", "The strings."),),
    outputs=(Output("output", "string", "What is left of them."),),
    shapes=lambda call: [call["input"].shape],
    equals=EQUALS,
)
