from .. import FLOATS, Attr, Call, Input, Op, Output, Shape
from ..sparse._sizes import stated_size

_SIZES = {"bool": 1, "int8": 1, "uint8": 1, "int16": 2, "uint16": 2, "int32": 4, "int64": 8}
_SIZES |= {"bfloat16": 2, **dict(zip(FLOATS, (2, 4, 8), strict=True))}
_OUTPUT = Output("output", "out_type", "The numbers of each string, along one more axis.")
_ATTRS = (
    Attr("out_type", "type", "The type of the numbers."),
    Attr("little_endian", "bool", "Whether a number's lowest byte comes first.", default=True),
)


def _with_axis(shape: Shape, count: int | None) -> list[Shape]:
    return [None if shape is None else (*shape, count)]


def _padded_shapes(call: Call) -> list[Shape]:
    length, size = stated_size(call["fixed_length"]), _SIZES[call.attrs["out_type"]]
    return _with_axis(
        call["input_bytes"].shape, length // size if isinstance(length, int) else None
    )


DECODE_RAW = Op(
    name="DecodeRaw",
    doc="Reads the bytes of equally long strings as numbers.",
    inputs=(Input("bytes", "string", "The strings.", binary=True),),
    outputs=(_OUTPUT,),
    types={"out_type": tuple(_SIZES)},
    attrs=_ATTRS,
    shapes=lambda call: _with_axis(call["bytes"].shape, None),
    equals="TensorFlow 2.22",
)

DECODE_PADDED_RAW = Op(
    name="DecodePaddedRaw",
    doc="Cuts strings, or pads them with zeros, to one length, and reads their bytes as numbers.",
    inputs=(
        Input("input_bytes", "string", "The strings.", binary=True),
        Input("fixed_length", "int32", "The length, in bytes.", rank=0),
    ),
    outputs=(_OUTPUT,),
    types={"out_type": tuple(name for name in _SIZES if name != "bool")},
    attrs=_ATTRS,
    shapes=_padded_shapes,
    equals="TensorFlow 2.22",
)
