"""The six parsers, whose keys move from inputs to attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from typing import Any

import numpy as np

from ...schemas import Info, OpError, builtin_ops, checks
from ...schemas.example.features import PARSERS, Feature, features_of
from .. import op_defs
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Unsupported, Value
from ..registry import lowers, simplifies

_MISSING = "feature_list_dense_missing_assumed_empty"
_TENSORFLOW_NAMES = {"dense_types": "Tdense", "context_dense_types": "Tcontext_dense"}


@dataclass(frozen=True)
class ParserCall:
    """A TensorFlow parser node as our op of the same name takes it. The outputs are the same."""

    serialized: Value
    names: Value | None
    defaults: Sequence[Value]
    attrs: Mapping[str, Any]
    features: Sequence[Feature]


def _inputs_by_name(node: Node) -> dict[str, list[Value]]:
    op_def, inputs = op_defs.find_op_def(node.op), iter(node.inputs)
    assert op_def
    types = op_defs.argument_types(op_def.input_arg, node.attrs)
    return {name: list(islice(inputs, len(dtypes))) for name, dtypes in types.items()}


def parser_call(node: Node) -> ParserCall:
    """Raises `Unsupported` unless the keys are constant."""
    inputs, attrs = _inputs_by_name(node), {}
    for attr in builtin_ops()[node.op].attrs:
        if attr.name in inputs:
            arrays = [value.require_constant(attr.name) for value in inputs[attr.name]]
            attrs[attr.name] = tuple(item for array in arrays for item in array.ravel().tolist())
        else:
            attrs[attr.name] = tuple(
                node.attrs.get(_TENSORFLOW_NAMES.get(attr.name, attr.name), ())
            )
        if None in attrs[attr.name]:
            raise Unsupported(f"the ranks in {attr.name} must be known")
    if node.op == "ParseSequenceExampleV2":
        attrs[_MISSING] = tuple(compress(attrs["feature_list_dense_keys"], attrs[_MISSING]))
    try:
        features = features_of(node.op, attrs)
    except OpError as error:
        raise Unsupported(str(error)) from None
    names = inputs.get("names") or inputs.get("debug_name")
    return ParserCall(
        inputs["serialized"][0],
        names[0] if names else None,
        inputs.get("dense_defaults") or inputs.get("context_dense_defaults", ()),
        {name: items for name, items in attrs.items() if items},
        features,
    )


@simplifies(*PARSERS)
def relate_parsed_sizes(builder: Builder, node: Node) -> None:
    """Our shapes replace TensorFlow's, and a sparse feature's outputs share their sizes."""
    call = parser_call(node)
    inputs = [call.serialized.info, Info("int64", (0,)), Info("string", (0,))]
    try:
        infos = checks.infer(
            builtin_ops()[node.op], inputs + [x.info for x in call.defaults], call.attrs
        )
    except OpError as error:
        raise Unsupported(str(error)) from None
    for output, info in zip(node.outputs, infos, strict=True):
        if info.shape is not None:
            output.shape = builder.named(info.shape)
    batch = call.serialized.shape
    for feature in call.features:
        if feature.layout == "sparse" and batch is not None:
            indices, values, shape = (
                node.outputs[feature.outputs[part]] for part in ("indices", "values", "shape")
            )
            indices.shape = (values.info.dim(0), indices.info.dim(1))
            shape.elements = (*batch, *[None] * (1 + feature.is_list))


@lowers(*PARSERS)
def lower_parser(out: Emitter, node: Node) -> list[Value]:
    call = parser_call(node)
    names = call.names or np.array([], object)
    return out.op(builtin_ops()[node.op], call.serialized, names, *call.defaults, **call.attrs)
