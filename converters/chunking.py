"""Runs the loops that gather rows in sequences a chunk of iterations at a time.

ONNX Runtime copies a sequence to add an item, so one that grew for a whole loop would take
quadratic time. Each chunk gathers its own short sequence, and adds one item to the loop's.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper

from ..schemas import DOMAIN, all_ops, nodes
from ..schemas.graphs import all_nodes, subgraphs

_CHUNK = 64


class _Writer:
    def __init__(self, name: str) -> None:
        self.graph = helper.make_graph([], name, [], [])

    def _fresh(self, label: object) -> str:
        return f"{self.graph.name}/{label}"

    def input(self, like: ValueInfoProto) -> str:
        return self.graph.input.add(
            name=self._fresh(f"in{len(self.graph.input)}"), type=like.type
        ).name

    def integer(self, number: int) -> str:
        tensor = nodes.to_tensor(np.array(number, np.int64), self._fresh(number))
        self.graph.initializer.append(tensor)
        return tensor.name

    def add_all(self, op_type: str, inputs: Sequence[str], count: int, **attrs: Any) -> list[str]:
        names = [self._fresh(f"{len(self.graph.node)}.{index}") for index in range(count)]
        self.graph.node.append(helper.make_node(op_type, inputs, names, names[0], **attrs))
        return names

    def add(self, op_type: str, *inputs: str, **attrs: Any) -> str:
        return self.add_all(op_type, inputs, 1, **attrs)[0]

    def finish(self, results: Sequence[str], like: Sequence[ValueInfoProto]) -> GraphProto:
        for name, value in zip(results, like, strict=True):
            self.graph.output.add(name=name, type=value.type)
        return self.graph


def _is_sequence(value: ValueInfoProto) -> bool:
    return value.type.HasField("sequence_type")


def _element_type(value: ValueInfoProto) -> int:
    return value.type.tensor_type.elem_type


def _body_from(start: str, body: GraphProto, may_stop: bool) -> GraphProto:
    """The body, counting from `start`. If it may stop, it also carries whether it goes on."""
    shifted = GraphProto()
    shifted.CopyFrom(body)
    counter, condition = body.input[0].name, body.output[0].name
    shifted.input[0].name = f"{counter}/in_chunk"
    shifted.node.insert(0, helper.make_node("Add", [start, shifted.input[0].name], [counter]))
    if may_stop:
        shifted.node.append(helper.make_node("Identity", [condition], [f"{condition}/last"]))
        shifted.input.insert(2, ValueInfoProto(name=f"{condition}/before", type=body.input[1].type))
        shifted.output.insert(1, ValueInfoProto(name=f"{condition}/last", type=body.input[1].type))
    return shifted


def _chunk_graph(loop: NodeProto, body: GraphProto, stacks: Sequence[ValueInfoProto]) -> GraphProto:
    """The body of a loop over chunks, which carries `stacks` in place of stacking."""
    trips, condition, *initial = loop.input
    may_stop = body.output[0].name != body.input[1].name
    out = _Writer(f"{loop.name}/chunk")
    variables = [*body.input[2:], *stacks]
    chunk, _, *before = (out.input(value) for value in (*body.input[:2], *variables))
    size = out.integer(_CHUNK)
    start = out.add("Mul", chunk, size)
    left = out.add("Sub", trips or out.integer(2**63 - 1), start)
    # A chunk after the first is reached only if the condition, which was true, still is.
    inputs = [out.add("Min", left, size), *[condition] * (1 + may_stop)]
    for value, first, current in zip(body.input[2:], initial, before, strict=False):
        inputs.append(first if _is_sequence(value) else current)
    inner = _body_from(start, body, may_stop)
    parts = out.add_all("Loop", inputs, may_stop + len(variables), body=inner)
    goes_on = out.add("And", parts.pop(0) if may_stop else condition, out.add("Less", size, left))
    for index, value in enumerate(variables):
        if index < len(initial) and _is_sequence(value):
            parts[index] = out.add("ConcatFromSequence", parts[index], axis=0)
        if _is_sequence(value):
            parts[index] = out.add("SequenceInsert", before[index], parts[index])
    return out.finish([goes_on, *parts], [body.input[1], *variables])


def _in_chunks(loop: NodeProto, body: GraphProto, results: Sequence[ValueInfoProto]) -> GraphProto:
    out, carried = _Writer(f"{loop.name}/chunked"), len(loop.input) - 2
    types = [_element_type(value) for value in results[carried:]]
    stacks = [helper.make_tensor_sequence_value_info("", dtype, None) for dtype in types]
    empties = [out.add("SequenceEmpty", dtype=dtype) for dtype in types]
    # One chunk always runs, so that there is something to join.
    always = out.add("Cast", out.integer(1), to=TensorProto.BOOL)
    inputs = ["", always, *loop.input[2:], *empties]
    ends = out.add_all("Loop", inputs, len(results), body=_chunk_graph(loop, body, stacks))
    joined = [out.add("ConcatFromSequence", stack, axis=0) for stack in ends[carried:]]
    return out.finish([*ends[:carried], *joined], results)


def _rewritten(loop: NodeProto, body: GraphProto) -> GraphProto:
    """Nodes that make the loop's outputs."""
    stacked = body.output[len(body.input) - 1 :]
    results = [*body.input[2:]]
    results += [helper.make_tensor_value_info("", _element_type(y), None) for y in stacked]
    chunked = _in_chunks(loop, body, results)
    ours = (all_ops()[node.op_type] for node in all_nodes(body) if node.domain == DOMAIN)
    # A short loop is faster as it is. With state in it, though, it must not exist twice.
    if not loop.input[0] or any(op.stateful for op in ours):
        for result, name in zip(chunked.output, loop.output, strict=True):
            maker = next(node for node in chunked.node if result.name in node.output)
            maker.output[list(maker.output).index(result.name)] = name
        return chunked
    whole, out = _Writer(f"{loop.name}/whole"), _Writer(f"{loop.name}/choice")
    short = whole.finish(whole.add_all("Loop", loop.input, len(results), body=body), results)
    is_long = out.add("Greater", loop.input[0], out.integer(_CHUNK))
    out.add("If", is_long, then_branch=chunked, else_branch=short)
    out.graph.node[-1].output[:] = loop.output
    return out.graph


def chunk_gathering_loops(graph: GraphProto) -> None:
    for position in reversed(range(len(graph.node))):
        node = graph.node[position]
        for inner in subgraphs(node):
            chunk_gathering_loops(inner)
        if node.op_type == "Loop" and any(map(_is_sequence, (body := node.attribute[0].g).input)):
            replacement = _rewritten(node, body)
            graph.initializer.extend(replacement.initializer)
            del graph.node[position]
            for offset, new in enumerate(replacement.node):
                graph.node.insert(position + offset, new)
