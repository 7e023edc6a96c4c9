"""Walks over a GraphDef's nodes and functions."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from ..schemas import all_ops
from .graph import ConversionError
from .op_defs import NodeDef


def node_name(reference: str) -> str:
    """The node behind `name`, `^name`, `name:1` or `name:output:1`."""
    return reference.lstrip("^").partition(":")[0]


def reachable(
    nodes: Mapping[str, NodeDef], references: Iterable[str], stop: Collection[str] = ()
) -> list[NodeDef]:
    """The nodes that `references` depend on, in their file's order, but none behind `stop`."""
    seen: set[str] = set()
    pending = list(references)
    while pending:
        reference = pending.pop()
        name = node_name(reference)
        if name in seen or name in stop or reference in stop or f"{reference}:0" in stop:
            continue
        if name not in nodes:
            raise ConversionError(f"the graph has no node named {name!r}")
        seen.add(name)
        pending += nodes[name].input
    return [node for name, node in nodes.items() if name in seen]


def _callees(node: NodeDef) -> list[str]:
    """The node's op, which may be a function, and the functions in its attributes."""
    attributes = (f for value in node.attr.values() for f in (value.func, *value.list.func))
    return [node.op, *(function.name for function in attributes)]


def called_functions(graph_def: Any, nodes: Iterable[NodeDef]) -> Iterator[Any]:
    """The functions that these nodes call, directly or not."""
    library = {function.signature.name: function for function in graph_def.library.function}
    pending = list(nodes)
    while pending:
        node = pending.pop()
        for name in _callees(node):
            if function := library.pop(name, None):
                pending += function.node_def
                yield function


def stateful_nodes(nodes: Iterable[NodeDef], stateful: Collection[str]) -> list[str]:
    """The nodes that run one of the `stateful` ops or functions.

    Ascend does not mark its cache and queue ops as stateful, so no function lists them as nodes
    that must run, and a call, loop or branch around one passes for stateless.
    """
    return [node.name for node in nodes if any(name in stateful for name in _callees(node))]


def stateful_names(graph_def: Any) -> set[str]:
    """The declared ops that are stateful, and the functions that run one, directly or not."""
    names = {op.name for op in all_ops().values() if op.stateful and op.tensorflow}
    while found := [
        function.signature.name
        for function in graph_def.library.function
        if function.signature.name not in names and stateful_nodes(function.node_def, names)
    ]:
        names.update(found)
    return names
