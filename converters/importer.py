"""Walks a model's NodeDefs into the typed graph, inlining its functions."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..schemas import Info, Shape
from ..schemas.nodes import Array
from . import control_flow, op_defs
from .builder import Builder, refined
from .definitions import node_name, reachable, stateful_names, stateful_nodes
from .frames import Frames
from .graph import ConversionError, Graph, Table, Value
from .op_defs import NodeDef, decode_attr
from .sources import Source
from .state import STATE_OPS, Place, read_capture, read_state

_IDENTITIES = {
    *("Identity", "IdentityN", "RefIdentity", "Snapshot", "StopGradient", "PreventGradient"),
    *("PlaceholderWithDefault", "DeepCopy", "DebugIdentityV2", "GuaranteeConst", "Print"),
}
#: Nodes that change nothing a served model can show.
_IGNORED = {"NoOp", "PrintV2", "DisableCopyOnRead"}
_CALLS = ("PartitionedCall", "StatefulPartitionedCall")
#: The ops that importing resolves, so that no rule ever sees them.
STRUCTURAL_OPS = {
    *(*_IDENTITIES, *_IGNORED, *_CALLS, *STATE_OPS, "Const", "Placeholder"),
    *("If", "StatelessIf", "Case", "StatelessCase", "While", "StatelessWhile"),
    *("Switch", "Merge", "Enter", "Exit", "NextIteration", "LoopCond"),
}
#: An op that nobody defines is taken to have this many outputs, so that the walk can go on.
_UNKNOWN_OUTPUTS = 32


@dataclass(frozen=True)
class _Model:
    builder: Builder
    functions: Mapping[str, Any]
    state: Mapping[Place, Value]
    #: The names of the stateful ops, and of the functions that run one.
    stateful: Collection[str]


def _attrs(node: NodeDef) -> dict[str, Any]:
    return {name: decode_attr(value) for name, value in node.attr.items() if name[0] != "_"}


def _stated_shapes(node: NodeDef) -> list[Shape]:
    stated = decode_attr(node.attr["_output_shapes"]) if "_output_shapes" in node.attr else ()
    return [None if s is None else tuple(None if n < 0 else n for n in s) for s in stated]


class Scope:
    """The main graph or one call of a function: its NodeDefs, and the values made of them."""

    def __init__(
        self,
        model: _Model,
        nodes: Mapping[str, NodeDef],
        given: Mapping[str, Value],
        function: str = "",
        frames: Frames | None = None,
    ) -> None:
        self.builder, self.nodes = model.builder, nodes
        self._model, self._given, self._function = model, given, function
        self._frames = frames or Frames(nodes)
        self.outputs: dict[str, Sequence[Value]] = {}
        #: Gives the outputs of the nodes at the edge of a TF1 branch or loop.
        self.boundary: Callable[[NodeDef], Sequence[Value] | None] = lambda node: None

    def inner(self, boundary: Callable[[NodeDef], Sequence[Value] | None]) -> Scope:
        scope = Scope(self._model, self.nodes, self._given, self._function, self._frames)
        scope.boundary = boundary
        return scope

    def run(self, references: Iterable[str]) -> None:
        """Imports what `references` need, keeping the file's order among stateful nodes."""
        references = list(references)
        if not self._frames.present:
            references = [f"^{n.name}" for n in reachable(self.nodes, references, self._given)]
        for reference in references:
            if reference not in self._given:
                self.visit(node_name(reference))

    def value(self, reference: str) -> Value:
        if given := self._given.get(reference) or self._given.get(f"{reference}:0"):
            return given
        name, *path = reference.split(":")
        outputs, index = self.visit(name), int(path[-1]) if path else 0
        if len(path) == 2:
            index += self._first_output(self.nodes[name], path[0])
        if index >= len(outputs):
            raise ConversionError(f"the graph has no tensor named {reference!r}")
        return outputs[index]

    def visit(self, name: str) -> Sequence[Value]:
        if name in self._given or (self._is_fed(name) and name not in self.outputs):
            return [self.value(name)]
        if name not in self.outputs:
            if name not in self.nodes:
                raise ConversionError(f"the graph has no node named {name!r}")
            node = self.nodes[name]
            outputs = self.boundary(node)
            outputs = self._frames.visit(self, node) if outputs is None else outputs
            self.outputs[name] = self._import(node) if outputs is None else outputs
        return self.outputs[name]

    def _is_fed(self, name: str) -> bool:
        return f"{name}:0" in self._given and self.nodes[name].op.startswith("Placeholder")

    def _first_output(self, node: NodeDef, argument: str) -> int:
        function = self._model.functions.get(node.op)
        op_def = function.signature if function else op_defs.find_op_def(node.op)
        if not op_def:
            return 0
        attrs = op_defs.complete_attrs(op_def, _attrs(node), ())
        types = op_defs.argument_types(op_def.output_arg, attrs)
        return sum(len(types[name]) for name in list(types)[: list(types).index(argument)])

    def _import(self, node: NodeDef) -> Sequence[Value]:
        for reference in node.input:
            if reference.startswith("^"):
                self.visit(reference[1:])
        if node.op in STATE_OPS:
            return [self._model.state[self._function, node.name]]
        inputs = [self.value(name) for name in node.input if not name.startswith("^")]
        builder, attrs, stated = self.builder, _attrs(node), _stated_shapes(node)
        builder.origin = node.name
        if node.op == "Const":
            return [builder.constant(attrs["value"])]
        if node.op in _IGNORED or (node.op.startswith("Write") and node.op.endswith("Summary")):
            return []
        if node.op in _IDENTITIES:
            # `set_shape` leaves no trace but the stated shapes.
            for value, shape in zip(inputs, stated * builder.trusts_stated_shapes, strict=False):
                if value.node and value.node.block is builder.block:
                    value.shape = builder.named(refined(value.shape, shape))
            return inputs
        if node.op in _CALLS or node.op in self._model.functions:
            return self._call(attrs["f"].name if node.op in _CALLS else node.op, inputs)
        if (outputs := self._control_flow(node.op, inputs, attrs)) is not None:
            return outputs
        if node.op != "Placeholder" and op_defs.find_op_def(node.op):
            return builder.add_all(node.op, inputs, attrs, stated)
        unknown = builder.node(node.op, inputs, [Info("undefined")] * _UNKNOWN_OUTPUTS)
        unknown.problem = "it is not one of the inputs" if node.op == "Placeholder" else ""
        if node.op != "Placeholder":
            builder.block.effects.append(unknown)
        return unknown.outputs

    def _control_flow(
        self, op: str, inputs: Sequence[Value], attrs: Mapping[str, Any]
    ) -> Sequence[Value] | None:
        def branch(function: Any) -> Callable[[], Sequence[Value]]:
            return partial(self._call, function.name, inputs[1:])

        match op.removeprefix("Stateless"):
            case "If":
                branches = branch(attrs["then_branch"]), branch(attrs["else_branch"])
                return control_flow.build_if(self.builder, inputs[0], *branches)
            case "Case":
                cases = [branch(function) for function in attrs["branches"]]
                return control_flow.build_case(self.builder, inputs[0], cases)
            case "While":
                return control_flow.build_loop(
                    self.builder,
                    inputs,
                    lambda values: self._call(attrs["cond"].name, values)[0],
                    partial(self._call, attrs["body"].name),
                )
        return None

    def _call(self, name: str, arguments: Sequence[Value]) -> list[Value]:
        function = self._model.functions[name]
        signature, nodes = function.signature, {node.name: node for node in function.node_def}
        given = {x.name: value for x, value in zip(signature.input_arg, arguments, strict=True)}
        results = [function.ret[output.name] for output in signature.output_arg]
        stateful = stateful_nodes(function.node_def, self._model.stateful)
        scope, origin = Scope(self._model, nodes, given, name), self.builder.origin
        scope.run([*stateful, *sorted(function.control_ret.values()), *results])
        values = [scope.value(result) for result in results]
        self.builder.origin = origin
        return values


