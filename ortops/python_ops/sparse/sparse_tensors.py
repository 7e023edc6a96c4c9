import math

import numpy as np

from ortops.python_ops import Array, OpError, check_output_size, implements, require
from ortops.schemas.nodes import type_of
from ortops.schemas.sparse import sparse_tensors as ops

from ._checks import require_below, require_inside, require_shape, require_sizes, require_sparse

_LARGEST = 2**63 - 1


def _positions(indices: Array, shape: list[int]) -> Array:
    """Where each index is in the flattened dense tensor."""
    positions = np.zeros(len(indices), np.int64)
    for axis, size in enumerate(shape):
        positions = positions * size + indices[:, axis]
    return positions


def _row_major_order(indices: Array) -> Array:
    return np.asarray(np.lexsort([np.arange(len(indices)), *indices.T[::-1]]))


@implements(ops.SPARSE_TO_DENSE)
def sparse_to_dense(
    indices: Array, shape: Array, values: Array, default: Array, *, validate_indices: bool
) -> Array:
    indices = indices if indices.ndim == 2 else indices.reshape(-1, 1)
    require_sparse(indices, values if values.ndim else None, shape)
    check_output_size(values.dtype, shape.tolist())
    require_inside(indices, shape)
    positions = _positions(indices, shape.tolist())
    if validate_indices:
        for i in np.flatnonzero(np.diff(positions) <= 0)[:1] + 1:
            raise OpError(f"index {i} is {indices[i].tolist()}, which is repeated or out of order")
    dense = np.full(math.prod(shape.tolist()), default, values.dtype)
    dense[positions] = values
    return dense.reshape(shape)


@implements(ops.SPARSE_RESHAPE)
def sparse_reshape(indices: Array, shape: Array, new_shape: Array) -> tuple[Array, Array]:
    require_sparse(indices, None, shape)
    count, sizes = math.prod(shape.tolist()), new_shape.tolist()
    require(count < _LARGEST, f"the shape {shape.tolist()} has too many elements")
    misfit = f"cannot reshape {shape.tolist()} to {sizes}"
    require(sizes.count(-1) <= 1 and min(sizes, default=0) >= -1, misfit)
    if -1 in sizes:
        sizes[sizes.index(-1)] = count // max(-math.prod(sizes), 1)
    require(math.prod(sizes) == count, misfit)
    require_inside(indices, shape)
    positions, result = (
        _positions(indices, shape.tolist()),
        np.zeros((len(indices), len(sizes)), int),
    )
    for axis in reversed(range(len(sizes))):
        positions, result[:, axis] = np.divmod(positions, sizes[axis])
    return result, np.array(sizes, np.int64)


@implements(ops.SPARSE_FILL_EMPTY_ROWS)
def sparse_fill_empty_rows(
    indices: Array, values: Array, shape: Array, default: Array
) -> tuple[Array, Array, Array, Array]:
    require_sparse(indices, values, shape)
    require(shape.size, "dense_shape must not be empty")
    check_output_size(np.int64, (shape[0], shape.size))
    require_below("rows", indices[:, 0], shape[0])
    is_empty = np.bincount(indices[:, 0], minlength=shape[0]) == 0
    fillers = np.zeros((is_empty.sum(), shape.size), np.int64)
    fillers[:, 0] = np.flatnonzero(is_empty)
    all_indices = np.concatenate([indices, fillers])
    all_values = np.concatenate([values, np.full(len(fillers), default, values.dtype)])
    order = np.argsort(all_indices[:, 0], kind="stable")
    return all_indices[order], all_values[order], is_empty, np.argsort(order)[: len(values)]


@implements(ops.SPARSE_REORDER)
def sparse_reorder(indices: Array, values: Array, shape: Array) -> tuple[Array, Array]:
    require_sparse(indices, values, shape)
    order = _row_major_order(indices)
    return indices[order], values[order]


@implements(ops.SPARSE_SLICE)
def sparse_slice(
    indices: Array, values: Array, shape: Array, start: Array, size: Array
) -> tuple[Array, Array, Array]:
    require_sparse(indices, values, shape)
    for name, sizes in (("start", start), ("size", size)):
        require_shape(name, sizes, shape.shape)
        require_sizes(name, sizes)
    kept = ((indices >= start) & (indices - start < size)).all(axis=1)
    return indices[kept] - start, values[kept], np.clip(shape - start, 0, size)


@implements(ops.SPARSE_CONCAT)
def sparse_concat(*parts: Array, concat_dim: int, T: str) -> tuple[Array, Array, Array]:
    count = len(parts) // 3
    require(count and len(parts) == 3 * count, f"expected 3 inputs a tensor, got {len(parts)}")
    first = parts[2 * count]
    moved, total = [], 0
    for indices, values, shape in (parts[i::count] for i in range(count)):
        for part, dtype in ((indices, "int64"), (values, T), (shape, "int64")):
            require(type_of(part) == dtype, f"expected a tensor of {dtype}, got {type_of(part)}")
        require_sparse(indices, values, shape)
        require(
            -first.size <= concat_dim < first.size,
            f"concat_dim must be in [{-first.size}, {first.size}), got {concat_dim}",
        )
        on_axis = np.arange(first.size) == concat_dim % first.size
        require(
            shape.size == first.size
            and (on_axis | (shape == first)).all()
            and total + int(shape[concat_dim]) <= _LARGEST,
            f"cannot join the shapes {first.tolist()} and {shape.tolist()}",
        )
        require_inside(indices, shape)
        moved.append(indices + on_axis * total)
        total += int(shape[concat_dim])
    indices, values = np.concatenate(moved), np.concatenate(parts[count : 2 * count])
    order = _row_major_order(indices)
    return indices[order], values[order], np.where(on_axis, total, first)


@implements(ops.SPARSE_TENSOR_DENSE_MAT_MUL)
def sparse_tensor_dense_mat_mul(
    indices: Array, values: Array, shape: Array, b: Array, *, adjoint_a: bool, adjoint_b: bool
) -> Array:
    require_sparse(indices, values, shape)
    require_shape("a_shape", shape, (2,))
    require_inside(indices, shape)
    indices, shape = (indices[:, ::-1], shape[::-1]) if adjoint_a else (indices, shape)
    b = b.T if adjoint_b else b
    require(shape[1] == len(b), f"cannot multiply {shape.tolist()} by {list(b.shape)}")
    check_output_size(b.dtype, (shape[0], b.shape[1]))
    product = np.zeros((shape[0], b.shape[1]), b.dtype)
    np.add.at(product, indices[:, 0], values[:, None] * b[indices[:, 1]])
    return product
