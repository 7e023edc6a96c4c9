"""What a shape rule sees and returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

#: A size, the name of a symbolic size, or None if unknown.
Dim: TypeAlias = int | str | None
#: None if even the rank is unknown.
Shape: TypeAlias = tuple[Dim, ...] | None


@dataclass(frozen=True)
class Info:
    """What is known of a tensor before the model runs."""

    dtype: str
    shape: Shape = None
    #: The elements in row-major order, for a small integer tensor whose contents are known.
    value: tuple[Dim, ...] | None = None

    def dim(self, axis: int) -> Dim:
        known = self.shape is not None and -len(self.shape) <= axis < len(self.shape)
        return self.shape[axis] if self.shape and known else None


@dataclass(frozen=True)
class Call:
    """The arguments of one node: `call["x"]` is an input, `call.attrs["axis"]` an attribute."""

    inputs: Mapping[str, Info]
    variadic: tuple[Info, ...]
    attrs: Mapping[str, Any]

    def __getitem__(self, name: str) -> Info:
        return self.inputs[name]


def add(dim: Dim, amount: int) -> Dim:
    """`dim + amount`. Symbols stay related, so the splits of `batch` rows are `batch+1` long."""
    if not isinstance(dim, str):
        return None if dim is None else dim + amount
    symbol, _, offset = dim.rpartition("+")
    if not (symbol and offset.isdecimal()):
        symbol, offset = dim, "0"
    total = int(offset) + amount
    return None if total < 0 else f"{symbol}+{total}" if total else symbol


def multiply(*dims: Dim) -> Dim:
    """The product of `dims`, which is symbolic only if it is one symbol times 1."""
    product, unknown = 1, []
    for dim in dims:
        if isinstance(dim, int):
            product *= dim
        else:
            unknown.append(dim)
    if product == 0 or not unknown:
        return product
    return unknown[0] if product == 1 and len(unknown) == 1 else None
