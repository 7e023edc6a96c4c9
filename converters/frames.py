"""Reads TF1 control flow, made of Switch, Merge, Enter and Exit nodes, as branches and loops."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from . import control_flow
from .definitions import node_name
from .graph import ConversionError, Value
from .op_defs import NodeDef

if TYPE_CHECKING:
    from .importer import Scope

#: The predicates that a tensor is computed under, outermost first, each with the side taken.
Guards = tuple[tuple[str, bool], ...]


def _kind(node: NodeDef) -> str:
    return str(node.op).removeprefix("Ref")


def _data_inputs(node: NodeDef) -> list[str]:
    return [name for name in node.input if not name.startswith("^")]


class Frames:
    def __init__(self, nodes: Mapping[str, NodeDef]) -> None:
        self._nodes = nodes
        self._guards: dict[str, Guards] = {}
        self._readers: dict[str, list[NodeDef]] = defaultdict(list)
        self._merges = [node for node in nodes.values() if _kind(node) == "Merge"]
        self.present = bool(self._merges)
        for node in nodes.values() if self.present else ():
            for reference in _data_inputs(node):
                self._readers[node_name(reference)].append(node)

    def visit(self, scope: Scope, node: NodeDef) -> Sequence[Value] | None:
        """Imports the whole loop or conditional that `node` leaves, if it leaves one."""
        if _kind(node) == "Exit":
            self._import_loop(scope, self._producer(self._producer(node), 1))
        elif _kind(node) == "Merge":
            self._import_conditional(scope, node)
        return scope.outputs.get(node.name)

    def _producer(self, node: NodeDef, index: int = 0) -> NodeDef:
        return self._nodes[node_name(node.input[index])]

    def _reading(self, node: NodeDef, kind: str) -> list[NodeDef]:
        return [reader for reader in self._readers[node.name] if _kind(reader) == kind]

    def _loop_input(self, merge: NodeDef, kind: str) -> NodeDef:
        sides = (self._nodes[node_name(name)] for name in _data_inputs(merge))
        return next(side for side in sides if _kind(side) == kind)

    def _import_loop(self, scope: Scope, loop_condition: NodeDef) -> None:
        switches = self._reading(loop_condition, "Switch")
        merges = [self._producer(switch) for switch in switches]

        def enter(node: NodeDef) -> Value:
            for control in node.input[1:]:
                scope.visit(node_name(control))
            return scope.value(node.input[0])

        def within(values: Sequence[Value]) -> Scope:
            inner = scope.inner(lambda node: [enter(node)] if _kind(node) == "Enter" else None)
            for merge, switch, value in zip(merges, switches, values, strict=True):
                inner.outputs[merge.name] = inner.outputs[switch.name] = [value, value]
            return inner

        def body(values: Sequence[Value]) -> list[Value]:
            inner = within(values)
            steps = [self._loop_input(merge, "NextIteration") for merge in merges]
            inner.run(reference for step in steps for reference in step.input)
            return [inner.value(step.input[0]) for step in steps]

        entries = [self._loop_input(merge, "Enter") for merge in merges]
        frame = entries[0].attr["frame_name"].s
        for node in self._nodes.values():
            # What the loop reads from outside must be made outside.
            if _kind(node) == "Enter" and node.attr["frame_name"].s == frame:
                enter(node)
        results = control_flow.build_loop(
            scope.builder,
            [enter(entry) for entry in entries],
            lambda values: within(values).value(loop_condition.input[0]),
            body,
        )
        for switch, result in zip(switches, results, strict=True):
            scope.outputs |= {exit_.name: [result] for exit_ in self._reading(switch, "Exit")}

    def _predicate(self, switch: NodeDef) -> str:
        reference = str(switch.input[1])
        while (node := self._nodes[node_name(reference)]).op == "Identity":
            reference = node.input[0]
        return reference

    def _guards_of(self, reference: str) -> Guards:
        node = self._nodes.get(node_name(reference))
        if node is None or _kind(node) == "Enter":
            return ()
        if node.name not in self._guards:
            self._guards[node.name] = ()  # A loop's back edge comes here again.
            if _kind(node) == "Exit":
                entry = self._loop_input(self._producer(self._producer(node)), "Enter")
                inputs = entry.input
            else:
                inputs = node.input
            deepest = max((self._guards_of(name) for name in inputs), key=len, default=())
            self._guards[node.name] = deepest[:-1] if _kind(node) == "Merge" else deepest
        if _kind(node) == "Switch" and self._producer(node, 1).op != "LoopCond":
            return (*self._guards[node.name], (self._predicate(node), reference.endswith(":1")))
        return self._guards[node.name]

    def _sides(self, merge: NodeDef) -> tuple[str | None, dict[bool, str]]:
        """A Merge's predicate, and its input for each side."""
        guards = {name: self._guards_of(name)[-1:] for name in _data_inputs(merge)}
        sides = {guard[0][1]: name for name, guard in guards.items() if guard}
        predicates = {guard[0][0] for guard in guards.values() if guard}
        return (predicates.pop() if len(predicates) == 1 and len(sides) == 2 else None), sides

    def _import_conditional(self, scope: Scope, first: NodeDef) -> None:
        predicate, _ = self._sides(first)
        if predicate is None:
            raise ConversionError(f"Merge {first.name!r} does not join the two sides of a Switch")
        folder = first.name.rpartition("/")[0]
        merges = [
            merge
            for merge in self._merges
            if merge.name.rpartition("/")[0] == folder and self._sides(merge)[0] == predicate
        ]
        condition = scope.value(predicate)
        outer = scope.builder.block

        def boundary(node: NodeDef) -> list[Value] | None:
            is_switch = _kind(node) == "Switch" and self._predicate(node) == predicate
            if not is_switch and any(p == predicate for p, _ in self._guards_of(node.name)):
                return None
            # What the branch reads from outside must be made outside.
            with scope.builder.outside(outer):
                return [scope.value(node.input[0])] * 2 if is_switch else [*scope.visit(node.name)]

        def branch(side: bool) -> list[Value]:
            inner = scope.inner(boundary)
            return [inner.value(self._sides(merge)[1][side]) for merge in merges]

        results = control_flow.build_if(
            scope.builder, condition, partial(branch, True), partial(branch, False)
        )
        scope.outputs |= {merge.name: [value] for merge, value in zip(merges, results, strict=True)}
