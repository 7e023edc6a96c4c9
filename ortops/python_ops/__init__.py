"""Each op in Python: written for clarity, and sharing no code with its C++ kernel.

A Python op takes the declared inputs as arrays, in order, and the attributes as keywords. It
returns an array, or a sequence of them if the op has several outputs, and raises `OpError` on bad
input. Strings are object arrays of `bytes`. What the declaration restricts is already checked.

An op that prepares something or keeps state is a class instead: `cls(session, **attrs)` is made
once for each node, and then called with the inputs. `session` is a dict that all nodes of one
`InferenceSession` share.
"""

import functools
import importlib
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from ortops import _strings
from ortops.schemas import Attrs, Op, OpError, builtin_ops, checks, register
from ortops.schemas.checks import quoted
from ortops.schemas.declaration import OUTPUT_BYTES, RANK
from ortops.schemas.nodes import Array, numpy_type, type_of
from ortops.schemas.registry import stem_of

__all__ = ["Array", "OpError", "check_output_size", "implements", "quoted", "require"]

Implementation = TypeVar("Implementation", bound=Callable[..., Any])

_implementations: dict[Op, Callable[..., Any]] = {}


def implements(op: Op) -> Callable[[Implementation], Implementation]:
    """Makes a function or a class the Python op of `op`, and adds a user's op to the domain."""

    def decorate(implementation: Implementation) -> Implementation:
        _implementations[register(op)] = implementation
        return implementation

    return decorate


def require(condition: Any, message: str) -> None:
    if not condition:
        raise OpError(message)


def check_output_size(dtype: Any, shape: Sequence[Any]) -> None:
    """To be called before making an array whose size the input can inflate."""
    sizes = [int(size) for size in shape]
    require(min(sizes, default=0) >= 0, f"an output cannot have the shape {sizes}")
    item_size = 32 if np.dtype(dtype).kind == "O" else np.dtype(dtype).itemsize
    require(
        item_size * math.prod(sizes) <= OUTPUT_BYTES.value,
        f"an output of shape {sizes} is above the limit of {OUTPUT_BYTES.value} bytes",
    )


def implementation_of(op: Op) -> Callable[..., Any]:
    if op.name in builtin_ops():
        importlib.import_module(f"{__name__}.{stem_of(op).replace('/', '.')}")
    if op not in _implementations:
        raise OpError("no Python op is registered; decorate one with `implements`")
    return _implementations[op]


def bind(
    op: Op, implementation: Callable[..., Any], attrs: Attrs, session: dict[Any, Any]
) -> Callable[..., list[Any]]:
    """A function from the declared inputs to a list of outputs. `attrs` must be complete."""
    keywords = {attr.name: attrs[attr.name] for attr in op.attrs}
    if isinstance(implementation, type):
        function = implementation(session, **keywords)
    else:
        function = functools.partial(implementation, **keywords)
    if len(op.outputs) == 1 and not op.outputs[0].variadic:
        return lambda *inputs: [function(*inputs)]
    return lambda *inputs: list(function(*inputs))


def binary_input(name: str, data: Array, offsets: Array, packed_shape: Sequence[int]) -> Array:
    require(offsets.ndim == 1, f"offsets must have rank 1, got {offsets.ndim}")
    if data.dtype.kind == "O":
        require(offsets.size == 0, "offsets must be empty beside a string tensor")
        return data
    require(data.ndim == 1, f"{name} must have rank 1, got {data.ndim}")
    require(offsets.size and offsets[0] == 0, "offsets must start with 0")
    for i in np.flatnonzero(offsets[1:] < offsets[:-1])[:1]:
        raise OpError(
            f"offsets must not decrease, but string {i} runs from {offsets[i]} to {offsets[i + 1]}"
        )
    require(
        offsets[-1] == data.size,
        f"offsets must end with the byte count {data.size}, got {offsets[-1]}",
    )
    count, declared = offsets.size - 1, list(packed_shape)
    require(declared.count(-1) <= 1, f"packed_shape may hold only one -1, got {declared}")
    shape = [count // max(-math.prod(declared), 1) if size == -1 else size for size in declared]
    require(math.prod(shape) == count, f"{count} packed strings do not fit the shape {declared}")
    return _strings.unpack(data, offsets, shape)


def _check_ranks(arrays: Sequence[Array]) -> None:
    if any(array.ndim > RANK.value for array in arrays):
        raise OpError(f"a tensor may have at most {RANK.value} dimensions")


class PythonKernel:
    """One node, with the checks and conversions that `cpp/runtime/` gives a C++ kernel."""

    def __init__(self, op: Op, attrs: Attrs, session: dict[Any, Any]) -> None:
        self._op = op
        self._attrs = checks.complete_attrs(op, attrs)
        self._function = bind(op, implementation_of(op), self._attrs, session)

    def __call__(self, inputs: Sequence[Array]) -> list[Array]:
        op = self._op
        bound = checks.bind_types(op, [type_of(array) for array in inputs], self._attrs)
        _check_ranks(inputs)
        if op.binary:
            name, shape = op.inputs[0].name, self._attrs["packed_shape"]
            inputs = [binary_input(name, inputs[0], inputs[1], shape), *inputs[2:]]
        if op.stateful:
            inputs = inputs[: len(op.inputs)]
        for argument, array in zip(checks.paired(op.inputs, len(inputs)), inputs, strict=True):
            checks.check_rank(argument, array.shape)
        # Overflow and NaN are ordinary results, as they are in C++.
        with np.errstate(all="ignore"):
            results = self._function(*inputs)
            for index, output in enumerate(op.outputs):
                if not output.variadic:
                    dtype = numpy_type(bound.get(output.type, output.type))
                    results[index] = np.asarray(results[index], dtype)
        arrays = [np.asarray(result) for result in results]
        _check_ranks(arrays)
        return arrays
