from .. import INDICES, Attr, Call, Input, Op, Output, Shape
from ..ragged._shared import EQUALS, STRING_BYTES

_SEPARATOR = Attr("separator", "bytes", "What goes between the strings.", default=b"")
_JOINED = (Output("output", "string", "The joined strings."),)


def _elementwise_shapes(call: Call) -> list[Shape]:
    shapes = [info.shape for info in call.variadic]
    return [next((shape for shape in shapes if shape), None if None in shapes else ())]


def _reduced_shapes(call: Call) -> list[Shape]:
    shape, axes = call["inputs"].shape, call["reduction_indices"].value
    if shape is None or axes is None or not all(isinstance(axis, int) for axis in axes):
        return [None]
    sizes = [
        (1,) * call.attrs["keep_dims"] if axis in axes or axis - len(shape) in axes else (size,)
        for axis, size in enumerate(shape)
    ]
    return [sum(sizes, ())]


def _segment_shapes(call: Call) -> list[Shape]:
    shape, ids, count = call["inputs"].shape, call["segment_ids"].shape, call["num_segments"].value
    if shape is None or ids is None:
        return [None]
    return [(count[0] if count else None, *shape[len(ids) :])]


STRING_JOIN = Op(
    name="StringJoin",
    doc="Joins string tensors element by element. All have one shape, or are scalars.",
    inputs=(
        Input("inputs", "string", "The tensors, of which there is at least one.", variadic=True),
    ),
    outputs=_JOINED,
    attrs=(_SEPARATOR,),
    shapes=_elementwise_shapes,
    equals=EQUALS,
    limits=(STRING_BYTES,),
)

REDUCE_JOIN = Op(
    name="ReduceJoin",
    doc="Joins the strings of a tensor along some of its axes, one axis after another.",
    inputs=(
        Input("inputs", "string", "The strings."),
        Input("reduction_indices", "int32", "The axes, in the order to join them.", rank=(0, 1)),
    ),
    outputs=_JOINED,
    attrs=(Attr("keep_dims", "bool", "Keep those axes, with the size 1.", False), _SEPARATOR),
    shapes=_reduced_shapes,
    equals=EQUALS,
    limits=(STRING_BYTES,),
)

UNSORTED_SEGMENT_JOIN = Op(
    name="UnsortedSegmentJoin",
    doc="""Joins the strings of each segment, in their order.

    As in TensorFlow, the empty strings at the start of a segment add no separator.
    """,
    inputs=(
        Input("inputs", "string", "The strings."),
        Input("segment_ids", "Tindices", "The segments, in the shape that `inputs` starts with."),
        Input("num_segments", "Tnumsegments", "The number of segments.", rank=0),
    ),
    outputs=_JOINED,
    types={"Tindices": INDICES, "Tnumsegments": INDICES},
    attrs=(_SEPARATOR,),
    shapes=_segment_shapes,
    equals=EQUALS,
    limits=(STRING_BYTES,),
)
