from .. import TENSOR_TYPES, Attr, Input, Limit, Op, Output

MAX_FORMAT_WIDTH = Limit("max_format_width", 4096, "AsString's `width` and `precision`.")

AS_STRING = Op(
    name="AsString",
    doc="""Formats each element as C's `printf` does, whatever the locale.

    A bool is always `true` or `false`. A string is only padded.
    """,
    inputs=(Input("input", "T", "The values."),),
    outputs=(Output("output", "string", "Their text."),),
    types={"T": TENSOR_TYPES},
    attrs=(
        Attr("precision", "int", "A float's digits after the point. Negative means 6.", default=-1),
        Attr("scientific", "bool", "Format floats with `%e`.", default=False),
        Attr("shortest", "bool", "Format floats with `%g`.", default=False),
        Attr("width", "int", "The least number of bytes.", default=-1),
        Attr(
            "fill",
            "string",
            "A flag of `printf`.",
            default="",
            allowed=("", " ", "+", "-", "0", "#"),
        ),
    ),
    shapes=lambda call: [call["input"].shape],
    equals="TensorFlow 2.22",
    limits=(MAX_FORMAT_WIDTH,),
)
