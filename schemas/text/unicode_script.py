from .. import INDICES, Attr, Call, Input, Op, Output, Shape, add, multiply

_EQUALS = "tensorflow-text 2.22"
_KEEP_WHITESPACE = Attr("keep_whitespace", "bool", "Make tokens of white space too.", default=False)


def _string_shapes(call: Call) -> list[Shape]:
    shape = call["input"].shape
    return [(None,), (None,), (None,), (None if shape is None else add(multiply(*shape), 1),)]


UNICODE_SCRIPT_TOKENIZE_WITH_OFFSETS = Op(
    name="UnicodeScriptTokenizeWithOffsets",
    doc="""Splits rows of code points into tokens wherever the Unicode 16 script changes.

    Common and Inherited are scripts like any other, so a combining mark starts a token. Code points
    out of range share a script of their own.

    White space keeps its script. Without `keep_whitespace` it is dropped, and does not end a token
    of that script: `$ 5` is the one token `$5`, whose offsets span the gap. With `keep_whitespace`,
    a token also ends wherever white space starts or stops.
    """,
    inputs=(
        Input("input_values", "int32", "The code points of all rows.", rank=1),
        Input("input_splits", "Tsplits", "Where each row starts, then where the last ends.", 1),
    ),
    outputs=(
        Output("output_values", "int32", "The code points of all tokens."),
        Output("output_values_inner_splits", "Tsplits", "Where each token starts among those."),
        Output("output_offset_starts", "int64", "Where each token starts in its row."),
        Output("output_offset_limits", "int64", "Where each token ends in its row."),
        Output("output_outer_splits", "Tsplits", "Each row's first token, then the token count."),
    ),
    types={"Tsplits": INDICES},
    attrs=(_KEEP_WHITESPACE,),
    shapes=lambda call: [(None,), (None,), (None,), (None,), call["input_splits"].shape],
    equals=_EQUALS,
)

UNICODE_SCRIPT_TOKENIZE_STRINGS = Op(
    name="UnicodeScriptTokenizeStrings",
    doc="""Splits UTF-8 strings into tokens wherever the Unicode 16 script changes.

    This is the whole of `UnicodeScriptTokenizer.tokenize_with_offsets`: UnicodeDecodeWithOffsets,
    UnicodeScriptTokenizeWithOffsets and UnicodeEncode, with offsets in bytes. An invalid sequence
    appears in its token as U+FFFD.
    """,
    inputs=(Input("input", "string", "The strings. Each is a row, in row-major order."),),
    outputs=(
        Output("tokens", "string", "The tokens of all rows."),
        Output("starts", "int64", "The byte at which each token starts in its string."),
        Output("limits", "int64", "The byte after each token's last."),
        Output("row_splits", "int64", "Each row's first token, then the token count."),
    ),
    attrs=(_KEEP_WHITESPACE,),
    shapes=_string_shapes,
    equals=_EQUALS,
    tensorflow=False,
)
