from .. import Attr, Input, Op, Output
from ..ragged._shared import EQUALS

STRING_LOWER = Op(
    name="StringLower",
    doc="""Makes each string lower case, the same in every locale.

    Without an encoding only A to Z change. With `utf-8` the full mapping of Unicode 16 applies,
    with its rule for a final sigma, and an invalid sequence becomes U+FFFD.
    """,
    inputs=(Input("input", "string", "The strings."),),
    outputs=(Output("output", "string", "The strings in lower case."),),
    attrs=(Attr("encoding", "string", "The encoding, or none.", "", allowed=("", "utf-8")),),
    shapes=lambda call: [call["input"].shape],
    equals=EQUALS,
)
