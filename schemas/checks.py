"""The checks and the inference that follow from a declaration.

`cpp/runtime/` makes the same checks in the same words.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from .declaration import Attrs, Input, Op, OpError
from .shapes import Call, Dim, Info, Shape, add, multiply


def quoted(text: bytes | str) -> str:
    """Text for an error message: printable, and of bounded length."""
    data = text.encode() if isinstance(text, str) else text
    shown = data[:100].decode(errors="backslashreplace")
    shown = "".join(c if c >= " " else f"\\x{ord(c):02x}" for c in shown)
    return f"'{shown}'" + ("..." if len(data) > 100 else "")


def either(choices: Iterable[object]) -> str:
    *others, last = map(str, choices)
    return f"{', '.join(others)} or {last}" if others else last


def complete_attrs(op: Op, given: Attrs) -> dict[str, Any]:
    """Checks attribute values and fills in the defaults."""
    attrs = {attr.name: given.get(attr.name, attr.default) for attr in op.node_attrs}
    if unknown := sorted(given.keys() - attrs.keys()):
        raise OpError(f"there is no attribute {unknown[0]}")
    for attr in op.node_attrs:
        value = attrs[attr.name]
        if value is None:
            raise OpError(f"attribute {attr.name} is required")
        show = quoted if attr.kind == "string" else str
        allowed = op.allowed_values(attr)
        for item in value if attr.kind in ("ints", "types") else [value]:
            if allowed and item not in allowed:
                expected = either(map(show, allowed))
                raise OpError(f"attribute {attr.name} must be {expected}, got {show(item)}")
            if attr.minimum is not None and item < attr.minimum:
                raise OpError(f"attribute {attr.name} must be at least {attr.minimum}, got {item}")
    return attrs


def check_rank(argument: Input, shape: Shape) -> None:
    if shape is not None and argument.ranks and len(shape) not in argument.ranks:
        raise OpError(f"{argument.name} must have rank {either(argument.ranks)}, got {len(shape)}")


def paired(arguments: Sequence[Input], count: int) -> list[Input]:
    """The declared input behind each of `count` tensors."""
    fixed = [argument for argument in arguments if not argument.variadic]
    variadic = len(fixed) < len(arguments)
    if count < len(fixed) or (count > len(fixed) and not variadic):
        raise OpError(f"expected {'at least ' * variadic}{len(fixed)} inputs, got {count}")
    return fixed + list(arguments[-1:]) * (count - len(fixed))


def bind_types(op: Op, dtypes: Sequence[str], attrs: Attrs) -> dict[str, str]:
    """Checks the element types of a node's inputs, and returns those of its type variables."""
    bound = {a.name: attrs[a.name] for a in op.attrs if a.kind == "type" and a.name in op.types}
    for argument, dtype in zip(paired(op.node_inputs, len(dtypes)), dtypes, strict=True):
        allowed = op.allowed_types(argument)
        if dtype in allowed and not argument.variadic:
            allowed = (bound.setdefault(argument.type, dtype),)
        if dtype not in allowed:
            raise OpError(f"{argument.name} must be {either(allowed)}, got {dtype}")
    return bound


def _unpacked(data: Info, offsets: Info, packed_shape: Sequence[int]) -> Info:
    if data.dtype == "string":
        return data
    count, known = add(offsets.dim(0), -1), multiply(*(n for n in packed_shape if n != -1))
    free: Dim = count if known == 1 else None
    if isinstance(count, int) and isinstance(known, int):
        free = count // known if known and count >= 0 else None
    return Info("string", tuple(free if n == -1 else n for n in packed_shape))


def infer(op: Op, inputs: Sequence[Info], given: Attrs) -> list[Info]:
    """The type and shape of each output of a node with these inputs and attributes."""
    attrs = complete_attrs(op, given)
    bound = bind_types(op, [info.dtype for info in inputs], attrs)
    if op.binary:
        inputs = [_unpacked(inputs[0], inputs[1], attrs["packed_shape"]), *inputs[2:]]
    if op.stateful:
        inputs = inputs[: len(op.inputs)]
    named, variadic = {}, []
    for argument, info in zip(paired(op.inputs, len(inputs)), inputs, strict=True):
        check_rank(argument, info.shape)
        if info.shape is None and len(argument.ranks) == 1:
            info = replace(info, shape=(None,) * argument.ranks[0])
        if argument.variadic:
            variadic.append(info)
        else:
            named[argument.name] = info
    call = Call(named, tuple(variadic), attrs)
    dtypes = [bound.get(output.type, output.type) for output in op.outputs if not output.variadic]
    dtypes += op.variadic_types(call) if op.variadic_types else []
    return [Info(dtype, shape) for dtype, shape in zip(dtypes, op.shapes(call), strict=True)]
