"""Choices, checks and casts whose outcome the range of their input settles."""

from ..builder import Builder
from ..graph import Node, Value
from ..patterns import anything, match, op
from ..ranges import bounds, fits
from ..registry import simplifies


@simplifies("Select", "SelectV2")
def foregone_choice(builder: Builder, node: Node) -> Value | None:
    condition, if_true, if_false = node.inputs
    found = bounds(condition)
    if not found or found.low != found.high:
        return None
    chosen = if_true if found.low else if_false
    return chosen if chosen.shape is not None and chosen.shape == node.outputs[0].shape else None


@simplifies("Assert")
def foregone_assertion(builder: Builder, node: Node) -> list[Value] | None:
    return [] if bounds(node.inputs[0]) == (1, 1) else None


@simplifies("Cast")
def exact_detour(builder: Builder, node: Node) -> Value | None:
    """Keras passes ids through floats."""
    earlier = node.inputs[0].made_by("Cast")
    found = earlier and bounds(earlier.inputs[0])
    if earlier and found and fits(found, node.inputs[0].dtype) and fits(found, node.attrs["DstT"]):
        return builder.add("Cast", earlier.inputs[0], DstT=node.attrs["DstT"])
    return None


@simplifies("Add", "AddV2")
def added_zeros(builder: Builder, node: Node) -> Value | None:
    result = node.outputs[0]
    for kept, other in (node.inputs, node.inputs[::-1]):
        keeps_shape = kept.shape is not None and other.shape in ((), kept.shape)
        if result.dtype.startswith("int") and keeps_shape and bounds(other) == (0, 0):
            return kept
    return None


@simplifies("Minimum")
def equal_limits(builder: Builder, node: Node) -> Value | None:
    """How `tf.math.bincount` arrives at a size that it was given."""
    result = node.outputs[0]
    found = match(op("Minimum", "size", op("Maximum", "size", anything)), result)
    return found["size"] if found and result.shape == () and "int" in result.dtype else None
