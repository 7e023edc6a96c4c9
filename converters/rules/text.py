"""Text ops that are forms of others, and what is known of their sizes."""

from ...schemas.text.regex import STATIC_REGEX_FULL_MATCH, STATIC_REGEX_REPLACE
from ...schemas.text.string_joins import STRING_JOIN
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Value
from ..registry import lowers, simplifies


@simplifies("UnicodeDecodeWithOffsets")
def an_offset_for_each_code_point(builder: Builder, node: Node) -> None:
    node.outputs[2].shape = node.outputs[1].shape


@simplifies("StringSplit", "StringSplitV2")
def relate_split_sizes(builder: Builder, node: Node) -> None:
    indices, values, shape = node.outputs
    indices.shape = (values.info.dim(0), 2)
    shape.elements = (node.inputs[0].info.dim(0), None)


@lowers("Add", "AddV2")
def add_strings(out: Emitter, node: Node) -> list[Value] | None:
    """Unlike StringJoin, it broadcasts."""
    a, b = node.inputs
    if a.dtype != "string":
        return None
    if () not in (a.shape, b.shape) and (a.shape is None or a.shape != b.shape):
        a = out.onnx("Expand", a, out.onnx("Shape", b))
        b = out.onnx("Expand", b, out.onnx("Shape", a))
    return out.op(STRING_JOIN, a, b)


@lowers("RegexReplace")
def replace_by_constant_pattern(out: Emitter, node: Node) -> list[Value]:
    strings, pattern, rewrite = node.inputs
    return out.op(
        STATIC_REGEX_REPLACE,
        strings,
        pattern=pattern.require_constant("the pattern").item(),
        rewrite=rewrite.require_constant("the rewrite").item(),
        replace_global=node.attrs["replace_global"],
    )


@lowers("RegexFullMatch")
def match_constant_pattern(out: Emitter, node: Node) -> list[Value]:
    strings, pattern = node.inputs
    text = pattern.require_constant("the pattern").item()
    return out.op(STATIC_REGEX_FULL_MATCH, strings, pattern=text)
