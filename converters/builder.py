"""Makes the graph's nodes: typed, simplified, folded, and merged with their equals."""

import hashlib
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..schemas import Dim, Info, OpError, Shape, all_ops, checks
from ..schemas.nodes import Array, type_of
from ..schemas.onnx_schema import MAX_VALUE_SIZE
from . import op_defs, single_op, symbols
from .graph import Block, Node, Unsupported, Value
from .registry import SIMPLIFICATIONS

#: Folding may make a constant this large out of smaller ones.
_FOLDED_ELEMENTS = 1 << 14
#: TensorFlow calls these stateful, but they only read tables and variables, which are frozen.
_READERS = ("LookupTableFind", "LookupTableSize", "ReadVariable", "ResourceGather")
#: Symbols that start with this stand for sizes that only the data settles.
ANONYMOUS = "?"


def as_array(item: Any) -> Array:
    return np.asarray(item, object if isinstance(item, bytes) else None)


def refined(shape: Shape, other: Shape) -> Shape:
    """`shape`, with what `other` adds to it. Where they contradict each other, `shape` stands."""
    if shape is None or other is None or len(shape) != len(other):
        return other if shape is None else shape
    return tuple(
        b if a is None or (isinstance(a, str) and isinstance(b, int) and b >= 0) else a
        for a, b in zip(shape, other, strict=True)
    )


def _implies(shape: Shape, stated: Shape) -> bool:
    if shape is None or stated is None:
        return stated is None
    return len(shape) == len(stated) and all(
        size in (None, dim) for dim, size in zip(shape, stated, strict=True)
    )


