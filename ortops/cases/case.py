import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ortops.schemas import Attrs, Op
from ortops.schemas.nodes import Array
from ortops.schemas.registry import family_modules

from .oracles import Oracle


def strings(items: Any) -> Array:
    """A string tensor from `bytes` or `str`, alone or in nested lists."""
    array = np.array(items, object)
    encoded = [item.encode() if isinstance(item, str) else item for item in array.flat]
    return np.array(encoded, object).reshape(array.shape)


@dataclass(frozen=True)
class Tolerance:
    reason: str
    rtol: float = 0
    atol: float = 0


@dataclass(frozen=True)
class Result:
    """As an input: an output of one of the case's earlier steps."""

    step: int
    output: int = 0


@dataclass(frozen=True)
class Step:
    op: Op
    #: The declared inputs, as arrays or NumPy scalars. A binary input is given as strings, or as
    #: a pair of data and offsets.
    inputs: Sequence[Any] = ()
    attrs: Attrs = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    name: str
    op: Op
    inputs: Sequence[Any] = ()
    attrs: Attrs = field(default_factory=dict)
    #: The right results. Without them, the Python op's are taken, and tests ask the oracle.
    outputs: Sequence[Any] | None = None
    #: For input that must be refused: a part of the message, which is the same on both backends.
    error: str | None = None
    #: Nodes that run first, in order, in the same model.
    before: Sequence[Step] = ()
    #: How far the C++ kernel may be from the Python op. None is exact.
    tolerance: Tolerance | None = None
    #: How far both may be from the oracle and from `outputs`. None takes `tolerance`.
    oracle_tolerance: Tolerance | None = None
    #: Why the oracle is not asked about this case.
    differs: str | None = None

    @property
    def steps(self) -> list[Step]:
        return [*self.before, Step(self.op, self.inputs, self.attrs)]


@dataclass(frozen=True)
class Suite:
    op: Op
    oracle: Oracle
    #: The first case that is small enough becomes the example on the op's page.
    cases: Callable[[], Sequence[Case]]
    #: A random case for the property tests. It may be invalid, without saying so.
    draw: Callable[[np.random.Generator], Case]


@functools.cache
def all_suites() -> Mapping[str, Suite]:
    found = (
        value for module in family_modules(str(__package__)) for value in vars(module).values()
    )
    suites = {suite.op.name: suite for suite in found if isinstance(suite, Suite)}
    return dict(sorted(suites.items()))
