"""The lists that a loop writes, which become its stacked outputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..schemas import Shape
from .builder import ANONYMOUS, Builder
from .graph import Block, Value


@dataclass(frozen=True)
class Plan:
    """What a loop computes in place of a list, and how the list is then made of that."""

    #: Further loop variables, each as its initial value, its parameter and its next value.
    carried: Sequence[tuple[Value, Value, Value]]
    stacked: Sequence[Value]
    finish: Callable[[Sequence[Value], Sequence[Value]], Value]


def outside_shape(block: Block, shape: Shape) -> Shape:
    """`shape` without the symbols that may differ from one iteration to the next."""
    if shape is None:
        return None
    return tuple(None if str(dim).startswith(ANONYMOUS) else dim for dim in shape)


def list_of(builder: Builder, tensor: Value) -> Value:
    return builder.add("TensorListFromTensor", tensor, np.int32(-1))


def plan_output(
    builder: Builder, initial: Value, parameter: Value, result: Value, iteration: Value
) -> Plan | None:
    """Recognises a list that gets one item in each iteration. Runs in the loop's body."""
    write, reserve = result.made_by("TensorListSetItem"), initial.made_by("TensorListReserve")
    if not (write and reserve and write.inputs[0] is parameter):
        return None
    _, index, item = write.inputs
    size = reserve.inputs[1]
    if index is not builder.add("Cast", iteration, DstT=index.dtype):
        return None

    def finish(_: Sequence[Value], stacked: Sequence[Value]) -> Value:
        return list_of(builder, stacked[0])

    return Plan([], [item], finish) if size else None
