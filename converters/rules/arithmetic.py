"""Elementwise arithmetic that tf2onnx lacks, or gets wrong for some values."""

from functools import partial, reduce
from typing import Any

import numpy as np

from ...schemas import FLOATS, nodes
from ..emitter import Emitter
from ..graph import Node, Unsupported, Value
from ..registry import lowers
from .assertions import check

#: ONNX Runtime's Where lacks these types, and gets wider ones instead.
_WHERE_TYPES = {
    "bool": "uint8",
    "bfloat16": "float32",
    "uint32": "int64",
    "uint64": "int64",
} | dict.fromkeys(("int8", "int16", "uint16"), "int32")


def number(out: Emitter, value: Any, like: Value) -> Value:
    return out.constant(value, nodes.numpy_type(like.dtype))


def where(out: Emitter, condition: Value, a: Value, b: Value) -> Value:
    dtype = _WHERE_TYPES.get(a.dtype, a.dtype)
    return out.cast(out.onnx("Where", condition, out.cast(a, dtype), out.cast(b, dtype)), a.dtype)


def _is_zero(out: Emitter, x: Value) -> Value:
    return out.onnx("Equal", x, number(out, 0, x))


def _is_negative(out: Emitter, x: Value) -> Value:
    return out.onnx("Less", x, number(out, 0, x))


@lowers("Select", "SelectV2")
def lower_select(out: Emitter, node: Node) -> Value:
    """tf2onnx multiplies by the condition, which lets a NaN through from the side not taken."""
    condition, a, b = node.inputs
    if node.op == "Select" and condition.rank != 0:
        extra = node.outputs[0].require_rank("its result") - condition.require_rank("its condition")
        if extra:
            condition = out.onnx("Unsqueeze", condition, list(range(1, 1 + extra)))
    return where(out, condition, a, b)


@lowers("AddN")
def lower_sum_of_tensors(out: Emitter, node: Node) -> Value:
    if node.inputs[0].dtype in FLOATS:
        return out.onnx("Sum", *node.inputs)
    return reduce(partial(out.onnx, "Add"), node.inputs)


def _divide_integers(out: Emitter, node: Node) -> Value:
    x, y = node.inputs
    divisor, sign = y, None
    # The processor traps on a division by 0, and on the least integer divided by -1.
    if y.constant is None or (y.constant <= 0).any():
        check(out, out.cast(y, "bool"), f"{node.name}: integer division by zero")
        traps = _is_zero(out, y)
        if x.dtype.startswith("int"):
            traps = out.onnx("Or", traps, out.onnx("Equal", y, number(out, -1, y)))
        divisor, sign = (
            where(out, traps, number(out, 1, y), y),
            where(out, traps, y, number(out, 1, y)),
        )
    if node.op == "FloorMod":
        return out.onnx("Mod", x, divisor)
    quotient = out.onnx("Div", x, divisor)
    if node.op in ("Mod", "TruncateMod", "FloorDiv"):
        remainder = out.onnx("Sub", x, out.onnx("Mul", quotient, divisor))
        if node.op != "FloorDiv":
            return remainder
        rounded_up = out.onnx("Not", out.onnx("Equal", remainder, out.onnx("Mod", x, divisor)))
        quotient = out.onnx("Sub", quotient, out.cast(rounded_up, x.dtype))
    return out.onnx("Mul", quotient, sign) if sign else quotient


@lowers("Div", "RealDiv", "TruncateDiv", "FloorDiv", "Mod", "TruncateMod", "FloorMod")
def lower_division(out: Emitter, node: Node) -> Value:
    x, y = node.inputs
    if "int" in x.dtype:
        return _divide_integers(out, node)
    if node.op.endswith("Mod"):
        remainder = out.onnx("Mod", x, y, fmod=1)
        if node.op != "FloorMod":
            return remainder
        opposite = out.onnx("Xor", _is_negative(out, remainder), _is_negative(out, y))
        shifted = out.onnx("And", opposite, out.cast(remainder, "bool"))
        return where(out, shifted, out.onnx("Add", remainder, y), remainder)
    if node.op in ("Div", "RealDiv") and y.constant is not None and y.dtype in FLOATS:
        # As TensorFlow's graph optimiser does. The last bit decides a later floor, such as the one
        # that gives `resize_with_pad` its size.
        with np.errstate(all="ignore"):
            return out.onnx("Mul", x, np.reciprocal(y.constant))
    quotient = out.onnx("Div", x, y)
    if node.op == "TruncateDiv":
        return where(
            out,
            _is_negative(out, quotient),
            out.onnx("Ceil", quotient),
            out.onnx("Floor", quotient),
        )
    return out.onnx("Floor", quotient) if node.op == "FloorDiv" else quotient


