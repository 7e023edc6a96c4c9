from .. import Attr, Input, Op, Output
from ..ragged._shared import EQUALS

STRING_LENGTH = Op(
    name="StringLength",
    doc="""Measures each string, in bytes or in UTF-8 characters.

    Every byte that is not a continuation byte counts as a character, valid or not.
    """,
    inputs=(Input("input", "string", "The strings."),),
    outputs=(Output("output", "int32", "Their lengths."),),
    attrs=(Attr("unit", "string", "What is counted.", "BYTE", allowed=("BYTE", "UTF8_CHAR")),),
    shapes=lambda call: [call["input"].shape],
    equals=EQUALS,
)
