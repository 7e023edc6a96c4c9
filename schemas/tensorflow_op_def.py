"""A declaration as a TensorFlow `OpDef`, for the ops that stock TensorFlow does not know."""

from typing import Any

from .declaration import Attr, Input, Op, Output

_ENUM_NAMES = {"float16": "HALF", "float32": "FLOAT", "float64": "DOUBLE"}
_KINDS = {
    "bytes": "string",
    "ints": "list(int)",
    "floats": "list(float)",
    "strings": "list(string)",
    "types": "list(type)",
    "shapes": "list(shape)",
}


def _type(name: str) -> str:
    return f"DT_{_ENUM_NAMES.get(name, name.upper())}"


def _field(kind: str, value: Any) -> str:
    match kind:
        case "string" | "bytes":
            data = value.encode() if isinstance(value, str) else value
            return 's: "' + "".join(f"\\{byte:03o}" for byte in data) + '"'
        case "type":
            return f"type: {_type(value)}"
        case "shape":
            return "shape {" + " ".join(f"dim {{ size: {size} }}" for size in value) + "}"
        case "int" | "float" | "bool":
            return f"{kind[0]}: {str(value).lower()}"
    return "list {" + " ".join(_field(kind.removesuffix("s"), item) for item in value) + "}"


def _attribute(attr: Attr) -> str:
    text = f'name: "{attr.name}" type: "{_KINDS.get(attr.kind, attr.kind)}"'
    if attr.default is not None:
        text += f" default_value {{ {_field(attr.kind, attr.default)} }}"
    return f"attr {{ {text} }}"


def _argument(op: Op, side: str, argument: Input | Output) -> str:
    if argument.resource:
        typed = "type: DT_RESOURCE"
    elif argument.variadic:
        typed = f'type_list_attr: "{argument.type}"'
    elif argument.type in op.types:
        typed = f'type_attr: "{argument.type}"'
    else:
        typed = f"type: {_type(argument.type)}"
    return f'{side}_arg {{ name: "{argument.name}" {typed} }}'


def op_def_text(op: Op) -> str:
    """The `OpDef` in protobuf's text format. Each type variable is an attribute, as is usual."""
    lists = {x.type for x in op.inputs if x.variadic} | {y.type for y in op.outputs if y.variadic}
    named = {attr.name for attr in op.attrs}
    variables = [Attr(v, "types" if v in lists else "type", "") for v in op.types if v not in named]
    return "\n".join(
        [
            f'name: "{op.name}"',
            *(_argument(op, "input", argument) for argument in op.inputs),
            *(_argument(op, "output", argument) for argument in op.outputs),
            *(_attribute(attr) for attr in (*op.attrs, *variables)),
            f"is_stateful: {str(op.stateful).lower()}",
        ]
    )
