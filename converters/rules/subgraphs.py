"""Branches and loops."""

from collections.abc import Sequence

import onnx
from onnx import helper

from ...schemas import Info, nodes
from ...schemas.declaration import TYPE_CODES
from ..control_flow import UNBOUNDED
from ..emitter import Emitter, public_info
from ..graph import Block, Node, Unsupported, Value
from ..registry import lowers


def _value_info(name: str, value: Value) -> onnx.ValueInfoProto:
    info = public_info(value)
    if info.dtype in TYPE_CODES:
        return nodes.to_value_info(name, info)
    if info.dtype.startswith("sequence of "):
        return helper.make_tensor_sequence_value_info(
            name, TYPE_CODES[info.dtype.split()[-1]], info.shape
        )
    if info.dtype == "variant":
        raise Unsupported("a list or a variant passes through it in a way that ONNX cannot express")
    return onnx.ValueInfoProto(name=name)


def _subgraph(
    out: Emitter, block: Block, parameters: Sequence[Value], results: Sequence[Value]
) -> onnx.GraphProto:
    with out.subgraph(block) as graph:
        for parameter in parameters:
            graph.input.append(
                _value_info(out.name(out.declare(out.fresh(), parameter)), parameter)
            )
        for effect in block.effects:
            out.lower(effect)
        for result in results:
            name = out.name(result)
            # A subgraph must make each of its outputs itself, and each only once.
            made = any(name in node.output for node in graph.node) or (
                not graph.output and result in parameters  # A loop's condition can pass through.
            )
            if not made or any(name == output.name for output in graph.output):
                graph.node.append(helper.make_node("Identity", [name], [name := out.fresh()]))
            graph.output.append(_value_info(name, result))
    return graph


def _finish(
    out: Emitter, node: Node, proto: onnx.NodeProto, used: Sequence[Value | None]
) -> list[Value]:
    proto.output.extend(out.fresh() for _ in used)
    results = out.append(proto, [value.info if value else Info("bool", ()) for value in used])
    for value, result in zip(used, results, strict=True):
        if value:
            out.bind(value, result)
    if any(block.effects for block in node.blocks):
        out.precede_state(results[0])
    return []


@lowers("If")
def lower_if(out: Emitter, node: Node) -> list[Value]:
    condition = out.name(node.inputs[0])
    used = [value for value in node.outputs if value in out.live]
    then, otherwise = (
        _subgraph(out, block, [], [block.results[y.index] for y in used] or [out.constant(True)])
        for block in node.blocks
    )
    proto = helper.make_node("If", [condition], [], then_branch=then, else_branch=otherwise)
    return _finish(out, node, proto, [*used] or [None])


@lowers("Loop")
def lower_loop(out: Emitter, node: Node) -> list[Value]:
    (body,) = node.blocks
    trip_count, condition, *initial = node.inputs
    carried = [i for i in range(len(initial)) if body.parameters[1 + i] in out.live]
    stacked = [y.index for y in node.outputs[len(initial) :] if y in out.live]
    inputs = [
        "" if trip_count.equals(UNBOUNDED) else out.name(trip_count),
        out.name(condition),
        *(out.name(initial[i]) for i in carried),
    ]
    running = Value("bool", ())
    parameters = [body.parameters[0], running, *(body.parameters[1 + i] for i in carried)]
    results = [body.results[1 + i] for i in (*carried, *stacked)] or [running]
    goes_on = running if body.results[0].equals(True) else body.results[0]
    proto = helper.make_node(
        "Loop", inputs, [], body=_subgraph(out, body, parameters, [goes_on, *results])
    )
    used: list[Value | None] = [node.outputs[i] for i in (*carried, *stacked)]
    if not used:
        used = [Value("bool", (None,))]
    return _finish(out, node, proto, used)
