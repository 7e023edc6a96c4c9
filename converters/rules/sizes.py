"""Arithmetic on shapes, which is done while converting as far as the symbols allow."""

import math
from collections import Counter

import numpy as np

from ...schemas import Dim, add, multiply
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Value
from ..registry import fuses, lowers, simplifies


@simplifies("Shape")
def shape_elements(builder: Builder, node: Node) -> None:
    node.outputs[0].elements = node.inputs[0].shape


@simplifies("ShapeN")
def separate_shapes(builder: Builder, node: Node) -> list[Value]:
    return [builder.add("Shape", x, out_type=node.attrs["out_type"]) for x in node.inputs]


@simplifies("Rank")
def rank(builder: Builder, node: Node) -> Value:
    return builder.add("Size", builder.add("Shape", node.inputs[0]))


@simplifies("Size")
def size_elements(builder: Builder, node: Node) -> None:
    if (shape := node.inputs[0].shape) is not None:
        node.outputs[0].elements = (multiply(*shape),)


@simplifies("Prod")
def product_of_sizes(builder: Builder, node: Node) -> None:
    sizes, result = node.inputs[0], node.outputs[0]
    if sizes.elements and sizes.rank == 1 and result.shape == () and _are_sizes(sizes.elements):
        result.elements = (multiply(*sizes.elements),)


@fuses("StridedSlice", "Pack", "ConcatV2", "GatherV2", "Slice", "Cast", "Prod")
def read_sizes_directly(out: Emitter, node: Node) -> Value | None:
    result = node.outputs[0]
    if result.rank not in (0, 1) or not (sizes := out.from_shapes(result)):
        return None
    return out.cast(out.onnx("Squeeze", sizes) if result.rank == 0 else sizes, result.dtype)


def _are_sizes(elements: tuple[Dim, ...]) -> bool:
    return all(isinstance(element, str) or (element or 0) >= 0 for element in elements)


def _combined(op: str, a: Dim, b: Dim) -> Dim:
    if op == "Mul":
        return multiply(a, b)
    if op == "Sub":
        return 0 if a == b else add(a, -b) if isinstance(b, int) else None
    if op in ("Minimum", "Maximum"):
        return (
            a
            if a == b or (op == "Maximum" and b == 0)
            else b
            if op == "Maximum" and a == 0
            else None
        )
    return add(a, b) if isinstance(b, int) else add(b, a) if isinstance(a, int) else None


@simplifies("Add", "AddV2", "Sub", "Mul", "Minimum", "Maximum")
def arithmetic_on_sizes(builder: Builder, node: Node) -> None:
    """A symbol is never negative, so a result that might be is left unknown."""
    a, b = node.inputs
    if a.elements and b.elements and a.shape == b.shape:
        pairs = list(zip(a.elements, b.elements, strict=True))
        results = tuple(_combined(node.op, x, y) for x, y in pairs)
        if None not in results:
            node.outputs[0].elements = results


@simplifies("Equal", "NotEqual", "LessEqual", "GreaterEqual", "Less", "Greater")
def comparison_of_sizes(builder: Builder, node: Node) -> Value | None:
    a, b = node.inputs
    reflexive = node.op in ("Equal", "LessEqual", "GreaterEqual")
    shape = node.outputs[0].shape
    if a.elements and b.elements and a.shape == b.shape == shape:
        sizes = [size for size in shape or () if isinstance(size, int)]
        low, high = (a, b) if node.op in ("LessEqual", "Greater") else (b, a)
        never_negative = low.equals(0) and _are_sizes(high.elements or ())
        if a.elements == b.elements or (never_negative and node.op not in ("Equal", "NotEqual")):
            return builder.constant(np.full(sizes, reflexive))
    return None


def _factors(dims: tuple[Dim, ...]) -> tuple[int, Counter[Dim]]:
    numbers = [dim for dim in dims if isinstance(dim, int) and dim != -1]
    return math.prod(numbers), Counter(dim for dim in dims if isinstance(dim, str))


def _reshaped(node: Node) -> tuple[Dim, ...] | None:
    """A Reshape's result, where the symbols show that it cannot fail. None is one free size."""
    source, target = node.inputs[0].shape, node.inputs[1].elements
    if source is None or target is None or node.inputs[1].rank != 1:
        return None
    (count, symbols), (wanted, wanted_symbols) = _factors(source), _factors(target)
    if -1 not in target:
        return target if (count, symbols) == (wanted, wanted_symbols) else None
    if wanted == 0 or count % wanted or wanted_symbols - symbols:
        return None
    free = multiply(count // wanted, *(symbols - wanted_symbols).elements())
    return tuple(free if dim == -1 else dim for dim in target)


@simplifies("Reshape")
def simplify_reshape(builder: Builder, node: Node) -> Value | None:
    if (shape := _reshaped(node)) is None:
        return None
    node.outputs[0].shape = builder.named(shape)
    return node.inputs[0] if shape == node.inputs[0].shape else None


@lowers("Reshape")
def lower_reshape(out: Emitter, node: Node) -> Value:
    data, target = node.inputs
    if (shape := _reshaped(node)) is not None and 0 not in shape:
        unknown = [axis for axis, dim in enumerate(shape) if not isinstance(dim, int)]
        if len(unknown) <= 1:
            return out.onnx(
                "Reshape",
                data,
                out.constant([d if isinstance(d, int) else -1 for d in shape], np.int64),
            )
        if all((data.shape or ())[axis : axis + 1] == (shape[axis],) for axis in unknown):
            # In ONNX, a 0 copies the input's size.
            return out.onnx(
                "Reshape", data, np.array([d if isinstance(d, int) else 0 for d in shape])
            )
    return out.onnx("Reshape", data, out.vector(target), allowzero=1)


@simplifies("ConcatV2")
def concatenation_shape(builder: Builder, node: Node) -> Value | None:
    """The other sizes must all be equal, even if their symbols are not."""
    *parts, axis = node.inputs
    result, first = node.outputs[0], parts[0].shape
    if axis.constant is not None and first and result.shape and len(first) == len(result.shape):
        joined = int(axis.constant) % len(first)
        pairs = enumerate(zip(result.shape, first, strict=True))
        result.shape = tuple(a if i == joined or isinstance(a, int) else b for i, (a, b) in pairs)
    return parts[0] if len(parts) == 1 else None
