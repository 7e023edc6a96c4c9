from .. import Attr, Call, Input, Op, Output, Shape, add, multiply


def _packed_shapes(call: Call) -> list[Shape]:
    shape = call["strings"].shape
    if shape is None:
        return [(None,), (None,), (None,)]
    return [(None,), (add(multiply(*shape), 1),), (len(shape),)]


PACK_STRINGS = Op(
    name="PackStrings",
    doc="""Lays a string tensor out as bytes and offsets, which every host can read exactly.

    String `i`, in row-major order, is `data[offsets[i]:offsets[i + 1]]`.
    """,
    inputs=(Input("strings", "string", "The strings."),),
    outputs=(
        Output("data", "uint8", "The bytes of all strings."),
        Output("offsets", "int64", "Where each string starts, then the byte count."),
        Output("shape", "int64", "The shape of `strings`."),
    ),
    attrs=(
        Attr(
            "terminated",
            "bool",
            "Append a NUL to each string. A host can split text at those faster than by offsets.",
            default=False,
        ),
    ),
    shapes=_packed_shapes,
    tensorflow=False,
)

UNPACK_STRINGS = Op(
    name="UnpackStrings",
    doc="""Makes a string tensor from bytes and offsets, which every host can write exactly.

    The offsets start at 0, never decrease, and end at the byte count. Anything else is an error.
    """,
    inputs=(Input("data", "string", "The bytes of all strings.", binary=True),),
    outputs=(Output("strings", "string", "The strings, in the shape `packed_shape`."),),
    shapes=lambda call: [call["data"].shape],
    tensorflow=False,
)
