"""Carries symbolic sizes through TensorFlow's shape functions, which know only numbers.

Each symbol is replaced by a large prime. Where TensorFlow cannot tell a size otherwise, and answers
with one of the primes, the size is that symbol.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..schemas import Dim, Shape, add
from ..schemas.nodes import Array
from . import single_op
from .graph import Node
from .single_op import Operand

_PRIMES = (1_000_003, 1_100_009, 1_200_007, 1_300_021, 1_400_017, 1_500_007, 1_600_033)
#: How far above a prime a size is still read as that symbol plus a number.
_OFFSETS = 1000

#: Ops that only move the elements of some inputs about: which inputs those are.
_MOVERS = {
    **dict.fromkeys(("StridedSlice", "Slice", "GatherV2", "Reshape", "ExpandDims"), slice(1)),
    **dict.fromkeys(("Squeeze", "Unpack", "Cast", "ReverseV2", "Transpose"), slice(1)),
    "Pack": slice(None),
    "ConcatV2": slice(-1),
}


class _Numbering:
    def __init__(self) -> None:
        self._symbols: list[str] = []

    def number(self, dim: Any) -> Any:
        if not isinstance(dim, str):
            return dim
        symbol, _, offset = dim.partition("+")
        if symbol not in self._symbols:
            self._symbols.append(symbol)
        return _PRIMES[self._symbols.index(symbol)] + int(offset or 0)

    def numbers(self, dims: Iterable[Any] | None) -> tuple[Any, ...] | None:
        return None if dims is None else tuple(map(self.number, dims))

    def symbol(self, number: Dim) -> Dim:
        for symbol, prime in zip(self._symbols, _PRIMES, strict=False):
            if isinstance(number, int) and 0 <= number - prime < _OFFSETS:
                return add(symbol, number - prime)
        return None


def _masked(dims: Iterable[Any] | None) -> tuple[Any, ...] | None:
    return None if dims is None else tuple(None if isinstance(d, str) else d for d in dims)


class ShapeOracle:
    """Output shapes from TensorFlow. Models repeat a chain per feature, so answers are kept."""

    def __init__(self) -> None:
        self._answers: dict[Any, list[Shape] | None] = {}

    def _ask(self, node: Node, operands: Sequence[Operand]) -> list[Shape] | None:
        key = (node.op, single_op.attrs_key(node.attrs), *operands)
        if key not in self._answers:
            self._answers[key] = single_op.output_shapes(node.op, node.attrs, operands)
        return self._answers[key]

    def shapes(self, node: Node) -> list[Shape] | None:
        operands = single_op.operands_of(node)
        certain = self._ask(
            node, [Operand(_masked(x.shape), _masked(x.elements)) for x in operands]
        )
        if not certain or not any(None in (shape or ()) for shape in certain):
            return certain
        # A slice's bound that is as large as the primes would be mistaken for "all".
        bounds = (e for x in operands[1:] for e in x.elements or () if isinstance(e, int))
        if node.op == "StridedSlice" and any(_PRIMES[0] <= abs(e) < 2**31 - 1 for e in bounds):
            return certain
        numbering = _Numbering()
        try:
            numbered = [Operand(*map(numbering.numbers, (x.shape, x.elements))) for x in operands]
        except IndexError:
            return certain
        probed = self._ask(node, numbered) or certain
        return [
            tuple(
                numbering.symbol(n) if d is None else d for d, n in zip(shape, probe, strict=True)
            )
            if shape is not None and probe is not None
            else shape
            for shape, probe in zip(certain, probed, strict=True)
        ]


def moved_elements(node: Node) -> list[tuple[Dim, ...]] | None:
    """The elements of each output of a node that only rearranges known sizes."""
    if node.op not in _MOVERS or any(y.dtype not in ("int32", "int64") for y in node.outputs):
        return None
    moved = range(len(node.inputs))[_MOVERS[node.op]]
    pool: list[Dim] = []
    inputs: list[Array] = []
    for position, value in enumerate(node.inputs):
        if position in moved and value.elements is not None:
            sizes = [size for size in value.shape or () if isinstance(size, int)]
            places = np.arange(len(pool), len(pool) + len(value.elements), dtype=value.dtype)
            inputs.append(places.reshape(sizes))
            pool += value.elements
        elif position not in moved and value.constant is not None:
            inputs.append(value.constant)
        else:
            return None
    results = single_op.evaluate(node, inputs)
    return None if results is None else [tuple(pool[i] for i in y.flat) for y in results]
