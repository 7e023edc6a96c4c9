"""The typed graph of TensorFlow nodes that rules read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..schemas import Dim, Info, Shape
from ..schemas.nodes import Array


class ConversionError(ValueError):
    """A model cannot be converted."""


class Unsupported(Exception):
    """Raised by a rule, with the reason why its node cannot be converted."""


@dataclass(frozen=True, eq=False)
class Table:
    """The contents of a lookup table, sorted by key."""

    keys: Array
    values: Array


@dataclass(eq=False, repr=False)
class Value:
    """A tensor. Equal computations share one `Value`, so `is` compares them."""

    #: A name from `schemas`, or TensorFlow's own for the rest, such as "resource" and "variant".
    dtype: str
    #: Every unknown size is a symbol, and sizes with the same symbol are equal.
    shape: Shape
    node: Node | None = None
    index: int = 0
    constant: Array | None = None
    #: The contents of a small integer tensor as far as they are sizes, such as ("batch", 3).
    elements: tuple[Dim, ...] | None = None
    #: It is a loop's iteration number.
    counts: bool = False
    #: What a resource handle stands for: a table, or the constant that a variable holds.
    resource: Table | Value | None = None
    #: The live nodes that read this value. It is filled in after importing, for fusions.
    consumers: list[Node] = field(default_factory=list)
    #: What rules have worked out about the value, each under a key of its own.
    findings: dict[Any, Any] = field(default_factory=dict)

    @property
    def rank(self) -> int | None:
        return None if self.shape is None else len(self.shape)

    @property
    def info(self) -> Info:
        return Info("int64" if self.dtype == "resource" else self.dtype, self.shape, self.elements)

    def made_by(self, *ops: str, index: int = 0) -> Node | None:
        """The node of one of these ops whose output `index` this is."""
        return self.node if self.node and self.node.op in ops and self.index == index else None

    def equals(self, expected: Any) -> bool:
        """Whether this is a constant with the value `expected`, a scalar or a nested list."""
        small = self.constant is not None and self.constant.size <= 1024
        return small and self.constant is not None and bool(self.constant.tolist() == expected)

    def require_constant(self, what: str) -> Array:
        if self.constant is None:
            raise Unsupported(f"{what} must be constant")
        return self.constant

    def require_rank(self, what: str) -> int:
        if self.shape is None:
            raise Unsupported(f"the rank of {what} must be known")
        return len(self.shape)

    def __repr__(self) -> str:
        if self.constant is not None and self.constant.size <= 8:
            return f"{self.dtype}({self.constant.tolist()})"
        origin = f"{self.node.op}#{self.node.number}:{self.index} " if self.node else ""
        return f"<{origin}{self.dtype}{'[*]' if self.shape is None else list(self.shape)}>"


@dataclass(eq=False, repr=False)
class Node:
    """A TensorFlow op, with its inputs flat and its attributes' defaults filled in.

    Strings are `bytes`, types are names, lists are tuples, and shapes have -1 for unknown sizes.

    Control flow has two ops of its own:
    - `If(condition)` has the blocks (then, else), whose results are its outputs.
    - `Loop(trip_count, condition, *initial)` has one block, from (iteration, *carried) to
      (condition, *carried, *stacked), as in ONNX. Its outputs are (*carried, *stacked).
    """

    op: str
    name: str
    inputs: Sequence[Value]
    attrs: Mapping[str, Any]
    block: Block
    #: Nodes are numbered as they are made, so a node comes after those that it reads.
    number: int
    outputs: list[Value] = field(default_factory=list)
    blocks: Sequence[Block] = ()
    #: Why the node cannot be converted, if that is already known.
    problem: str | None = None

    def __repr__(self) -> str:
        return f"{self.op}#{self.number}{tuple(self.inputs)}"


@dataclass(eq=False)
class Block:
    """The main graph, a branch or a loop's body. It may read the values of the blocks around it."""

    parent: Block | None = None
    parameters: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    #: The nodes that run whether or not their outputs are used, in their order.
    effects: list[Node] = field(default_factory=list)
    #: The live nodes, in order. It is filled in after importing, for fusions.
    nodes: list[Node] = field(default_factory=list)

    def lineage(self) -> Iterator[Block]:
        """This block, then each one around it."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def holds(self, value: Value) -> bool:
        """Whether the value belongs to this block, and not to one around it."""
        return value in self.parameters or (value.node is not None and value.node.block is self)


@dataclass(frozen=True)
class Graph:
    block: Block
    input_names: Sequence[str]
    output_names: Sequence[str]
