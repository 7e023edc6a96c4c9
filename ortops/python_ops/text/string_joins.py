import math
from itertools import dropwhile

import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.python_ops.ragged._splits import check_string_bytes
from ortops.schemas.text.string_joins import REDUCE_JOIN, STRING_JOIN, UNSORTED_SEGMENT_JOIN

from ._elements import joined


@implements(STRING_JOIN)
def string_join(*inputs: Array, separator: bytes) -> Array:
    require(inputs, "inputs must hold at least one tensor")
    shapes = [list(tensor.shape) for tensor in inputs if tensor.ndim] or [[]]
    for shape in shapes:
        require(
            shape == shapes[0],
            f"inputs must be scalars or of one shape, got {shapes[0]} and {shape}",
        )
    columns = [np.broadcast_to(tensor, shapes[0]).flat for tensor in inputs]
    return joined(list(zip(*columns, strict=True)), separator, shapes[0])


@implements(REDUCE_JOIN)
def reduce_join(inputs: Array, indices: Array, *, keep_dims: bool, separator: bytes) -> Array:
    rank = inputs.ndim
    axes: list[int] = []
    for axis in indices.ravel().tolist():
        require(-rank <= axis < rank, f"reduction_indices must be in [{-rank}, {rank}), got {axis}")
        require(axis % rank not in axes, f"reduction_indices names axis {axis % rank} twice")
        axes.append(axis % rank)
    others = [axis for axis in range(rank) if axis not in axes]
    sizes = [1 if axis in axes else size for axis, size in enumerate(inputs.shape)]
    shape = sizes if keep_dims else [sizes[axis] for axis in others]
    check_output_size(object, shape)
    length = math.prod(inputs.shape[axis] for axis in axes)
    groups = inputs.transpose([*others, *reversed(axes)]).reshape(math.prod(shape), length)
    return joined(groups.tolist(), separator, shape)


@implements(UNSORTED_SEGMENT_JOIN)
def unsorted_segment_join(inputs: Array, ids: Array, count: Array, *, separator: bytes) -> Array:
    require(
        ids.ndim and ids.shape == inputs.shape[: ids.ndim],
        f"segment_ids must have the first sizes of {list(inputs.shape)}, got {list(ids.shape)}",
    )
    shape = [int(count), *inputs.shape[ids.ndim :]]
    check_output_size(object, shape)
    width = math.prod(shape[1:])
    groups: list[list[bytes]] = [[] for _ in range(math.prod(shape))]
    for segment, row in zip(ids.ravel().tolist(), inputs.reshape(ids.size, width), strict=True):
        require(0 <= segment < shape[0], f"segment_ids must be in [0, {shape[0]}), got {segment}")
        for column, string in enumerate(row):
            groups[segment * width + column].append(string)
    check_string_bytes(sum(len(string) + len(separator) for string in inputs.flat))
    return joined([list(dropwhile(lambda s: not s, group)) for group in groups], separator, shape)
