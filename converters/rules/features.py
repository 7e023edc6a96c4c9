"""Preprocessing ops that are forms of other ops."""

import numpy as np

from ...schemas.features.sparse_cross import SPARSE_CROSS
from ..builder import Builder
from ..columns import by_rows, has_one_per_row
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
    count = attrs.pop("N")
    features = [list(node.inputs[i : 3 * count : count]) for i in range(count)]
    for feature in features:
        indices, values, shape = feature
        if has_one_per_row(indices, shape) and values.shape == (indices.info.dim(0),):
            rows = by_rows(values, values.info.dim(0)) or values
            column = rows if rows.rank == 2 else out.onnx("Reshape", rows, [-1, 1])
            feature[:] = [out.cast(column, values.dtype)]
    features += [[dense] for dense in node.inputs[3 * count :]]
    places = sorted(range(len(features)), key=lambda i: len(features[i]) == 1)
    sparse = [features[i] for i in places if len(features[i]) > 1]
    inputs = [part for parts in zip(*sparse, strict=True) for part in parts]
    inputs += [features[i][0] for i in places[len(sparse) :]]
    order = tuple(np.argsort(places).tolist())
    return out.op(SPARSE_CROSS, *inputs, N=len(sparse), order=order, **attrs)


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


@simplifies("UpperBound")
def search_in_constants(builder: Builder, node: Node) -> Value | None:
    """This is how TF Transform bucketizes."""
    rows, values = node.inputs
    if rows.constant is None or rows.dtype != "float32" or values.info.dim(0) != 1:
        return None
    if len(rows.constant) != 1 or not (np.diff(rows.constant, prepend=-np.inf) >= 0).all():
        return None
    buckets = builder.add("Bucketize", values, boundaries=tuple(rows.constant[0].tolist()))
    return builder.add("Cast", buckets, DstT=node.attrs["out_type"])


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
