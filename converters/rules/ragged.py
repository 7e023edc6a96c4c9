"""The ragged ops whose lists of splits come last in ONNX, and first in TensorFlow."""

from ...schemas import add, multiply
from ...schemas.ragged.ragged_conversions import RAGGED_TENSOR_TO_SPARSE
from ...schemas.ragged.ragged_gather import RAGGED_GATHER
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Value
from ..registry import lowers, simplifies


@simplifies("RaggedGather")
def gathered_shapes(builder: Builder, node: Node) -> None:
    indices = node.inputs[-1].shape or ()
    for level, splits in enumerate(node.outputs[:-1][: len(indices)], 1):
        splits.shape = builder.named((add(multiply(*indices[:level]), 1),))


@lowers("RaggedGather")
def lower_ragged_gather(out: Emitter, node: Node) -> list[Value]:
    *splits, values, indices = node.inputs
    rank = node.attrs["OUTPUT_RAGGED_RANK"]
    values, *splits = out.op(RAGGED_GATHER, values, indices, *splits, OUTPUT_RAGGED_RANK=rank)
    return [*splits, values]


@lowers("RaggedTensorToSparse")
def lower_ragged_to_sparse(out: Emitter, node: Node) -> list[Value]:
    *splits, values = node.inputs
    return out.op(RAGGED_TENSOR_TO_SPARSE, values, *splits)