def _frozen(builder: Builder, contents: Array | Table, is_handle: bool) -> Value:
    held = contents if isinstance(contents, Table) else builder.constant(contents)
    if is_handle or isinstance(held, Table):
        return Value("resource", (), resource=held)
    return held


def _input_info(nodes: Mapping[str, NodeDef], tensor: str) -> Info:
    """From the graph, because a SignatureDef may be wrong."""
    name, _, index = tensor.partition(":")
    if name not in nodes:
        raise ConversionError(f"the graph has no node named {name!r}")
    node = nodes[name]
    attrs, op_def = _attrs(node), op_defs.find_op_def(node.op)
    dtypes = op_def and op_defs.flat_types(
        op_def.output_arg, op_defs.complete_attrs(op_def, attrs, ())
    )
    if not dtypes or int(index) >= len(dtypes):
        raise ConversionError(f"the type of the input {tensor!r} cannot be told")
    shape = dict(enumerate(_stated_shapes(node))).get(int(index), attrs.get("shape"))
    if node.op.startswith("Placeholder") and attrs.get("shape"):
        shape = attrs["shape"]
    return Info(dtypes[int(index)], shape)


def _parameters(source: Source, nodes: Mapping[str, NodeDef]) -> list[Value]:
    infos = {key: _input_info(nodes, tensor) for key, tensor in source.inputs.items()}
    values = []
    for key, info in infos.items():
        shape, stem = info.shape, key.replace("+", "_")
        if shape is None and info.dtype == "string":
            shape = (None,)  # Records and documents come in batches, and a parser needs the rank.
        if shape is not None:
            names = [f"{stem}_{axis}" for axis in range(len(shape))]
            names[:1] = ["batch" if len(infos) == 1 else f"{stem}_batch"]
            pairs = zip(shape, names, strict=False)
            shape = tuple(name if size in (None, -1) else size for size, name in pairs)
        values.append(Value(info.dtype, shape))
    return values


def import_model(source: Source) -> Graph:
    builder = Builder()
    nodes = {node.name: node for node in source.graph_def.node}
    builder.block.parameters = _parameters(source, nodes)
    given = dict(zip(source.inputs.values(), builder.block.parameters, strict=True))
    for name, tensor in source.captures.items():
        is_handle = tensor.dtype.name == "resource"
        given[f"{name}:0"] = _frozen(builder, read_capture(name, tensor), is_handle)

    wanted = [*source.targets, *source.outputs.values()]
    state = {
        (function, name): _frozen(
            builder, contents, bool(function) or nodes[name].op == "VarHandleOp"
        )
        for (function, name), contents in read_state(
            source, reachable(nodes, wanted, given)
        ).items()
    }
    functions = {f.signature.name: f for f in source.graph_def.library.function}
    scope = Scope(_Model(builder, functions, state, stateful_names(source.graph_def)), nodes, given)
    scope.run(wanted)
    builder.block.results = [scope.value(tensor) for tensor in source.outputs.values()]
    return Graph(builder.block, list(source.inputs), list(source.outputs))
