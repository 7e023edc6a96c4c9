import numpy as np

from ortops.python_ops import Array, OpError, implements
from ortops.schemas.sampling.warp_affine_v2 import WARP_AFFINE_V2

from ._images import (
    check_shape,
    check_warped_pixels,
    cubic_weights,
    lerp,
    result_size,
    rounded_like,
)


def _source_positions(matrix: Array, height: int, width: int) -> tuple[Array, Array]:
    """The row and the column that each result pixel reads."""
    (a, b, c), (d, e, f) = matrix.tolist()
    determinant = a * e - b * d
    k = 1 / determinant if determinant else 0.0
    y, x = np.ogrid[:height, :width]
    row, column = (
        per_x * x + per_y * y + (-per_x * c - per_y * f)
        for per_x, per_y in ((-d * k, a * k), (e * k, -b * k))
    )
    return row, column


def _blend(taps: list[Array], t: Array) -> Array:
    if len(taps) == 2:
        return lerp(taps[0], taps[1], t)
    return np.asarray(sum(tap * weight for tap, weight in zip(taps, cubic_weights(t), strict=True)))


@implements(WARP_AFFINE_V2)
def warp_affine_v2(
    x: Array,
    matrix: Array,
    dst_size: Array,
    *,
    interpolation: str,
    border_type: str,
    border_value: int,
) -> Array:
    check_shape("matrix", matrix, (2, 3))
    for i, j in np.argwhere(~np.isfinite(matrix))[:1]:
        raise OpError(f"matrix[{i}, {j}] must be finite, got {matrix[i, j]}")
    check_warped_pixels("x", x.shape[0], x.shape[1])
    row, column = _source_positions(matrix, *result_size(x, dst_size))
    border = rounded_like(x, np.array(border_value).astype(np.float32))
    framed = np.pad(x, ((1, 1), (1, 1), (0, 0)), constant_values=border)

    def pixels(rows: Array, columns: Array) -> Array:
        i, j = np.clip(rows, -1, x.shape[0]), np.clip(columns, -1, x.shape[1])
        return np.asarray(framed[i.astype(np.int64) + 1, j.astype(np.int64) + 1])

    if interpolation == "nearest":
        return pixels(np.floor(row + 0.5), np.floor(column + 0.5))
    steps = (-1, 0, 1, 2) if interpolation == "cubic" else (0, 1)
    top, left = np.floor(row), np.floor(column)
    ty, tx = (t.astype(np.float32)[..., None] for t in (row - top, column - left))
    rows = [
        _blend([pixels(top + i, left + j).astype(np.float32) for j in steps], tx) for i in steps
    ]
    touches = (top + steps[-1] >= 0) & (top + steps[0] < x.shape[0])
    touches &= (left + steps[-1] >= 0) & (left + steps[0] < x.shape[1])
    return np.where(touches[..., None], rounded_like(x, _blend(rows, ty)), border)
