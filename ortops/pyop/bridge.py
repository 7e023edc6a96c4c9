"""The few PyOps through which every Python op is called.

A PyOp has a fixed signature, cannot be unregistered, and aborts the process on an exception. So a
node becomes a chain of PyOps that are registered once and cannot raise: `Begin` opens a call and
returns its ticket, a `Put` adds each input, `Run` calls the op, and a `Get` returns each output.
"""

import itertools
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from unittest import mock

import numpy as np

from ortops.schemas.nodes import Array

# Its import sets a variable that would give every child process the pure-Python protobuf.
with mock.patch.dict(os.environ):
    import onnxruntime_extensions as extensions

DOMAIN = "ai.ortops.pyop"
LIBRARY_PATH: str = extensions.get_library_path()

#: The element types that cross into Python and back unharmed, with the extension's names for them.
CARRIED_TYPES = {
    **{f"{sign}int{bits}": f"dt_{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "bool": "dt_bool",
    "float32": "dt_float",
    "float64": "dt_double",
}

Kernel = Callable[[Sequence[Array]], list[Array]]


@dataclass
class Run:
    """One call of `InferenceSession.run`."""

    kernels: Sequence[Kernel]
    calls: dict[int, "_Call"] = field(default_factory=dict)
    error: BaseException | None = None


@dataclass
class _Call:
    kernel: Kernel
    inputs: list[Array] = field(default_factory=list)
    outputs: dict[int, Array] = field(default_factory=dict)


runs: dict[int, Run] = {}
next_id = itertools.count().__next__


class _Result:
    """Hands the extension an array where it asks for a list, which is slow and damages uint64."""

    def __init__(self, array: Array) -> None:
        self.shape = array.shape
        self._flat = np.ascontiguousarray(array).reshape(-1)

    def flatten(self) -> "_Result":
        return self

    def tolist(self) -> Array:
        return self._flat


def _begin(run_id: Array, *, index: int) -> Array:
    run, call_id = runs[run_id.item()], next_id()
    run.calls[call_id] = _Call(run.kernels[index])
    return np.array([run_id.item(), call_id], np.int64)


def _put(ticket: Array, value: Array) -> Array:
    runs[ticket.item(0)].calls[ticket.item(1)].inputs.append(value)
    return ticket


def _run(ticket: Array) -> Array:
    """Returns indices that gather the ticket again, or that are out of range after an error."""
    run = runs[ticket.item(0)]
    call = run.calls[ticket.item(1)]
    try:
        call.outputs = dict(enumerate(call.kernel(call.inputs)))
    except BaseException as error:
        run.error = error
        return np.array([2, 2], np.int64)
    call.inputs.clear()
    return np.array([0, 1], np.int64)


def _get(ticket: Array, *, index: int) -> _Result:
    calls = runs[ticket.item(0)].calls
    outputs = calls[ticket.item(1)].outputs
    result = _Result(outputs.pop(index))
    if not outputs:
        calls.pop(ticket.item(1), None)
    return result


def _register(
    name: str, function: Callable[..., Any], inputs: list[str], output: str, indexed: bool = False
) -> None:
    def code(dtype: str) -> int:
        return int(getattr(extensions.PyOp, CARRIED_TYPES[dtype]))

    extensions.onnx_op(
        op_type=f"{DOMAIN}::{name}",
        inputs=[code(dtype) for dtype in inputs],
        outputs=[code(output)],
        attrs={"index": code("int64")} if indexed else None,
    )(function)


_register("Begin", _begin, ["int64"], "int64", indexed=True)
_register("Run", _run, ["int64"], "int64")
for _dtype in CARRIED_TYPES:
    _register(f"Put_{_dtype}", _put, ["int64", _dtype], "int64")
    _register(f"Get_{_dtype}", _get, ["int64"], _dtype, indexed=True)
