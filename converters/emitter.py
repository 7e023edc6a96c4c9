"""Writes ONNX nodes. Each value is converted when it is first asked for, and never otherwise."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from onnx import GraphProto, NodeProto, helper

from ..schemas import Dim, Info, Op, OpError, checks, nodes
from ..schemas.declaration import TYPE_CODES
from . import op_defs, stock
from .builder import ANONYMOUS, Builder
from .graph import Block, Node, Unsupported, Value
from .registry import FUSIONS, LOWERINGS, Outcome
from .single_op import attrs_key

#: A branch or loop gets its own copy of a constant up to this size. ONNX Runtime prepares only
#: those that are local, and passes the others in again with each iteration.
_LOCAL_BYTES = 1 << 20


@dataclass(eq=False)
class _Scope:
    graph: GraphProto
    #: What the next stateful node must wait for.
    pending: list[str]
    constants: dict[Value, str] = field(default_factory=dict)
    made: dict[Any, list[Value]] = field(default_factory=dict)


def public_info(value: Value) -> Info:
    """What the model may say of a value. ONNX Runtime trusts it, so guesses are left out."""
    info = value.info
    if info.shape is None:
        return Info(info.dtype)
    return Info(info.dtype, tuple(None if str(d).startswith(ANONYMOUS) else d for d in info.shape))


class Emitter:
    """An input of a new node may be any value, TensorFlow's or emitted, or a NumPy constant."""

    def __init__(self, main: Block, graph: GraphProto, live: set[Value]) -> None:
        self.live = live
        #: The names of the nodes that cannot be converted, by op and reason.
        self.problems: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._constants = Builder()
        self._scope = self._main = _Scope(graph, [])
        self._scopes = {main: self._main}
        self._names: dict[Value, str] = {}
        self._replacements: dict[Value, Value] = {}
        self._lowered: set[Node] = set()
        self._taken: Counter[str] = Counter()
        self._described: set[str] = set()
        self._origin = "ortops"
        self._handlers = stock.Handlers()

    def constant(self, item: Any, dtype: Any = None) -> Value:
        return self._constants.constant(item, dtype)

    def onnx(self, op_type: str, *inputs: Any, **attrs: Any) -> Value:
        """A standard node with one output. None skips an optional input."""
        if op_type == "Gather" and (data := self._value(inputs[0])).dtype == "string":
            axis = attrs.get("axis", 0)
            if any(size != 1 for size in (data.shape or (None, None))[axis:][1:]):
                return self._gather_blocks_of_strings(data, self._value(inputs[1]), axis)
        return self.onnx_all(op_type, inputs, 1, **attrs)[0]

    def _gather_blocks_of_strings(self, data: Value, indices: Value, axis: int) -> Value:
        """ONNX Runtime's Gather copies only the first string of each block, and says nothing."""
        rows = self.onnx("Unsqueeze", self.cast(indices, "int64"), [-1])
        if axis == 0:
            return self.onnx("GatherND", data, rows)
        rank, added = data.require_rank("its input"), indices.require_rank("its indices")
        axis %= rank
        data = self.onnx("Transpose", data, perm=[axis, *range(axis), *range(axis + 1, rank)])
        order = [*range(added, added + axis), *range(added), *range(added + axis, added + rank - 1)]
        return self.onnx("Transpose", self.onnx("GatherND", data, rows), perm=order)

    def onnx_all(
        self, op_type: str, inputs: Sequence[Any], count: int, domain: str = "", **attrs: Any
    ) -> list[Value]:
        values = [None if x is None else self._value(x) for x in inputs]
        names = [self.name(x) if x else "" for x in values]
        key = (op_type, count, attrs_key(attrs), *names)
        if key not in self._scope.made:
            node = helper.make_node(op_type, names, [self.fresh() for _ in range(count)], **attrs)
            node.domain = domain
            self._scope.made[key] = self.append(node, _infer_standard(node, values))
        return self._scope.made[key]

    def op(self, op: Op, *inputs: Any, **attrs: Any) -> list[Value]:
        """A node of `ai.ortops`, from its declared inputs."""
        values = [self._value(x) for x in inputs]
        values[1:1] = [self.constant([], np.int64)] * op.binary
        names = [self.name(x) for x in values]
        # A stated `packed_shape` is what marks a node as able to read a packed input in place.
        attrs |= {"packed_shape": (-1,)} if op.binary else {}
        key = (op, attrs_key(attrs), *names)
        if op.stateful or key not in self._scope.made:
            try:
                infos = checks.infer(op, [x.info for x in values], attrs)
            except OpError as error:
                raise Unsupported(str(error)) from None
            after = self._scope.pending if op.stateful else []
            node = nodes.make_node(op, [*names, *after], [self.fresh() for _ in infos], attrs)
            self._scope.made[key] = outputs = self.append(node, infos)
            for value in (*values, *outputs):
                self.describe(value)
            if op.stateful:
                self._scope.pending = [node.output[0]]
        return self._scope.made[key]

    def cast(self, value: Value, dtype: str) -> Value:
        if value.dtype == dtype:
            return value
        if value.constant is not None:
            return self.constant(value.constant.astype(nodes.numpy_type(dtype)))
        if dtype == "int64" and value.rank in (0, 1) and (sizes := self.from_shapes(value)):
            return self.onnx("Squeeze", sizes) if value.rank == 0 else sizes
        return self.onnx("Cast", value, to=TYPE_CODES[dtype])

    def vector(self, value: Value) -> Value:
        """A scalar or a vector of integers as an int64 vector, as ONNX takes sizes and axes."""
        if value.constant is not None:
            return self.constant(value.constant.ravel(), np.int64)
        if sizes := self.from_shapes(value):
            return sizes
        value = self.cast(value, "int64")
        return value if value.rank == 1 else self.onnx("Reshape", value, [-1])

    def from_shapes(self, value: Value) -> Value | None:
        """Sizes read from the tensors that have them, without the arithmetic in between."""
        if not value.elements or not (sources := _size_sources(value)):
            return None
        if whole := next((x for x, _ in sources.values() if x.shape == value.elements), None):
            return self.onnx("Shape", whole)
        if not all(isinstance(size, int) or size in sources for size in value.elements):
            return None
        parts = []
        for size in value.elements:
            tensor, axis = sources.get(size, (None, 0))
            parts.append(
                self.onnx("Shape", tensor, start=axis, end=axis + 1)
                if tensor
                else self.constant([size], np.int64)
            )
        return self.onnx("Concat", *parts, axis=0) if len(parts) > 1 else parts[0]

    def bind(self, value: Value, emitted: Value) -> None:
        """Supplies another node's output, for a fusion that computes several nodes at once."""
        self._replacements.setdefault(value, emitted)

    def precede_state(self, value: Value) -> None:
        """Makes later stateful nodes wait for `value`."""
        self._scope.pending = [*self._scope.pending, self.name(value)]

    def fresh(self) -> str:
        self._taken[self._origin] += 1
        return f"{self._origin}#{self._taken[self._origin]}"

    def append(self, node: NodeProto, infos: Sequence[Info]) -> list[Value]:
        node.name = node.output[0]
        self._scope.graph.node.append(node)
        return [
            self.declare(name, Value(i.dtype, i.shape))
            for name, i in zip(node.output, infos, strict=True)
        ]

    def declare(self, name: str, value: Value) -> Value:
        self._names[value] = name
        return value

    def describe(self, value: Value) -> None:
        """States a value's type in the model, where ONNX Runtime could not infer it."""
        name = self.name(value)
        if (
            value.constant is None
            and name not in self._described
            and value.info.dtype in TYPE_CODES
        ):
            self._described.add(name)
            self._main.graph.value_info.append(nodes.to_value_info(name, public_info(value)))

    def name(self, value: Value) -> str:
        """The ONNX name of a value, which is converted now if it has not been."""
        if value.constant is not None:
            return self._initializer(value, value.constant)
        if value.node and value not in self._replacements:
            self.lower(value.node)
        if value in self._replacements:
            return self.name(self._replacements[value])
        if value not in self._names and not value.node:
            raise Unsupported("it cannot take a variable's or a table's handle")
        return self._names.get(value) or self._names.setdefault(value, self.fresh())

    def lower(self, node: Node) -> None:
        if node in self._lowered:
            return
        self._lowered.add(node)
        outer = self._scope, self._origin
        self._scope, self._origin = self._scopes[node.block], node.name
        try:
            outcome = self._apply_rules(node)
            results = [outcome] if isinstance(outcome, Value) else outcome or ()
            for output, result in zip(node.outputs, results, strict=False):
                self.bind(output, result)
        except Unsupported as reason:
            # An op that nobody defines has outputs of no type, which is not their readers' fault.
            if not (str(reason) and any(x.dtype == "undefined" for x in node.inputs)):
                self.problems[node.op, str(reason)].append(node.name)
            # What feeds the node is converted all the same, so that one message lists everything.
            for value in node.inputs:
                if value.node and value in self.live:
                    self.lower(value.node)
        finally:
            self._scope, self._origin = outer

    @contextmanager
    def subgraph(self, block: Block) -> Iterator[GraphProto]:
        """Nodes go into a new graph for the while."""
        outer = self._scope
        graph = helper.make_graph([], self.fresh(), [], [])
        self._scope = self._scopes[block] = _Scope(graph, outer.pending)
        try:
            yield graph
        finally:
            self._scope = outer

    def _value(self, item: Any) -> Value:
        return item if isinstance(item, Value) else self.constant(item)

    def _initializer(self, value: Value, array: nodes.Array) -> str:
        value = self.constant(array) if array.nbytes <= 1024 else value
        scope = self._scope if array.nbytes <= _LOCAL_BYTES else self._main
        if value not in scope.constants:
            scope.constants[value] = self.fresh()
            scope.graph.initializer.append(nodes.to_tensor(array, scope.constants[value]))
        return scope.constants[value]

    def _apply_rules(self, node: Node) -> Outcome:
        for rule in FUSIONS.get(node.op, ()):
            if (outcome := rule(self, node)) is not None:
                return outcome
        for value in itertools.chain(node.inputs, node.outputs):
            if value.dtype.startswith(("complex", "q")):
                raise Unsupported(f"the type {value.dtype} is not supported")
        for rule in LOWERINGS.get(node.op, ()):
            if (outcome := rule(self, node)) is not None:
                return outcome
        if node.problem is not None:
            raise Unsupported(node.problem)
        if declared := op_defs.declaration(node.op):
            return self.op(declared, *node.inputs, **op_defs.declared_attrs(declared, node.attrs))
        return self._handlers.apply(self, node)


