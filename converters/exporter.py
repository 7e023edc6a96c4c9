"""Makes the whole ONNX model of a graph, or says all that stands in the way."""

from collections.abc import Mapping, Sequence

import onnx
from onnx import helper

from ..schemas import DOMAIN, all_ops, nodes, packed_edges
from ..schemas.declaration import TYPE_CODES
from ..schemas.graphs import all_graphs, all_nodes, drop_unused_initializers, subgraphs
from .chunking import chunk_gathering_loops
from .emitter import Emitter, public_info
from .graph import ConversionError, Graph
from .liveness import mark_live


def _report(problems: Mapping[tuple[str, str], Sequence[str]]) -> str:
    lines = ["the model cannot be converted; these ops are not supported:"]
    for (op, reason), names in sorted(problems.items()):
        others = f" and {len(names) - 1} more" * (len(names) > 1)
        lines.append(f"  {op} (node {names[0]!r}{others})" + f": {reason}" * bool(reason))
    return "\n".join(lines)


def _reaching_binary_ops(graph: onnx.GraphProto) -> set[str]:
    """The names of all tensors that the bytes of a binary input may come from."""
    ops = all_ops()
    producers = {name: node for node in all_nodes(graph) for name in node.output}
    ours = (node for node in all_nodes(graph) if node.domain == DOMAIN)
    pending = [node.input[0] for node in ours if ops[node.op_type].binary]
    for node in all_nodes(graph):
        producers |= {x.name: node for subgraph in subgraphs(node) for x in subgraph.input}
    reaching: set[str] = set()
    while pending:
        name = pending.pop()
        if name not in reaching and (producer := producers.get(name)):
            pending += producer.input
            pending += [y.name for subgraph in subgraphs(producer) for y in subgraph.output]
        reaching.add(name)
    return reaching


def _name_outputs(main: onnx.GraphProto, graph: Graph, tensors: Sequence[str]) -> None:
    """Renames each result to its key, or adds an Identity where it has another role too."""
    produced = {name for node in main.node for name in node.output}
    renames: dict[str, str] = {}
    for key, tensor, value in zip(graph.output_names, tensors, graph.block.results, strict=True):
        if key in graph.input_names and key != tensor:
            key += packed_edges.OUTPUT_SUFFIX
        if tensor in produced and tensor not in renames:
            renames[tensor] = key
        elif key != tensor:
            main.node.append(helper.make_node("Identity", [tensor], [key], name=key))
        main.output.append(nodes.to_value_info(key, public_info(value)))
    for node in all_nodes(main):
        node.input[:] = [renames.get(name, name) for name in node.input]
        node.output[:] = [renames.get(name, name) for name in node.output]
    for value_info in main.value_info:
        value_info.name = renames.get(value_info.name, value_info.name)


def _distribute_value_info(main: onnx.GraphProto) -> None:
    """Moves each entry to the graph that makes its tensor, where ONNX Runtime looks for it."""
    described = {
        value.name: value for value in (main.value_info.pop() for _ in list(main.value_info))
    }
    for graph in all_graphs(main):
        outputs = {value.name for value in graph.output}
        made = (name for node in graph.node for name in node.output if name not in outputs)
        graph.value_info.extend(described[name] for name in made if name in described)


def export(graph: Graph, plain_strings: bool) -> onnx.ModelProto:
    block = graph.block
    edges = zip(
        [*graph.input_names, *graph.output_names], [*block.parameters, *block.results], strict=True
    )
    unfit = [(key, value.dtype) for key, value in edges if value.info.dtype not in TYPE_CODES]
    model = nodes.make_model(helper.make_graph([], "main", [], []))
    out = Emitter(block, model.graph, mark_live(block))
    for key, value in zip(graph.input_names, block.parameters, strict=True):
        out.declare(key, value)
    for effect in block.effects:
        out.lower(effect)
    tensors = [out.name(value) for value in block.results if not value.resource]
    if out.problems:
        raise ConversionError(_report(out.problems))
    if unfit or len(tensors) < len(block.results):
        listed = ", ".join(f"{key} is {dtype}" for key, dtype in unfit) or "one is a resource"
        raise ConversionError(f"inputs and outputs must be tensors that ONNX has: {listed}")

    for key, value in zip(graph.input_names, block.parameters, strict=True):
        model.graph.input.append(nodes.to_value_info(key, public_info(value)))
    _name_outputs(model.graph, graph, tensors)
    _distribute_value_info(model.graph)
    chunk_gathering_loops(model.graph)
    strings = {value.name for value in model.graph.input if packed_edges.is_string(value)}
    if not plain_strings and (binary := strings & _reaching_binary_ops(model.graph)):
        packed_edges.pack_inputs(model, binary)
    drop_unused_initializers(model.graph)
    return model
