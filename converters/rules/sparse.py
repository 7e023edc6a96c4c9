"""Sparse tensors: how their sizes relate, and the steps on them that change nothing."""

import numpy as np

from ...schemas.sparse.sparse_tensors import SPARSE_CONCAT
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Unsupported, Value
from ..patterns import match, op
from ..registry import lowers, simplifies
from .features import CROSSES


@simplifies("SparseReshape")
def simplify_sparse_reshape(builder: Builder, node: Node) -> list[Value] | None:
    indices, shape, wanted = node.inputs
    old, new = shape.elements or (), wanted.elements or ()
    changes = [size for before, size in zip(old, new, strict=False) if size != before]
    if shape is wanted or (len(old) == len(new) > 0 and changes in ([], [-1])):
        return [indices, shape]
    if isinstance(rank := wanted.info.dim(0), int):
        node.outputs[1].elements = tuple(None if n == -1 else n for n in new) or (None,) * rank
    return None


@simplifies("SparseFillEmptyRows")
def filled_sizes(builder: Builder, node: Node) -> None:
    indices, values, is_empty, _ = node.outputs
    values.shape = (indices.info.dim(0),)
    if sizes := node.inputs[2].elements:
        is_empty.shape = sizes[:1]


@simplifies("SparseSlice")
def sliced_sizes(builder: Builder, node: Node) -> list[Value] | None:
    """Indicator columns slice a tensor to its own shape, to drop the ids outside it."""
    _, _, shape, start, size = node.inputs
    keeps_shape = size is shape and start.constant is not None and not start.constant.any()
    return [*node.outputs[:2], shape] if keeps_shape else None


def _is_single(cross: Node) -> bool:
    """Whether each row has one combination."""
    dense = cross.inputs[: len(cross.attrs["dense_types"])]
    return not cross.attrs["N"] and all(x.info.dim(1) == 1 for x in dense)


@simplifies(*CROSSES)
def crossed_sizes(builder: Builder, node: Node) -> None:
    indices, values, shape = node.outputs
    count = node.attrs["N"]
    batch = (node.inputs[2 * count].elements or [None])[0] if count else node.inputs[0].info.dim(0)
    if _is_single(node):
        indices.shape = builder.named((batch, 2))
    values.shape = (indices.info.dim(0),)
    shape.elements = (batch, None)


@simplifies("SparseToDense")
def dense_cross(builder: Builder, node: Node) -> Value | None:
    indices, shape, values, _ = node.inputs
    cross = indices.made_by(*CROSSES)
    if cross and cross.outputs == [indices, values, shape] and _is_single(cross):
        return builder.add("ExpandDims", values, np.int32(1))
    return None


_DISTINCT_ROWS = op("GatherV2", "matrix", op("Unique", "ids"), 0, batch_dims=0)
_PLACES = op("Unique", "ids", output=1)


@simplifies("GatherV2", "SparseSegmentSum", "SparseSegmentMean", "SparseSegmentSqrtN")
def gather_once(builder: Builder, node: Node) -> Value | None:
    """Training gathers each distinct row and then picks among those. Serving need not."""
    rows, places, last = node.inputs
    if node.op == "GatherV2" and (node.attrs["batch_dims"] or not last.equals(0)):
        return None
    found = match(_DISTINCT_ROWS, rows)
    if not (found and match(_PLACES, places, **found)):
        return None
    return builder.add(node.op, found["matrix"], found["ids"], last)


@lowers("SparseConcat")
def lower_sparse_concat(out: Emitter, node: Node) -> list[Value]:
    return out.op(
        SPARSE_CONCAT, *node.inputs, concat_dim=node.attrs["concat_dim"], T=node.attrs["T"]
    )


@simplifies("SparseReduceSum")
def sparse_sum(builder: Builder, node: Node) -> Value:
    indices, values, shape, axes = node.inputs
    rank = shape.info.dim(0)
    if not isinstance(rank, int):
        raise Unsupported("the rank of the sparse tensor must be known")
    is_kept = np.isin(np.arange(rank), axes.require_constant("the axes") % rank, invert=True)
    mask = is_kept.astype(np.int64)
    sizes = builder.add("AddV2", builder.add("Mul", shape, mask), 1 - mask)
    total = builder.add("ScatterNd", builder.add("Mul", indices, mask), values, sizes)
    if node.attrs["keep_dims"] or is_kept.all():
        return total
    return builder.add("Squeeze", total, squeeze_dims=tuple(np.flatnonzero(~is_kept).tolist()))


@simplifies("SparseTensorDenseAdd")
def add_to_dense(builder: Builder, node: Node) -> Value:
    indices, values, shape, dense = node.inputs
    same = builder.add("Equal", shape, builder.add("Shape", dense, out_type=shape.dtype))
    message = b"the sparse and the dense tensor must have the same shape"
    builder.add_all("Assert", [builder.add("All", same, np.int32(0)), message], {})
    return builder.add("TensorScatterAdd", dense, indices, values)


@simplifies("SparseDenseCwiseMul", "SparseDenseCwiseDiv", "SparseDenseCwiseAdd")
def with_dense_elements(builder: Builder, node: Node) -> Value:
    indices, values, shape, dense = node.inputs
    if dense.shape != ():
        dense = builder.add("GatherNd", builder.add("BroadcastTo", dense, shape), indices)
    name = node.op.removeprefix("SparseDenseCwise")
    return builder.add("AddV2" if name == "Add" else name, values, dense)
