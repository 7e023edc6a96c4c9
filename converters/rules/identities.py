"""Nodes that turn out to change nothing."""

from ..builder import Builder
from ..graph import Node, Value
from ..registry import simplifies


@simplifies("Cast")
def needless_cast(builder: Builder, node: Node) -> Value | None:
    value, dtype = node.inputs[0], node.attrs["DstT"]
    if value.dtype == dtype:
        return value
    earlier = value.made_by("Cast")
    if earlier and (earlier.inputs[0].dtype, value.dtype) == ("int32", "int64"):
        return builder.add("Cast", earlier.inputs[0], DstT=dtype)
    return None


@simplifies("Minimum", "Maximum", "LogicalAnd", "LogicalOr")
def idempotent(builder: Builder, node: Node) -> Value | None:
    a, b = node.inputs
    if node.op.startswith("Logical"):
        neutral = node.op == "LogicalAnd"
        for constant, other in ((a, b), (b, a)):
            if constant.equals(neutral):
                return other
            if constant.equals(not neutral) and other.shape == ():
                return constant
    return a if a is b else None


@simplifies("All", "Any", "Sum", "Prod", "Max", "Min", "Mean")
def reduction_over_nothing(builder: Builder, node: Node) -> Value | None:
    value, axes = node.inputs
    return value if axes.equals([]) or value.shape == () else None


@simplifies("Transpose")
def needless_transpose(builder: Builder, node: Node) -> Value | None:
    value, order = node.inputs
    if order.constant is None:
        return None
    if (earlier := value.made_by("Transpose")) and earlier.inputs[1].constant is not None:
        return builder.add(
            "Transpose", earlier.inputs[0], earlier.inputs[1].constant[order.constant]
        )
    return value if order.equals(list(range(order.constant.size))) else None


@simplifies("Tile")
def needless_tile(builder: Builder, node: Node) -> Value | None:
    value, multiples = node.inputs
    return value if multiples.equals([1] * (value.rank or 0)) else None


@simplifies("StridedSlice")
def only_row(builder: Builder, node: Node) -> Value | None:
    """The row of a tensor that was made of that one row."""
    whole, begin, _, _ = node.inputs
    added = whole.made_by("ExpandDims")
    picks_row = node.attrs["shrink_axis_mask"] == 1 and (begin.equals([0]) or begin.equals([-1]))
    return added.inputs[0] if added and added.inputs[1].equals(0) and picks_row else None