def _size_sources(value: Value) -> dict[Dim, tuple[Value, int]]:
    """The tensor and axis that each symbol in a value's elements was read from."""
    if value.elements is None or value.node is None:
        return {}
    if value.node.op in ("Shape", "Size"):
        tensor = value.node.inputs[0]
        return {
            d: (tensor, axis) for axis, d in enumerate(tensor.shape or ()) if isinstance(d, str)
        }
    return {size: source for x in value.node.inputs for size, source in _size_sources(x).items()}


def _infer_standard(node: NodeProto, inputs: Sequence[Value | None]) -> list[Info]:
    given = {name: x for name, x in zip(node.input, inputs, strict=True) if x}
    if any(x.info.dtype not in TYPE_CODES for x in given.values()):
        return [Info("undefined")] * len(node.output)
    schema = onnx.defs.get_schema(node.op_type, nodes.STANDARD_OPSETS[node.domain], node.domain)
    small = {
        n: x.constant for n, x in given.items() if x.constant is not None and x.constant.size <= 64
    }
    try:
        types = onnx.shape_inference.infer_node_outputs(
            schema,
            node,
            {name: nodes.to_type(x.info) for name, x in given.items()},
            {name: nodes.to_tensor(array, name) for name, array in small.items()},
        )
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
        raise Unsupported(f"ONNX's {node.op_type} refuses it: {error}") from None
    return [nodes.to_info(types.get(name, onnx.TypeProto())) for name in node.output]
