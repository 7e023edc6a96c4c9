"""What can be told of a tensor's values from the ops that made it."""

from .graph import Table, Value

_NEVER_NEGATIVE = {
    *("Where", "ArgMax", "ArgMin", "Shape", "Size", "StringLength", "Bucketize"),
    *("StringToHashBucket", "StringToHashBucketFast", "StringToHashBucketStrong"),
    *("UpperBound", "LowerBound", "BoostedTreesBucketize", "LookupTableSizeV2"),
}
#: Their values all come from their first input.
_PICKERS = {
    *("Cast", "Reshape", "Squeeze", "ExpandDims", "Transpose", "Tile", "BroadcastTo", "ReverseV2"),
    *("StridedSlice", "Slice", "GatherV2", "GatherNd", "Unpack", "Unique", "TopKV2"),
}


def is_non_negative(value: Value, depth: int = 12) -> bool:
    """True only if no element can be below 0. `depth` bounds the search."""
    if value.constant is not None:
        return bool((value.constant >= 0).all())
    if value.elements is not None:
        return all(isinstance(size, str) or (size or 0) >= 0 for size in value.elements)
    if value.dtype == "bool" or value.dtype.startswith("uint") or value.counts:
        return True
    node = value.node
    if node is None or depth == 0 or not value.dtype.startswith("int"):
        return False

    def holds(*inputs: Value) -> bool:
        return all(is_non_negative(x, depth - 1) for x in inputs)

    match node.op:
        case "Unique" | "TopKV2" if value.index == 1:
            return True
        case "Add" | "AddV2" | "Mul" | "Minimum" | "Pack" | "FloorDiv":
            return holds(*node.inputs)
        case "Maximum":
            return any(map(holds, node.inputs))
        case "FloorMod":
            return holds(node.inputs[1])
        case "Range":
            return holds(node.inputs[0], node.inputs[2])
        case "ConcatV2":
            return holds(*node.inputs[:-1])
        case "LookupTableFindV2":
            return _holds_no_negatives(node.inputs[0]) and holds(node.inputs[2])
        case "Select" | "SelectV2":
            test, *sides = node.inputs
            # Of a lookup that is replaced wherever it gave its default, only found values remain.
            if (compared := test.made_by("Equal", "NotEqual")) is not None:
                kept, other = sides if compared.op == "NotEqual" else sides[::-1]
                find = kept.made_by("LookupTableFindV2")
                if find and list(compared.inputs) == [kept, find.inputs[2]]:
                    return _holds_no_negatives(find.inputs[0]) and holds(other)
            return holds(*sides)
    return node.op in _NEVER_NEGATIVE or (node.op in _PICKERS and holds(node.inputs[0]))


def _holds_no_negatives(handle: Value) -> bool:
    return isinstance(handle.resource, Table) and bool((handle.resource.values >= 0).all())
