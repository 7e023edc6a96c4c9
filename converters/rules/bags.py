"""Embedding lookups, which TensorFlow spells in dozens of nodes.

`safe_embedding_lookup_sparse` becomes `SparseBag(matrix, ids, indices, dense_shape, *weights)`,
with the attributes `encoding` and `weighting` of a column of EncodeFeatures.
"""

import numpy as np

from ...schemas import Info
from ..builder import Builder
from ..graph import Node, Value
from ..id_maps import uniform
from ..patterns import Found, Pattern, anything, either, match, op, recast, sliced, where
from ..registry import simplifies


def filled_with(number: int) -> Pattern:
    return where(anything, lambda value, _: uniform(value) == number)


def _retained(part: Pattern, condition: Pattern) -> Pattern:
    return op("GatherV2", part, op("Reshape", op("Where", condition), [-1]), 0, batch_dims=0)


_IS_VALID = op("GreaterEqual", "ids", 0)
_HAS_VALID_ID = either(_IS_VALID, op("LogicalAnd", _IS_VALID, filled_with(1)))
_WEIGHS = op("Greater", _retained("weights", _HAS_VALID_ID), 0)


def _filled(values: str, weighting: str, output: int) -> Pattern:
    """An output of SparseFillEmptyRows, for the entries that are left after pruning."""
    parts = [_retained(part, _HAS_VALID_ID) for part in ("indices", values)]
    if weighting == "positive":
        parts = [_retained(part, _WEIGHS) for part in parts]
    filler = 0 if values == "ids" else 1
    return op("SparseFillEmptyRows", *parts, "shape", filler, output=output)


def _combined(encoding: str, weighting: str) -> Pattern:
    ids = _filled("ids", weighting, 1)
    segments = recast(sliced(_filled("ids", weighting, 0), slice(None), 0))
    if weighting == "none":
        name = {"sum": "Sum", "mean": "Mean", "sqrtn": "SqrtN"}[encoding]
        return op(f"SparseSegment{name}", "matrix", ids, segments)
    is_column = where(anything, lambda shape, _: (shape.elements or ())[1:] == (1,))
    weights = op("Reshape", _filled("weights", weighting, 1), is_column)
    rows = op("GatherV2", "matrix", ids, 0, batch_dims=0)
    total = op("SegmentSum", op("Mul", rows, weights), segments)
    if encoding == "sum":
        return total
    divisor = op("SegmentSum", weights, segments)
    if encoding == "sqrtn":
        divisor = op("Sqrt", op("SegmentSum", op("Pow", weights, 2), segments))
    # Older versions divide plainly. The weights are positive, so that comes to the same.
    return either(*(op(name, total, divisor) for name in ("DivNoNan", "RealDiv", "Div")))


def _safe_lookup(encoding: str, weighting: str) -> Pattern:
    is_empty = op("Reshape", _filled("ids", weighting, 2), [-1, 1])
    inputs = either(op("Tile", is_empty, anything), is_empty), filled_with(0)
    combined = _combined(encoding, weighting)
    return either(*(op(name, *inputs, combined) for name in ("Select", "SelectV2")))


_SAFE_LOOKUPS = {
    options: _safe_lookup(*options)
    for encoding in ("sum", "mean", "sqrtn")
    for options in ((encoding, "none"), (encoding, "all" if encoding == "sum" else "positive"))
}


@simplifies("Select", "SelectV2")
def safe_embedding_lookup(builder: Builder, node: Node) -> Value | None:
    for (encoding, weighting), pattern in _SAFE_LOOKUPS.items():
        found = match(pattern, node.outputs[0])
        if found and (found["matrix"].dtype, found["matrix"].rank) == ("float32", 2):
            names = ["matrix", "ids", "indices", "shape", *["weights"] * (weighting != "none")]
            batch = (found["shape"].elements or [None])[0]
            result = Info("float32", (batch, found["matrix"].info.dim(1)))
            attrs = {"encoding": encoding, "weighting": weighting}
            return builder.node("SparseBag", [found[n] for n in names], [result], attrs).outputs[0]
    return None


def _in_blocks(each: int, extras: int) -> tuple[Pattern, Pattern]:
    """An id's shard and its place there, if the first `extras` shards have one row more."""
    rest = op("Sub", "ids", extras)
    shard = op("Maximum", op("FloorDiv", "ids", each + 1), op("FloorDiv", rest, each))
    choice = op("Less", shard, extras), op("FloorMod", "ids", each + 1), op("FloorMod", rest, each)
    return shard, either(op("Select", *choice), op("SelectV2", *choice), *choice[2:][: not extras])


@simplifies("ParallelDynamicStitch")
def sharded_lookup(builder: Builder, node: Node) -> Value | None:
    """A variable that was split among parameter servers is joined again."""
    count, shards = node.attrs["N"], []
    found: Found | None = {}
    for i in range(count):
        positions = op("DynamicPartition", op("Range", 0, anything, 1), "shard", output=i)
        places = op("DynamicPartition", "place", "shard", output=i)
        rows = op("GatherV2", f"rows{i}", places, 0, batch_dims=0)
        found = match(positions, node.inputs[i], **found or {})
        found = found and match(rows, node.inputs[count + i], **found)
        if not found or (shard := found[f"rows{i}"].constant) is None:
            return None
        shards.append(shard)
    total = sum(map(len, shards))
    each, extras = divmod(total, count)
    if not found or list(map(len, shards)) != [each + (i < extras) for i in range(count)]:
        return None
    in_turns = op("FloorMod", "ids", count), op("FloorDiv", "ids", count)
    for patterns, order in (
        (_in_blocks(each, extras), np.arange(total)),
        (in_turns, np.argsort(np.argsort(np.arange(total) % count, kind="stable"))),
    ):
        ids = match(recast(patterns[0]), found["shard"])
        if ids and match(patterns[1], found["place"], **ids):
            return builder.add("GatherV2", np.concatenate(shards)[order], ids["ids"], np.int32(0))
    return None
