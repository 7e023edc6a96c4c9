"""Reductions. tf2onnx and ONNX Runtime both take integers through floats, which loses digits."""

import math

import numpy as np

from ..emitter import Emitter
from ..graph import Node, Value
from ..registry import lowers
from .assertions import check


def _axes(node: Node) -> list[int]:
    x, axes = node.inputs
    rank = x.require_rank("its input")
    return sorted({axis % rank for axis in axes.require_constant("the axes").ravel().tolist()})


def _sum_of_integers(out: Emitter, x: Value, axes: list[int]) -> Value:
    """The last of the running sums, after a 0 that stands for an empty axis."""
    x = out.cast(x, "int64")
    for axis in axes:
        padded = out.onnx("Pad", x, [1, 0], None, [axis])
        x = out.onnx("Gather", out.onnx("CumSum", padded, np.int64(axis)), [-1], axis=axis)
    return x


def _count(out: Emitter, x: Value, axes: list[int]) -> Value:
    sizes = [(x.shape or ())[axis] for axis in axes]
    if all(isinstance(size, int) for size in sizes):
        return out.constant(math.prod(size for size in sizes if isinstance(size, int)), np.int64)
    return out.onnx("ReduceProd", out.onnx("Gather", out.onnx("Shape", x), axes), keepdims=0)


def _holds_small_numbers(x: Value) -> bool:
    """Sizes and flags, whose sums and products a float64 holds exactly."""
    cast = x.made_by("Cast")
    return x.elements is not None or bool(
        x.made_by("Shape") or (cast and cast.inputs[0].dtype == "bool")
    )


@lowers("Sum", "Mean", "Prod")
def lower_reduction(out: Emitter, node: Node) -> Value | None:
    x, keep = node.inputs[0], node.attrs["keep_dims"]
    is_integer = "int" in x.dtype
    if not is_integer and (x.shape is None or node.inputs[1].constant is None or node.op != "Mean"):
        axes_input = out.vector(node.inputs[1])
        return out.onnx(f"Reduce{node.op}", x, axes_input, keepdims=keep, noop_with_empty_axes=1)
    axes = _axes(node)
    if not is_integer:
        count = _count(out, x, axes)
        if count.constant is not None and count.constant > 0:
            return out.onnx("ReduceMean", x, axes, keepdims=keep)
        # The mean of nothing is NaN, where ONNX Runtime gives 0.
        return out.onnx(
            "Div", out.onnx("ReduceSum", x, axes, keepdims=keep), out.cast(count, x.dtype)
        )
    if node.op == "Prod":
        return _product_of_integers(out, x, axes, keep)
    if _holds_small_numbers(x):
        total = out.onnx("ReduceSum", out.cast(x, "int64"), axes, keepdims=keep)
    else:
        total = _sum_of_integers(out, x, axes)
        total = total if keep else out.onnx("Squeeze", total, axes)
    if node.op == "Mean":
        total = out.onnx("Div", total, out.onnx("Max", _count(out, x, axes), np.int64(1)))
    return out.cast(total, x.dtype)


def _product_of_integers(out: Emitter, x: Value, axes: list[int], keep: bool) -> Value:
    product = out.onnx("ReduceProd", out.cast(x, "int64"), axes, keepdims=keep)
    if not _holds_small_numbers(x):
        exact = out.onnx("Less", out.onnx("Abs", out.cast(product, "float64")), np.float64(2**53))
        check(out, exact, "a product of integers must be below 2^53")
    return out.cast(product, x.dtype)


@lowers("TopKV2")
def lower_top_k(out: Emitter, node: Node) -> list[Value]:
    x, k = node.inputs
    count = out.vector(k)
    wide = (
        x
        if x.dtype in ("int64", "float32", "float64")
        else out.cast(x, "int64" if "int" in x.dtype else "float32")
    )
    results = out.onnx_all("TopK", [wide, count], 2)
    return [out.cast(result, y.dtype) for result, y in zip(results, node.outputs, strict=True)]
