from .. import INDICES, Attr, Call, Input, Op, Output, Shape, add, multiply
from ..ragged._shared import EQUALS, SPLITS_TYPE

_ERRORS = Attr(
    "errors",
    "string",
    "Whether what is invalid is replaced, left out, or an error.",
    default="replace",
    allowed=("replace", "ignore", "strict"),
)
_REPLACEMENT = Attr(
    "replacement_char", "int", "The code point that replaces it.", default=0xFFFD, minimum=0
)
_DECODING = (
    Attr("input_encoding", "string", "The encoding.", allowed=("UTF-8", "utf-8", "UTF8", "utf8")),
    _ERRORS,
    _REPLACEMENT,
    Attr(
        "replace_control_characters",
        "bool",
        "Replace or leave out U+0000 to U+001F too. They are never an error.",
        default=False,
    ),
    SPLITS_TYPE,
)
_STRINGS = Input("input", "string", "The strings. Each is a row, in row-major order.")
_DECODED = (
    Output("row_splits", "Tsplits", "Where each row starts, then the number of code points."),
    Output("char_values", "int32", "The code points of all rows."),
)


def _decoded_shapes(call: Call) -> list[Shape]:
    shape = call["input"].shape
    return [(None if shape is None else add(multiply(*shape), 1),), (None,)]


UNICODE_DECODE = Op(
    name="UnicodeDecode",
    doc="""Decodes UTF-8 strings to rows of code points.

    One invalid sequence is the longest run of bytes that starts a valid one, or else a single byte.
    A byte order mark is a code point like any other.
    """,
    inputs=(_STRINGS,),
    outputs=_DECODED,
    types={"Tsplits": INDICES},
    attrs=_DECODING,
    shapes=_decoded_shapes,
    equals=EQUALS,
)

UNICODE_DECODE_WITH_OFFSETS = Op(
    name="UnicodeDecodeWithOffsets",
    doc="Decodes UTF-8 strings as UnicodeDecode does, and tells where each code point was.",
    inputs=(_STRINGS,),
    outputs=(
        *_DECODED,
        Output("char_to_byte_starts", "int64", "The byte at which each starts in its string."),
    ),
    types={"Tsplits": INDICES},
    attrs=_DECODING,
    shapes=lambda call: [*_decoded_shapes(call), (None,)],
    equals=EQUALS,
)

UNICODE_ENCODE = Op(
    name="UnicodeEncode",
    doc="""Encodes rows of code points as UTF-8 strings.

    Surrogates and numbers out of range are invalid. A surrogate as the replacement gives U+FFFD.
    """,
    inputs=(
        Input("input_values", "int32", "The code points of all rows.", rank=1),
        Input("input_splits", "Tsplits", "Where each row starts, then the value count.", rank=1),
    ),
    outputs=(Output("output", "string", "A string for each row."),),
    types={"Tsplits": INDICES},
    attrs=(
        Attr("output_encoding", "string", "The encoding.", allowed=("UTF-8",)),
        _ERRORS,
        _REPLACEMENT,
    ),
    shapes=lambda call: [(add(call["input_splits"].dim(0), -1),)],
    equals=EQUALS,
)
