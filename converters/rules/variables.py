"""Reads of variables, whose contents are frozen."""

import numpy as np

from ..builder import Builder
from ..graph import Node, Unsupported, Value
from ..registry import simplifies


def _contents(node: Node) -> Value:
    contents = node.inputs[0].resource
    if not isinstance(contents, Value):
        raise Unsupported("which variable it reads is settled only at run time")
    return contents


@simplifies("ReadVariableOp")
def read_variable(builder: Builder, node: Node) -> Value:
    return _contents(node)


@simplifies("VarIsInitializedOp")
def variable_is_initialized(builder: Builder, node: Node) -> Value:
    return builder.constant(True)


@simplifies("VariableShape")
def variable_shape(builder: Builder, node: Node) -> Value:
    return builder.add("Shape", _contents(node), out_type=node.attrs["out_type"])


@simplifies("ResourceGather")
def gather_from_variable(builder: Builder, node: Node) -> Value:
    batch_dims = node.attrs["batch_dims"]
    axis = np.int32(batch_dims)
    return builder.add("GatherV2", _contents(node), node.inputs[1], axis, batch_dims=batch_dims)


@simplifies("ResourceGatherNd")
def gather_nd_from_variable(builder: Builder, node: Node) -> Value:
    return builder.add("GatherNd", _contents(node), node.inputs[1])
