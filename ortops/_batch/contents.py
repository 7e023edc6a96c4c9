"""What a model expects in a string input, judged by the op that first decodes it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import TYPE_CHECKING

from ortops.schemas import DOMAIN, Info
from ortops.schemas.declaration import TYPE_NAMES
from ortops.schemas.example.features import EXAMPLE_PARSERS, SEQUENCE_PARSERS
from ortops.schemas.graphs import shape_of, subgraphs
from ortops.schemas.packed_edges import packed_inputs, part_names

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto, NodeProto


class Contents(Enum):
    EXAMPLES = "serialized Examples"
    SEQUENCE_EXAMPLES = "serialized SequenceExamples"
    JSON = "Examples as JSON"
    IMAGES = "image files"
    BYTES = "raw bytes"
    TEXT = "text"


_DECODERS = {
    **dict.fromkeys(EXAMPLE_PARSERS, Contents.EXAMPLES),
    **dict.fromkeys(SEQUENCE_PARSERS, Contents.SEQUENCE_EXAMPLES),
    "DecodeBase64": Contents.TEXT,
    "DecodeImageV3": Contents.IMAGES,
    "DecodeJSONExample": Contents.JSON,
    "DecodeRaw": Contents.BYTES,
}


def model_inputs(model: ModelProto) -> dict[str, Info]:
    """The inputs as the signature had them: a packed one is a string, under its own name."""
    packed = {part: strings for strings in packed_inputs(model) for part in strings.parts}
    defaulted = {tensor.name for tensor in model.graph.initializer}
    inputs = {}
    for value in model.graph.input:
        if strings := packed.get(value.name):
            inputs[strings.name] = Info("string", strings.shape)
        elif value.name not in defaulted:
            dtype = TYPE_NAMES.get(value.type.tensor_type.elem_type, "unknown")
            inputs[value.name] = Info(dtype, shape_of(value.type))
    return inputs


def _downstream(graph: GraphProto, reached: set[str]) -> Iterator[NodeProto]:
    """The nodes that depend on the names in `reached`, in order. Their outputs are added to it."""
    for node in graph.node:
        depends = not reached.isdisjoint(node.input)
        for subgraph in subgraphs(node):
            if depends:
                reached.update(value.name for value in subgraph.input)
            yield from _downstream(subgraph, reached)
            depends |= any(value.name in reached for value in subgraph.output)
        if depends:
            reached.update(filter(None, node.output))
            yield node


def readers(model: ModelProto, name: str) -> list[NodeProto]:
    """The nodes that depend on a tensor or on a packed input, in order."""
    return list(_downstream(model.graph, {name, part_names(name)[0]}))


def decoders(nodes: Iterable[NodeProto]) -> list[tuple[Contents, NodeProto]]:
    """Those of the nodes that decode strings, each with what it expects."""
    return [
        (_DECODERS[n.op_type], n) for n in nodes if n.domain == DOMAIN and n.op_type in _DECODERS
    ]


def contents_of(nodes: Iterable[NodeProto]) -> Contents:
    """What the strings that have these readers hold."""
    return next((contents for contents, _ in decoders(nodes)), Contents.TEXT)
