"""Slices, and other ops that only move elements."""

import numpy as np

from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Unsupported, Value
from ..lists import zero
from ..registry import lowers, simplifies
from .assertions import check

_END = np.iinfo(np.int64).max


def _entries(out: Emitter, vector: Value, positions: list[int]) -> Value:
    if vector.constant is not None:
        return out.constant(vector.constant[positions], np.int64)
    if vector.shape == (len(positions),):
        return out.cast(vector, "int64")
    return out.onnx("Gather", out.cast(vector, "int64"), positions)


def _bounds(
    out: Emitter, vector: Value, positions: list[int], mask: int, backwards: list[bool], whole: int
) -> Value:
    """Bounds for a slice whose backward axes are already reversed, so that `i` has become `~i`."""
    masked = np.array([bool(mask >> position & 1) for position in positions])
    if masked.all():
        return out.constant(np.full(len(positions), whole))
    bounds = _entries(out, vector, positions)
    if bounds.constant is not None:
        return out.constant(
            np.where(masked, whole, np.where(backwards, ~bounds.constant, bounds.constant))
        )
    if any(backwards):
        bounds = out.onnx("Where", backwards, out.onnx("Sub", np.int64(-1), bounds), bounds)
    return out.onnx("Where", masked, np.int64(whole), bounds) if masked.any() else bounds


@lowers("StridedSlice")
def lower_strided_slice(out: Emitter, node: Node) -> Value:
    x, begin, end, strides = node.inputs
    steps = strides.require_constant("the strides").tolist()
    masks = {
        name.removesuffix("_mask"): mask for name, mask in node.attrs.items() if "mask" in name
    }
    kinds = [
        next(
            (k for k in ("ellipsis", "new_axis", "shrink_axis") if masks[k] >> position & 1),
            "range",
        )
        for position in range(len(steps))
    ]
    ellipsis = kinds.index("ellipsis") if "ellipsis" in kinds else len(kinds)

    def axis_of(position: int, absent: str) -> int:
        """The axis in the input, which has no new axes, or in the result, which has no shrunk."""
        if position < ellipsis:
            return sum(kind != absent for kind in kinds[:position])
        return -sum(kind != absent for kind in kinds[position:])

    def positions_of(kind: str) -> list[int]:
        return [position for position in range(len(kinds)) if kinds[position] == kind]

    # ONNX clamps the bounds of a backward slice differently, so it is reversed first.
    if flipped := [axis_of(p, "new_axis") for p in positions_of("range") if steps[p] < 0]:
        starts, ends = [-1] * len(flipped), [-_END] * len(flipped)
        x = out.onnx("Slice", x, starts, ends, flipped, starts)
    whole = masks["begin"] & masks["end"]
    if cut := [p for p in positions_of("range") if abs(steps[p]) != 1 or not whole >> p & 1]:
        backwards = [steps[p] < 0 for p in cut]
        x = out.onnx(
            "Slice",
            x,
            _bounds(out, begin, cut, masks["begin"], backwards, 0),
            _bounds(out, end, cut, masks["end"], backwards, _END),
            [axis_of(p, "new_axis") for p in cut],
            [abs(steps[p]) for p in cut],
        )
    # From the inside out, so that the axes still to be removed keep their numbers.
    for position in sorted(
        positions_of("shrink_axis"), key=lambda p: -abs(axis_of(p, "new_axis") + 0.5)
    ):
        if begin.elements and isinstance(begin.elements[position], int):
            index = out.constant(begin.elements[position], np.int64)
        else:
            index = out.onnx("Gather", begin, np.int64(position))
        x = out.onnx("Gather", x, index, axis=axis_of(position, "new_axis"))
    added = [axis_of(position, "shrink_axis") for position in positions_of("new_axis")]
    return out.onnx("Unsqueeze", x, added) if added else x


@lowers("Slice")
def lower_slice(out: Emitter, node: Node) -> Value:
    """ONNX clamps a slice that TensorFlow refuses."""
    x, begin, size = node.inputs
    if begin.constant is not None and size.constant is not None and x.shape is not None:
        spans = list(zip(begin.constant.tolist(), size.constant.tolist(), x.shape, strict=True))
        if all(
            0 <= b <= b + max(n, 0) <= (dim if isinstance(dim, int) else 0) for b, n, dim in spans
        ):
            ends = [_END if n < 0 else b + n for b, n, _ in spans]
            return out.onnx("Slice", x, out.cast(begin, "int64"), ends)
    begin, size, shape = out.cast(begin, "int64"), out.cast(size, "int64"), out.onnx("Shape", x)
    end = out.onnx(
        "Where", out.onnx("Equal", size, np.int64(-1)), shape, out.onnx("Add", begin, size)
    )
    low = out.onnx("Concat", out.onnx("Sub", begin, begin), begin, end, axis=0)
    ordered = out.onnx("LessOrEqual", low, out.onnx("Concat", begin, end, shape, axis=0))
    check(out, ordered, f"{node.name}: the slice must lie within its input")
    return out.onnx("Slice", x, begin, end)


@simplifies("ZerosLike", "OnesLike")
def fill_like(builder: Builder, node: Node) -> Value | None:
    (x,) = node.inputs
    if x.dtype in ("variant", "undefined") or x.dtype.startswith("complex"):
        return None
    item = zero(x.dtype) if node.op == "ZerosLike" else np.ones_like(zero(x.dtype))
    return builder.add("Fill", builder.add("Shape", x), item)


@lowers("Fill", "BroadcastTo")
def lower_fill(out: Emitter, node: Node) -> Value:
    shape, item = node.inputs if node.op == "Fill" else node.inputs[::-1]
    return out.onnx("Expand", item, out.cast(shape, "int64"))


@lowers("Pad", "PadV2")
def lower_pad(out: Emitter, node: Node) -> Value:
    x, paddings, *filler = node.inputs
    if x.dtype == "string":
        raise Unsupported("strings cannot be padded")
    if paddings.constant is not None:
        pads = out.constant(paddings.constant.T.ravel(), np.int64)
    else:
        pads = out.onnx("Reshape", out.onnx("Transpose", out.cast(paddings, "int64")), [-1])
    dtype = {"int16": "int32", "uint16": "int32", "bfloat16": "float32"}.get(x.dtype, x.dtype)
    padded = out.onnx("Pad", out.cast(x, dtype), pads, *(out.cast(v, dtype) for v in filler))
    return out.cast(padded, x.dtype)
