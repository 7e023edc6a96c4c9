"""Assertions. Those that the graph itself settles have folded to true, and are dropped."""

import numpy as np

from ...schemas.control.assertion import ASSERT
from ..builder import Builder, refined
from ..emitter import Emitter
from ..graph import Node, Value
from ..registry import lowers, simplifies


def check(out: Emitter, condition: Value, message: str) -> None:
    """Fails the run unless all of `condition` is true, before any later stateful node runs."""
    out.precede_state(out.op(ASSERT, condition, message=message)[0])


@simplifies("Assert")
def settled_assertion(builder: Builder, node: Node) -> list[Value] | None:
    condition, *data = node.inputs
    if condition.constant is not None and condition.constant.all():
        return []
    # Only the message's fixed parts are kept, so that nothing is computed for the others.
    node.inputs = [condition, *(x for x in data if x.constant is not None)]
    return None


@lowers("Assert")
def lower_assertion(out: Emitter, node: Node) -> list[Value]:
    condition, *data = node.inputs
    while (reduction := condition.made_by("All")) and condition.shape == ():
        condition = reduction.inputs[0]
    texts = (item for x in data for item in x.require_constant("a message").ravel()[:8].tolist())
    parts = (
        item.decode(errors="replace") if isinstance(item, bytes) else str(item) for item in texts
    )
    check(out, condition, f"{node.name}: {' '.join(' '.join(parts).split()) or 'assertion failed'}")
    return []


@simplifies("CheckNumerics", "CheckNumericsV2")
def check_numerics(builder: Builder, node: Node) -> Value:
    message = node.attrs["message"] + b": the tensor has NaN or infinite values"
    builder.add_all("Assert", [builder.add("IsFinite", node.inputs[0]), message], {})
    return node.inputs[0]


@simplifies("EnsureShape")
def ensure_shape(builder: Builder, node: Node) -> Value | None:
    value, wanted = node.inputs[0], node.attrs["shape"]
    if wanted is None or (
        value.rank == len(wanted)
        and refined(value.shape, wanted) == value.shape == node.outputs[0].shape
    ):
        return value
    message = f"a tensor must have the shape {[None if n < 0 else n for n in wanted]}".encode()
    holds = builder.add("Equal", builder.add("Rank", value), np.int32(len(wanted)))
    builder.add_all("Assert", [holds, message], {})
    if fixed := [axis for axis, size in enumerate(wanted) if size >= 0]:
        sizes = builder.add("GatherV2", builder.add("Shape", value), np.array(fixed), np.int32(0))
        holds = builder.add("Equal", sizes, np.array(wanted, np.int32)[fixed])
        builder.add_all("Assert", [holds, message], {})
    return None


@lowers("EnsureShape")
def lower_ensure_shape(out: Emitter, node: Node) -> Value:
    return node.inputs[0]
