"""TensorFlow's op definitions, and attributes as Python values."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.framework import attr_value_pb2, op_def_pb2
from tensorflow.python.framework import op_def_registry

from ..schemas import Op, all_ops
from ..schemas.tensorflow_op_def import op_def_text

OpDef: TypeAlias = Any
NodeDef: TypeAlias = Any

_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b"}


def declaration(op: str) -> Op | None:
    """The op of `ai.ortops` that has the same inputs as TensorFlow's op of this name."""
    declared, known = all_ops().get(op), op_def_registry.get(op)
    if not (declared and declared.tensorflow):
        return None
    same = not known or [x.name for x in known.input_arg] == [x.name for x in declared.inputs]
    return declared if same else None


def is_foreign(op: str) -> bool:
    """Whether stock TensorFlow lacks the op, although a plugin may have registered it."""
    return not hasattr(tf.raw_ops, op)


@functools.cache
def _declared_op_def(op: Op) -> OpDef:
    return text_format.Parse(op_def_text(op), op_def_pb2.OpDef())


def find_op_def(op: str) -> OpDef | None:
    if known := op_def_registry.get(op):
        return known
    return _declared_op_def(declared) if (declared := declaration(op)) else None


def type_name(code: int) -> str:
    return str(tf.as_dtype(code).base_dtype.name) if code else "undefined"


def _decode_item(field: str, item: Any) -> Any:
    match field:
        case "type":
            return type_name(item)
        case "shape":
            return None if item.unknown_rank else tuple(max(dim.size, -1) for dim in item.dim)
        case "tensor":
            return np.asarray(tf.make_ndarray(item))
    return item


def decode_attr(value: Any) -> Any:
    field = value.WhichOneof("value")
    if field not in ("list", None):
        return _decode_item(field, getattr(value, field))
    return tuple(
        _decode_item(f.name, item) for f, items in value.list.ListFields() for item in items
    )


def encode_attr(kind: str, value: Any) -> Any:
    is_list = kind.startswith("list(")
    kind = kind[5:-1] if is_list else kind
    items = list(value) if is_list else [value]
    if kind == "type":
        items = [tf.as_dtype(item).as_datatype_enum for item in items]
    elif kind == "shape":
        items = [to_tensor_shape(item).as_proto() for item in items]
    elif kind == "tensor":
        items = [tf.make_tensor_proto(item) for item in items]
    field = _FIELDS.get(kind, kind)
    return attr_value_pb2.AttrValue(**({"list": {field: items}} if is_list else {field: items[0]}))


def to_tensor_shape(shape: Iterable[Any] | None) -> Any:
    sizes = None if shape is None else [n if isinstance(n, int) and n >= 0 else None for n in shape]
    return tf.TensorShape(sizes)


def complete_attrs(
    op_def: OpDef, given: Mapping[str, Any], dtypes: Sequence[str]
) -> dict[str, Any]:
    """Adds the defaults, and the types and counts that the inputs' types settle."""
    attrs = {attr.name: given[attr.name] for attr in op_def.attr if attr.name in given}
    position = 0
    for index, argument in enumerate(op_def.input_arg):
        room = len(dtypes) - position - (len(op_def.input_arg) - index - 1)
        count = 1
        if argument.number_attr:
            count = attrs.setdefault(argument.number_attr, room)
        elif argument.type_list_attr:
            listed = tuple(dtypes[position : position + room])
            count = len(attrs.setdefault(argument.type_list_attr, listed))
        if argument.type_attr and count and position < len(dtypes):
            attrs.setdefault(argument.type_attr, dtypes[position])
        position += count
    for attr in op_def.attr:
        if attr.name not in attrs and attr.HasField("default_value"):
            attrs[attr.name] = decode_attr(attr.default_value)
    return attrs


def argument_types(arguments: Iterable[Any], attrs: Mapping[str, Any]) -> dict[str, list[str]]:
    """The type of each tensor of each input or output argument."""
    types = {}
    for argument in arguments:
        if argument.type_list_attr:
            types[argument.name] = list(attrs.get(argument.type_list_attr, ()))
        else:
            dtype = attrs.get(argument.type_attr) or type_name(argument.type)
            types[argument.name] = [dtype] * attrs.get(argument.number_attr, 1)
    return types


def flat_types(arguments: Iterable[Any], attrs: Mapping[str, Any]) -> list[str]:
    return [dtype for dtypes in argument_types(arguments, attrs).values() for dtype in dtypes]


def declared_attrs(op: Op, attrs: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a TensorFlow node's attributes that `op` declares, as it takes them."""
    return {
        attr.name: value.decode(errors="replace")
        if attr.kind == "string" and isinstance(value, bytes)
        else value
        for attr in op.attrs
        if (value := attrs.get(attr.name)) is not None
    }
