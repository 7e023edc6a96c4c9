from .. import Attr, Input, Op, Output
from ..ragged._shared import EQUALS, STRING_BYTES

_STRINGS = Input("input", "string", "The strings.")
_PATTERN = Attr("pattern", "bytes", "A regular expression in RE2's syntax, as UTF-8.")

STATIC_REGEX_REPLACE = Op(
    name="StaticRegexReplace",
    doc="""Replaces the matches of a regular expression in each string.

    A string is refused if its length times that of `rewrite` is above `max_string_bytes`.
    """,
    inputs=(_STRINGS,),
    outputs=(Output("output", "string", "The strings with their matches replaced."),),
    attrs=(
        _PATTERN,
        Attr("rewrite", "bytes", r"The new text. `\0` to `\9` are groups, and `\\` a backslash."),
        Attr("replace_global", "bool", "Replace every match, and not just the first.", True),
    ),
    shapes=lambda call: [call["input"].shape],
    equals=EQUALS,
    limits=(STRING_BYTES,),
)

STATIC_REGEX_FULL_MATCH = Op(
    name="StaticRegexFullMatch",
    doc="Tells which strings match a regular expression from end to end.",
    inputs=(_STRINGS,),
    outputs=(Output("output", "bool", "Whether each does."),),
    attrs=(_PATTERN,),
    shapes=lambda call: [call["input"].shape],
    equals=EQUALS,
)
