"""Asks TensorFlow about one node: for its output shapes, or for its values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import op_def_registry

from ..schemas import Dim, Shape
from ..schemas.nodes import Array
from .graph import Node
from .op_defs import encode_attr, flat_types, to_tensor_shape

#: Larger constants never settle a shape, and are shown to TensorFlow as placeholders.
_SMALL = 256


@dataclass(frozen=True)
class Operand:
    shape: Shape
    #: The contents, as far as they are known. Anything but a number is an unknown size.
    elements: tuple[Any, ...] | None = None


def operands_of(node: Node) -> list[Operand]:
    return [
        Operand(x.shape, tuple(x.constant.ravel().tolist()))
        if x.constant is not None and x.constant.size <= _SMALL
        else Operand(x.shape, x.elements)
        for x in node.inputs
    ]


def attrs_key(attrs: Mapping[str, Any]) -> str:
    return repr(sorted((k, v.tolist() if hasattr(v, "tolist") else v) for k, v in attrs.items()))


def _tensor(dtype: str, operand: Operand, name: str) -> Any:
    placeholder = tf.compat.v1.placeholder
    elements, shape = operand.elements, operand.shape
    if elements is not None and not any(e is None or isinstance(e, str) for e in elements):
        return tf.constant(list(elements), dtype, shape, name)
    if elements and shape is not None and len(shape) == 1:
        items = [
            tf.constant(e, dtype) if isinstance(e, int) else placeholder(dtype, ())
            for e in elements
        ]
        return tf.stack(items, name=name)
    return placeholder(dtype, to_tensor_shape(shape), name)


def make_operation(op: str, attrs: Mapping[str, Any], operands: Sequence[Operand]) -> Any:
    """A `tf.Operation` in a graph of its own, whose inputs are named `input0` and so on."""
    op_def = op_def_registry.get(op)
    encoded = {a.name: encode_attr(a.type, attrs[a.name]) for a in op_def.attr if a.name in attrs}
    dtypes = flat_types(op_def.input_arg, attrs)
    with tf.Graph().as_default() as graph:
        pairs = enumerate(zip(dtypes, operands, strict=True))
        inputs = [_tensor(dtype, operand, f"input{i}") for i, (dtype, operand) in pairs]
        return graph.create_op(op, inputs, name="node", attrs=encoded, op_def=op_def)


def output_shapes(
    op: str, attrs: Mapping[str, Any], operands: Sequence[Operand]
) -> list[Shape] | None:
    """None if TensorFlow does not know the op, or refuses these inputs."""
    if not op_def_registry.get(op):
        return None
    try:
        outputs = make_operation(op, attrs, operands).outputs
    except (ValueError, TypeError, tf.errors.OpError):
        return None
    return [None if y.shape.rank is None else tuple[Dim, ...](y.shape.as_list()) for y in outputs]


def to_array(tensor: Any) -> Array:
    return np.asarray(tensor.numpy(), object if tensor.dtype == tf.string else None)


def evaluate(node: Node, inputs: Sequence[Array]) -> list[Array] | None:
    """The node's outputs for these inputs, or None if TensorFlow cannot compute them."""
    if not (op_def := op_def_registry.get(node.op)):
        return None
    attrs: list[Any] = []
    for attr in op_def.attr:
        value = node.attrs.get(attr.name)
        if attr.type == "type":
            value = tf.as_dtype(value).as_datatype_enum
        elif attr.type == "list(type)":
            value = [tf.as_dtype(item).as_datatype_enum for item in value or ()]
        attrs += [attr.name, list(value) if isinstance(value, tuple) else value]
    with context.eager_mode():
        try:
            tensors = [tf.constant(a, x.dtype) for a, x in zip(inputs, node.inputs, strict=True)]
            results = execute.execute(
                node.op.encode(), len(node.outputs), tensors, tuple(attrs), context.context()
            )
        except (ValueError, TypeError, tf.errors.OpError):
            return None
        return [to_array(result) for result in results]
