"""`tf.repeat` and the conversions between row splits and row ids, each traced as 15 to 30 nodes."""

from ...schemas import Info, add, builtin_ops
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Value
from ..partitions import counts_up, first_size, partition, row_count, row_lengths, vector
from ..patterns import (
    Found,
    anything,
    either,
    match,
    named,
    op,
    recast,
    where,
)
from ..registry import lowers, simplifies


def _merges_two_axes(flat: Value, found: Found) -> bool:
    tiled, target = found["tiled"].shape, found["target"].elements
    if tiled is None or flat.rank != len(tiled) - 1:
        return False
    return flat.rank == 1 or tiled[2:] in ((target or ())[1:], (flat.shape or ())[1:])


def _tiles_second_axis(multiples: Value, found: Found) -> bool:
    pack = multiples.made_by("Pack")
    return pack is not None and all(
        size is found["longest"] if axis == 1 else size.equals(1)
        for axis, size in enumerate(pack.inputs)
    )


# Every row is tiled to the largest count, and a mask then drops the copies that are not wanted.
_LONGEST = named("longest", op("Maximum", 0, op("Max", vector("counts"), [0])))
_MASK = op("Less", op("Range", 0, _LONGEST, 1), op("ExpandDims", "counts", -1))
_KEPT = op("Squeeze", op("Where", op("Reshape", _MASK, [-1])), squeeze_dims=(1,))
_FOLDED = where("column", lambda v, _: v.constant is not None and (v.shape or ())[1:2] == (1,))
_TILED = op(
    "Tile", either(op("ExpandDims", "data", 1), _FOLDED), where(anything, _tiles_second_axis)
)
_COPIES = where(op("Reshape", named("tiled", _TILED), "target"), _merges_two_axes)


def _repeats(counts: Value, data: Value) -> Value | None:
    """What `counts` was made of, if it holds a count for each row of `data`."""
    rows = (first_size(data),)
    one_each = either(
        op(
            "BroadcastTo",
            recast(where("repeats", lambda repeats, _: repeats.rank in (0, 1))),
            where(anything, lambda target, _: target.elements == rows),
        ),
        where(recast("repeats"), lambda value, _: value.shape == rows),
    )
    return (match(one_each, counts) or {}).get("repeats")


def _numbers_rows(data: Value, splits: Value) -> bool:
    if counts_up(data) and first_size(data) == row_count(splits):
        return True
    found = match(op("Range", 0, recast(op("Sub", "size", 1)), 1), data)
    return found is not None and found["size"].elements == splits.shape


def _repeated(builder: Builder, data: Value, repeats: Value) -> Value:
    splits = (match(row_lengths(vector("splits")), repeats) or {}).get("splits")
    known = partition(splits) if splits and row_count(splits) == first_size(data) else None
    count = known.end(builder).elements if known and known.end else None
    shape = (*(count or [None]), *(data.shape or ())[1:])
    if splits and _numbers_rows(data, splits):
        ids = builder.merged("RowSplitsToSegmentIds", [splits], [Info(splits.dtype, shape)])
        return builder.add("Cast", ids[0], DstT=data.dtype)
    return builder.merged("RepeatRows", [data, repeats], [Info(data.dtype, shape)])[0]


@simplifies("GatherV2")
def repeat_rows(builder: Builder, node: Node) -> Value | None:
    copies, kept, axis = node.inputs
    mask = match(_KEPT, kept) if axis.equals(0) and not node.attrs["batch_dims"] else None
    found = mask and match(_COPIES, copies, **mask)
    if not found:
        return None
    data = found.get("data") or builder.add("Squeeze", found["column"], squeeze_dims=(1,))
    repeats = _repeats(found["counts"], data) if data.shape else None
    return _repeated(builder, data, repeats) if repeats else None


_COUNTS = either(
    op("DenseBincount", recast(vector("ids")), recast("rows"), [], binary_output=False),
    op("Bincount", recast(vector("ids")), recast("rows"), []),
)
_SPLITS = op("ConcatV2", [0], op("Cumsum", _COUNTS, 0, exclusive=False, reverse=False), 0)


@simplifies("ConcatV2")
def splits_of_ids(builder: Builder, node: Node) -> Value | None:
    result = node.outputs[0]
    found = match(_SPLITS, result)
    if not (found and found["rows"].shape == () and result.dtype in ("int32", "int64")):
        return None
    rows = found["rows"].elements
    info = Info(result.dtype, (add(rows[0], 1),) if rows else result.shape)
    inputs, attrs = [found["ids"], found["rows"]], {"Tsplits": result.dtype}
    return builder.merged("SegmentIdsToRowSplits", inputs, [info], attrs)[0]


@lowers("RepeatRows", "RowSplitsToSegmentIds", "SegmentIdsToRowSplits")
def lower_row_partition(out: Emitter, node: Node) -> list[Value]:
    return out.op(builtin_ops()[node.op], *node.inputs, **node.attrs)
