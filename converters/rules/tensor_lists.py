"""TensorLists and TF1's TensorArrays, where they stand for the rows of a tensor."""

import numpy as np

from ..builder import Builder
from ..graph import Node, Value
from ..lists import list_of, row_count
from ..registry import simplifies

_ROWS = np.int32(0)


def _tensor_of(items: Value) -> Value | None:
    source = items.made_by("TensorListFromTensor")
    return source.inputs[0] if source else None


@simplifies("TensorListGetItem", "TensorListGather")
def read_items(builder: Builder, node: Node) -> Value | None:
    tensor = _tensor_of(node.inputs[0])
    return tensor and builder.add("GatherV2", tensor, node.inputs[1], _ROWS)


@simplifies("TensorListStack")
def stack_items(builder: Builder, node: Node) -> Value | None:
    return _tensor_of(node.inputs[0])


@simplifies("TensorListConcatV2", "TensorArrayConcatV3")
def join_items(builder: Builder, node: Node) -> list[Value] | None:
    tensor = _tensor_of(node.inputs[node.op == "TensorArrayConcatV3"])
    if not tensor:
        return None
    count, length, item = builder.add_all(
        "SplitV",
        [builder.add("Shape", tensor), np.array([1, 1, -1], np.int32), _ROWS],
        {"num_split": 3},
    )
    shape = builder.add("ConcatV2", builder.add("Mul", count, length), item, _ROWS)
    lengths = builder.add("Cast", builder.add("Tile", length, count), DstT="int64")
    return [builder.add("Reshape", tensor, shape), lengths]


@simplifies("TensorListSetItem")
def complete_list(builder: Builder, node: Node) -> Value | None:
    """A list that is filled outside any loop, by constant indices."""
    items: dict[int, Value] = {}
    write: Node | None = node
    while write and write.inputs[1].constant is not None:
        items.setdefault(int(write.inputs[1].constant), write.inputs[2])
        start, write = write.inputs[0], write.inputs[0].made_by("TensorListSetItem")
    reserve = start.made_by("TensorListReserve") if items and not write else None
    if not (
        reserve and reserve.inputs[1].equals(len(items)) and set(items) == set(range(len(items)))
    ):
        return None
    rows = [items[index] for index in range(len(items))]
    same = all(row.shape == rows[0].shape and row.dtype != "variant" for row in rows)
    return list_of(builder, builder.add("Pack", *rows)) if same else None


@simplifies("TensorListLength")
def count_items(builder: Builder, node: Node) -> Value | None:
    if tensor := _tensor_of(node.inputs[0]):
        return row_count(builder, tensor)
    reserve = node.inputs[0].made_by("TensorListReserve")
    return reserve.inputs[1] if reserve else None


def _is_whole_range(indices: Value, tensor: Value) -> bool:
    if indices.constant is not None:
        return (
            bool(tensor.shape)
            and indices.equals(list(range(indices.constant.size)))
            and indices.shape == (tensor.shape or ())[:1]
        )
    steps = indices.made_by("Range")
    counts = steps is not None and steps.inputs[0].equals(0) and steps.inputs[2].equals(1)
    return counts and indices.shape == (tensor.shape or ())[:1]


@simplifies("GatherV2")
def gather_all_rows(builder: Builder, node: Node) -> Value | None:
    tensor, indices, axis = node.inputs
    return tensor if axis.equals(0) and _is_whole_range(indices, tensor) else None


@simplifies("TensorArrayV3", "TensorArrayScatterV3", "TensorArrayWriteV3")
def write_array(builder: Builder, node: Node) -> list[Value] | Value | None:
    """An array's `flow` orders its uses, so it can stand for the contents themselves."""
    if node.op == "TensorArrayV3":
        shape = node.attrs["element_shape"]
        shape = np.int32(-1 if shape is None else shape)
        items = builder.add(
            "TensorListReserve", shape, node.inputs[0], element_dtype=node.attrs["dtype"]
        )
        return [items, items]
    _, indices, value, items = node.inputs
    if node.op == "TensorArrayWriteV3":
        return builder.add(
            "TensorListSetItem", items, indices, value, resize_if_index_out_of_bounds=True
        )
    fills = items.made_by("TensorListReserve") and _is_whole_range(indices, value)
    return list_of(builder, value) if fills else None


@simplifies("TensorArrayReadV3", "TensorArrayGatherV3", "TensorArraySizeV3")
def read_array(builder: Builder, node: Node) -> Value:
    if node.op == "TensorArraySizeV3":
        return builder.add("TensorListLength", node.inputs[1])
    _, indices, items = node.inputs
    op = "TensorListGetItem" if node.op == "TensorArrayReadV3" else "TensorListGather"
    return builder.add(op, items, indices, np.int32(-1), element_dtype=node.attrs["dtype"])
