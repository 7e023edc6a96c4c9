"""ONNX schemas with type and shape inference, made from the declarations."""

import atexit
import functools
import inspect
import math
from dataclasses import replace

import onnx
from onnx.defs import OpSchema
from onnx.shape_inference import InferenceContext, InferenceError

from . import checks, nodes
from .declaration import DOMAIN, OPSET, TYPE_CODES, Attr, Input, Op, OpError, Output
from .registry import all_ops
from .shapes import Info

#: Shape rules see the contents of integer tensors up to this size.
MAX_VALUE_SIZE = 64

_registered: dict[str, Op] = {}


def _type_string(name: str) -> str:
    return f"tensor({onnx.TensorProto.DataType.Name(TYPE_CODES[name]).lower()})"


def _parameter(argument: Input | Output) -> OpSchema.FormalParameter:
    options = OpSchema.FormalParameterOption
    return OpSchema.FormalParameter(
        argument.name,
        _type_string(argument.type) if argument.type in TYPE_CODES else argument.type,
        argument.doc,
        param_option=options.Variadic if argument.variadic else options.Single,
        is_homogeneous=not argument.variadic,
        min_arity=0 if argument.variadic else 1,
    )


def _attribute(attr: Attr) -> OpSchema.Attribute:
    if attr.default is None:
        kind = getattr(
            OpSchema.AttrType,
            onnx.AttributeProto.AttributeType.Name(nodes.ATTRIBUTE_TYPES[attr.kind]),
        )
        return OpSchema.Attribute(attr.name, kind, attr.doc, required=True)
    return OpSchema.Attribute(attr.name, nodes.encode_attr(attr, attr.default), attr.doc)


def _input_info(context: InferenceContext, index: int) -> Info | None:
    type_proto = context.get_input_type(index)
    if type_proto is None or not type_proto.tensor_type.elem_type:
        return None
    info = nodes.to_info(type_proto)
    sizes = [size for size in info.shape or () if isinstance(size, int)]
    small = info.shape == tuple(sizes) and math.prod(sizes) <= MAX_VALUE_SIZE
    if "int" in info.dtype and small:
        tensor = context.get_input_data(index)
        if tensor is not None and tensor.data_location != onnx.TensorProto.EXTERNAL:
            return replace(info, value=tuple(nodes.to_array(tensor).ravel().tolist()))
    return info


def _infer(op: Op, context: InferenceContext) -> None:
    inputs = [_input_info(context, index) for index in range(context.get_num_inputs())]
    known = [info for info in inputs if info is not None]
    if len(known) < len(inputs):
        return
    protos = [context.get_attribute(attr.name) for attr in op.node_attrs]
    try:
        attrs = nodes.read_attrs(op, [proto for proto in protos if proto is not None])
        outputs = checks.infer(op, known, attrs)
        if len(outputs) != context.get_num_outputs():
            raise OpError(f"expected {len(outputs)} outputs, got {context.get_num_outputs()}")
    except OpError as error:
        raise InferenceError(f"{op.name}: {error}") from None
    for index, info in enumerate(outputs):
        context.set_output_type(index, nodes.to_type(info))


def _schema(op: Op) -> OpSchema:
    used = {x.type for x in op.node_inputs} | {y.type for y in op.outputs}
    schema = OpSchema(
        op.name,
        DOMAIN,
        OPSET,
        inspect.cleandoc(op.doc),
        inputs=[_parameter(argument) for argument in op.node_inputs],
        outputs=[_parameter(argument) for argument in op.outputs],
        type_constraints=[
            (variable, [_type_string(name) for name in names], "")
            for variable, names in op.node_types.items()
            if variable in used
        ],
        attributes=[_attribute(attr) for attr in op.node_attrs],
    )
    schema.set_type_and_shape_inference_function(functools.partial(_infer, op))
    return schema


def _deregister(name: str) -> None:
    onnx.defs.deregister_schema(name, OPSET, DOMAIN)
    del _registered[name]


@atexit.register
def _deregister_all() -> None:
    # onnx would otherwise drop the inference functions after the interpreter has gone.
    for name in list(_registered):
        _deregister(name)


def register_schemas() -> None:
    for name, op in all_ops().items():
        if name in _registered and _registered[name] is not op:
            _deregister(name)
        if name not in _registered:
            onnx.defs.register_schema(_schema(op))
            _registered[name] = op