class Builder:
    def __init__(self) -> None:
        self.block = Block()
        #: The TensorFlow node being imported. Nodes that rules add are named after it.
        self.origin = ""
        #: Cleared at a node whose stated shapes are wrong, since later ones were derived from them.
        self.trusts_stated_shapes = True
        self._counter = itertools.count()
        self._constants: dict[Any, Value] = {}
        self._known: dict[Block, dict[Any, list[Value]]] = defaultdict(dict)
        self._oracle = symbols.ShapeOracle()

    def constant(self, item: Any, dtype: Any = None) -> Value:
        array = as_array(item) if dtype is None else np.asarray(item, dtype)
        is_string = array.dtype.kind == "O"
        contents = tuple(array.flat) if is_string else hashlib.sha256(array.tobytes()).digest()
        key = (array.dtype, array.shape, contents)
        if key not in self._constants:
            small = array.dtype.kind in "iu" and array.size <= MAX_VALUE_SIZE
            elements = tuple(array.ravel().tolist()) if small else None
            self._constants[key] = Value(type_of(array), array.shape, None, 0, array, elements)
        return self._constants[key]

    def symbol(self) -> str:
        return f"{ANONYMOUS}{next(self._counter)}"

    def named(self, shape: Shape) -> Shape:
        """`shape` with a new symbol for each unknown size."""
        if shape is None:
            return None
        return tuple(self.symbol() if dim is None or dim == -1 else dim for dim in shape)

    @contextmanager
    def nested(self) -> Iterator[Block]:
        """Nodes go into a new block for the while."""
        outer, self.block = self.block, Block(self.block)
        try:
            yield self.block
        finally:
            self.block = outer

    @contextmanager
    def outside(self, block: Block | None = None) -> Iterator[None]:
        """Nodes go into `block`, by default the one around the present one, for the while."""
        inner, self.block = self.block, block or self.block.parent or self.block
        try:
            yield
        finally:
            self.block = inner

    def node(
        self,
        op: str,
        inputs: Sequence[Value],
        outputs: Sequence[Info | Value],
        attrs: Mapping[str, Any] | None = None,
        blocks: Sequence[Block] = (),
    ) -> Node:
        """A node as given, for ops of the converter's own. Its outputs are like `outputs`."""
        node = Node(
            op, self.origin, inputs, attrs or {}, self.block, next(self._counter), [], blocks
        )
        node.outputs = [Value(y.dtype, self.named(y.shape), node, i) for i, y in enumerate(outputs)]
        if any(block.effects for block in blocks):
            self.block.effects.append(node)
        return node

    def merged(
        self,
        op: str,
        inputs: Sequence[Value],
        outputs: Sequence[Info],
        attrs: Mapping[str, Any] | None = None,
    ) -> list[Value]:
        """The outputs of such a node without effects, or those of an equal one made earlier."""
        key = (op, single_op.attrs_key(attrs or {}), *inputs)
        for block in self.block.lineage():
            if key in self._known[block]:
                return self._known[block][key]
        self._known[self.block][key] = made = self.node(op, inputs, outputs, attrs).outputs
        return made

    def add(self, op: str, *inputs: Any, **attrs: Any) -> Value:
        """The first output of a TensorFlow op. Inputs that are not values become constants."""
        return self.add_all(op, inputs, attrs)[0]

    def add_all(
        self, op: str, inputs: Sequence[Any], attrs: Mapping[str, Any], hints: Sequence[Shape] = ()
    ) -> list[Value]:
        """`hints` are the output shapes that the model states."""
        values = [x if isinstance(x, Value) else self.constant(x) for x in inputs]
        op_def = op_defs.find_op_def(op)
        assert op_def, f"{op} is not an op"
        attrs = op_defs.complete_attrs(op_def, attrs, [x.dtype for x in values])
        declared = all_ops().get(op)
        stateful = declared.stateful if declared and declared.tensorflow else op_def.is_stateful
        mergeable = not stateful or op.startswith(_READERS)
        key = (op, single_op.attrs_key(attrs), *values)
        for block in self.block.lineage() if mergeable else ():
            if key in self._known[block]:
                return self._known[block][key]

        dtypes = op_defs.flat_types(op_def.output_arg, attrs)
        node = self.node(op, values, [Info(dtype) for dtype in dtypes], attrs)
        self._infer(node, hints)
        outputs = None if stateful else self._folded(node)
        outputs = self.simplified(node) if outputs is None else outputs
        if outputs is None:
            outputs = node.outputs
            writes = not outputs or any(argument.is_ref for argument in op_def.input_arg)
            if writes or (declared and declared.stateful):
                self.block.effects.append(node)
        outputs = [self._settled(value) for value in outputs]
        if mergeable:
            self._known[self.block][key] = outputs
        return outputs

    def _infer(self, node: Node, hints: Sequence[Shape]) -> None:
        answers = [self._oracle.shapes(node) or (), hints if self.trusts_stated_shapes else ()]
        if declared := op_defs.declaration(node.op):
            inputs = [value.info for value in node.inputs]
            inputs[1:1] = [Info("int64", (0,))] * declared.binary
            try:
                infos = checks.infer(declared, inputs, op_defs.declared_attrs(declared, node.attrs))
            except OpError as error:
                node.problem = str(error)
            else:
                # The stated shapes come from upstream's shape functions, some of which are wrong.
                answers = [[info.shape for info in infos], answers[0]]
                if op_defs.is_foreign(node.op) and not all(map(_implies, answers[0], hints)):
                    self.trusts_stated_shapes = False
        for output in node.outputs:
            shape: Shape = None
            for answer in answers:
                shape = (
                    refined(shape, answer[output.index]) if output.index < len(answer) else shape
                )
            output.shape = self.named(shape)
        if any(x.constant is None for x in node.inputs):
            for output, elements in zip(
                node.outputs, symbols.moved_elements(node) or (), strict=False
            ):
                output.elements = elements

    def _folded(self, node: Node) -> list[Value] | None:
        arrays = [x.constant for x in node.inputs if x.constant is not None]
        if len(arrays) < len(node.inputs) or not node.outputs:
            return None
        room = max(_FOLDED_ELEMENTS, sum(array.size for array in arrays))
        for y in node.outputs:
            size = math.prod(dim for dim in y.shape or () if isinstance(dim, int))
            if size > room or y.dtype in ("variant", "resource") or y.dtype.startswith("q"):
                return None
        results = single_op.evaluate(node, arrays)
        return None if results is None else [self.constant(result) for result in results]

    def simplified(self, node: Node) -> list[Value] | None:
        for rule in SIMPLIFICATIONS.get(node.op, ()):
            try:
                outcome = rule(self, node)
            except Unsupported as reason:
                node.problem = str(reason)
                return None
            if outcome is not None:
                return [outcome] if isinstance(outcome, Value) else list(outcome)
        return None

    def _settled(self, value: Value) -> Value:
        """One value for all that hold the same sizes, and a constant if those are numbers."""
        if value.elements is None or value.constant is not None:
            return value
        shape: Any = value.shape
        if all(isinstance(element, int) for element in value.elements):
            return self.constant(np.array(value.elements, value.dtype).reshape(shape))
        value.elements = self.named_elements(value.elements)
        key = (value.dtype, shape, value.elements)
        for block in self.block.lineage():
            if key in self._known[block]:
                return self._known[block][key][0]
        self._known[self.block][key] = [value]
        return value

    def named_elements(self, elements: Sequence[Dim]) -> tuple[Dim, ...]:
        return tuple(self.symbol() if element is None else element for element in elements)
