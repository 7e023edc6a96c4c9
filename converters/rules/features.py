"""Preprocessing ops that are forms of other ops."""

import numpy as np

from ...schemas.features.sparse_cross import SPARSE_CROSS
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Unsupported, Value
from ..registry import lowers, simplifies

CROSSES = ("SparseCross", "SparseCrossV2", "SparseCrossHashed")


@lowers("Equal", "NotEqual")
def string_equality(out: Emitter, node: Node) -> Value | None:
    if node.inputs[0].dtype != "string":
        return None
    equal = out.onnx("Equal", *node.inputs)
    return equal if node.op == "Equal" else out.onnx("Not", equal)


@lowers("SparseCross")
def cross(out: Emitter, node: Node) -> list[Value]:
    attrs = {name: node.attrs[name] for name in ("N", "out_type", "num_buckets", "hash_key")}
    return out.op(SPARSE_CROSS, *node.inputs, **attrs)


@lowers("SparseCrossV2")
def joined_cross(out: Emitter, node: Node) -> list[Value]:
    *features, separator = node.inputs
    text = separator.require_constant("the separator").item()
    return out.op(SPARSE_CROSS, *features, N=node.attrs["N"], out_type="string", separator=text)


@lowers("SparseCrossHashed")
def unseeded_cross(out: Emitter, node: Node) -> list[Value]:
    buckets, is_strong, salt = (x.require_constant("how it hashes") for x in node.inputs[-3:])
    return out.op(
        SPARSE_CROSS,
        *node.inputs[:-3],
        N=node.attrs["N"],
        out_type="int64",
        num_buckets=max(int(buckets), 0),
        seeded=False,
        salt=tuple(salt.tolist()) if is_strong else (),
    )


@simplifies("BoostedTreesBucketize")
def bucketize_for_trees(builder: Builder, node: Node) -> list[Value]:
    """A bucket ends with its boundary, and the last takes all that is larger."""
    count, results = node.attrs["num_features"], []
    for values, boundaries in zip(node.inputs[:count], node.inputs[count:], strict=True):
        inner = builder.add("StridedSlice", boundaries, *np.array([[0], [-1], [1]], np.int32))
        rows = [builder.add("Reshape", x, np.array([1, -1], np.int32)) for x in (inner, values)]
        results.append(
            builder.add("Reshape", builder.add("LowerBound", *rows), np.array([-1], np.int32))
        )
    return results


@simplifies("UniqueV2", "UniqueWithCountsV2")
def unique_along_axis(builder: Builder, node: Node) -> list[Value]:
    values, axis = node.inputs
    if not (axis.equals([]) or values.rank == 1):
        raise Unsupported("only the elements of a vector can be compared")
    return builder.add_all(node.op.removesuffix("V2"), [values], node.attrs)