@lowers("DivNoNan", "MulNoNan", "Xdivy", "Xlogy", "Xlog1py")
def lower_guarded_by_zero(out: Emitter, node: Node) -> Value:
    x, y = node.inputs
    guard = y if node.op.endswith("NoNan") else x
    if node.op.startswith("Xlog"):
        y = out.onnx("Log", y) if node.op == "Xlogy" else _near_zero(out, "Log1p", y)
    result = out.onnx("Div" if node.op in ("DivNoNan", "Xdivy") else "Mul", x, y)
    return where(out, _is_zero(out, guard), number(out, 0, x), result)


def _near_zero(out: Emitter, op: str, x: Value) -> Value:
    """Log1p or Expm1. Adding the 1 in float64 keeps the digits that matter to a float32."""
    wide, one = out.cast(x, "float64"), np.float64(1)
    if op == "Log1p":
        result = out.onnx("Log", out.onnx("Add", wide, one))
    else:
        result = out.onnx("Sub", out.onnx("Exp", wide), one)
    if x.dtype == "float64":
        half = np.float64(-0.5 if op == "Log1p" else 0.5)
        series = out.onnx("Add", x, out.onnx("Mul", out.onnx("Mul", x, x), half))
        result = where(out, out.onnx("Less", out.onnx("Abs", x), np.float64(1e-5)), series, result)
    return out.cast(result, x.dtype)


@lowers("Log1p", "Expm1")
def lower_near_zero(out: Emitter, node: Node) -> Value:
    return _near_zero(out, node.op, node.inputs[0])


@lowers("Erfc")
def lower_erfc(out: Emitter, node: Node) -> Value:
    (x,) = node.inputs
    return out.onnx("Sub", number(out, 1, x), out.onnx("Erf", x))


@lowers("Atan2")
def lower_atan2(out: Emitter, node: Node) -> Value:
    y, x = node.inputs
    if x.dtype != "float32":
        raise Unsupported("only float32 converts")

    def negative(value: Value) -> Value:
        """True for -0 as well."""
        return _is_negative(out, out.onnx("Add", value, out.onnx("Reciprocal", value)))

    height, width = out.onnx("Abs", y), out.onnx("Abs", x)
    # 0/0 and inf/inf have angles of their own.
    slope = where(
        out,
        out.onnx("Equal", height, width),
        out.onnx("Sign", height),
        out.onnx("Div", height, width),
    )
    angle = out.onnx("Atan", slope)
    angle = where(out, negative(x), out.onnx("Sub", np.float32(np.pi), angle), angle)
    return where(out, negative(y), out.onnx("Neg", angle), angle)


@lowers("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
def lower_batch_norm(out: Emitter, node: Node) -> Value | None:
    """A product and a sum, which ONNX Runtime folds into a convolution before them."""
    x, scale, offset, mean, variance = node.inputs
    if node.attrs["is_training"] or any(y in out.live for y in node.outputs[1:]):
        return None
    deviation = out.onnx("Sqrt", out.onnx("Add", variance, np.float32(node.attrs["epsilon"])))
    factor = out.onnx("Div", scale, deviation)
    terms = [factor, out.onnx("Sub", offset, out.onnx("Mul", mean, factor))]
    if (layout := node.attrs["data_format"]).startswith(b"NC"):
        terms = [out.onnx("Unsqueeze", term, list(range(1, len(layout) - 1))) for term in terms]
    return out.cast(
        out.onnx("Add", out.onnx("Mul", out.cast(x, "float32"), terms[0]), terms[1]), x.dtype
    )
