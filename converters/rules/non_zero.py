"""NonZeroWithValue, whose padding is most of its work and is usually trimmed off unread."""

from ...schemas.indexing.non_zero import (
    NON_ZERO_WITH_VALUE,
    NON_ZERO_WITH_VALUE_SHAPE,
    NON_ZERO_WITH_VALUE_SHAPE_V2,
)
from ..emitter import Emitter
from ..graph import Node, Value
from ..registry import lowers

_TRIMS = (NON_ZERO_WITH_VALUE_SHAPE.name, NON_ZERO_WITH_VALUE_SHAPE_V2.name)


@lowers(NON_ZERO_WITH_VALUE.name)
def without_padding(out: Emitter, node: Node) -> list[Value] | None:
    for padded in node.outputs[:2]:
        if padded in node.block.results or not all(
            reader.op in _TRIMS and list(reader.inputs) == node.outputs
            for reader in padded.consumers
        ):
            return None
    output_type = node.attrs["output_type"]
    return out.op(NON_ZERO_WITH_VALUE, *node.inputs, output_type=output_type, padded=False)
