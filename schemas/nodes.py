"""How declarations and NumPy arrays are written in an ONNX model. Saved models depend on this."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import AttributeProto, helper, numpy_helper

from .declaration import DOMAIN, OPSET, TYPE_CODES, TYPE_NAMES, Attr, Attrs, Op, OpError
from .graphs import shape_of
from .shapes import Info

Array: TypeAlias = NDArray[Any]

#: The versions that models are written in. ONNX Runtime 1.18 reads all of them.
IR_VERSION = 9
STANDARD_OPSETS = {"": 19, "ai.onnx.ml": 3}

# A kernel cannot read a STRINGS attribute, so lists of strings are string tensors.
ATTRIBUTE_TYPES = {
    "int": AttributeProto.INT,
    "bool": AttributeProto.INT,
    "type": AttributeProto.INT,
    "float": AttributeProto.FLOAT,
    "string": AttributeProto.STRING,
    "bytes": AttributeProto.STRING,
    "ints": AttributeProto.INTS,
    "types": AttributeProto.INTS,
    "shapes": AttributeProto.INTS,
    "floats": AttributeProto.FLOATS,
    "strings": AttributeProto.TENSOR,
}


def type_name(code: int) -> str:
    known = code in onnx.TensorProto.DataType.values()
    return TYPE_NAMES.get(code) or (
        onnx.TensorProto.DataType.Name(code).lower() if known else f"type {code}"
    )


def numpy_type(name: str) -> np.dtype[Any]:
    return np.dtype(helper.tensor_dtype_to_np_dtype(TYPE_CODES[name]))


def type_of(array: Array) -> str:
    return "string" if array.dtype.kind == "O" else array.dtype.name


def to_tensor(array: Array, name: str = "") -> onnx.TensorProto:
    return numpy_helper.from_array(array, name)


def to_array(tensor: onnx.TensorProto) -> Array:
    """Unlike onnx's own function, this leaves strings as bytes."""
    if tensor.data_type == onnx.TensorProto.STRING:
        return np.array(list(tensor.string_data), object).reshape(tuple(tensor.dims))
    return numpy_helper.to_array(tensor)


def to_type(info: Info) -> onnx.TypeProto:
    return helper.make_tensor_type_proto(TYPE_CODES[info.dtype], info.shape)


def to_value_info(name: str, info: Info) -> onnx.ValueInfoProto:
    return helper.make_value_info(name, to_type(info))


def to_info(type_proto: onnx.TypeProto) -> Info:
    return Info(type_name(type_proto.tensor_type.elem_type), shape_of(type_proto))


def encode_attr(attr: Attr, value: Any) -> AttributeProto:
    match attr.kind:
        case "int" | "bool":
            value = int(value)
        case "float":
            value = float(value)
        case "type":
            value = TYPE_CODES[value]
        case "types":
            value = [TYPE_CODES[name] for name in value]
        case "shapes":
            value = [number for shape in value for number in (len(shape), *shape)]
        case "strings":
            value = to_tensor(np.array(list(value), object))
    return helper.make_attribute(attr.name, value, attr_type=ATTRIBUTE_TYPES[attr.kind])


def _decode_shapes(name: str, numbers: Sequence[int]) -> Iterator[tuple[int, ...]]:
    at = 0
    while at < len(numbers):
        if not 0 <= numbers[at] < len(numbers) - at:
            raise OpError(f"attribute {name} must hold each shape as its rank and then its sizes")
        yield tuple(numbers[at + 1 : at + 1 + numbers[at]])
        at += 1 + numbers[at]


def decode_attr(attr: Attr, proto: AttributeProto) -> Any:
    if proto.type != ATTRIBUTE_TYPES[attr.kind] or (
        attr.kind == "strings" and proto.t.data_type != onnx.TensorProto.STRING
    ):
        raise OpError(f"attribute {attr.name} must be of kind {attr.kind}")
    value = helper.get_attribute_value(proto)
    match attr.kind:
        case "bool":
            return bool(value)
        case "string":
            return value.decode(errors="backslashreplace")
        case "type":
            return type_name(value)
        case "types":
            return tuple(map(type_name, value))
        case "shapes":
            return tuple(_decode_shapes(attr.name, value))
        case "strings":
            return tuple(value.string_data)
        case "ints" | "floats":
            return tuple(value)
    return value


def read_attrs(op: Op, protos: Iterable[AttributeProto]) -> dict[str, Any]:
    """The attributes that a node states. Defaults are not filled in."""
    declared = {attr.name: attr for attr in op.node_attrs}
    return {
        proto.name: decode_attr(declared[proto.name], proto) if proto.name in declared else proto
        for proto in protos
    }


def make_node(
    op: Op, inputs: Sequence[str], outputs: Sequence[str], attrs: Attrs, name: str = ""
) -> onnx.NodeProto:
    declared = {attr.name: attr for attr in op.node_attrs}
    node = helper.make_node(op.name, inputs, outputs, name=name, domain=DOMAIN)
    node.attribute.extend(encode_attr(declared[key], value) for key, value in attrs.items())
    return node


def make_model(graph: onnx.GraphProto) -> onnx.ModelProto:
    opsets = [helper.make_opsetid(*opset) for opset in {**STANDARD_OPSETS, DOMAIN: OPSET}.items()]
    return helper.make_model(
        graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="ortops"
    )
