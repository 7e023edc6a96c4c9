from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ortops.python_ops import Array, implements
from ortops.schemas.sampling.resize_v2 import RESIZE_V2

from ._images import cubic_weights, result_size, rounded_like

#: OpenCV's `area` leaves out a pixel that a cell overlaps by no more than this.
_SLIVER = 1e-3


class _Taps(NamedTuple):
    """Along one axis, result `d` is the sum of `weights[k][d]` times source `first[d] + k`."""

    first: Array
    weights: list[Array]

    def apply(self, image: Array, axis: int) -> list[tuple[Array, Array]]:
        """Each tap's pixels and weights."""
        shape = (-1, 1, 1) if axis == 0 else (-1, 1)
        return [
            (image.take(self.first + k, axis, mode="clip"), weight.reshape(shape))
            for k, weight in enumerate(self.weights)
        ]


#: From a source size and a result size, the pixel at or before each position and the way past it.
_Positions = Callable[[int, int], tuple[Array, Array]]


def _scale(source: int, result: int) -> float:
    return 1 / (result / source)


def _cell_starts(source: int, result: int) -> Array:
    return np.arange(result) * _scale(source, result)


def _centres(source: int, result: int) -> tuple[Array, Array]:
    position = ((np.arange(result) + 0.5) * _scale(source, result) - 0.5).astype(np.float32)
    return np.floor(position).astype(np.int64), position - np.floor(position)


def _coverage(source: int, result: int) -> tuple[Array, Array]:
    first = _cell_starts(source, result).astype(np.int64)
    t = (np.arange(1, result + 1) - (first + 1) * (result / source)).astype(np.float32)
    return first, np.where(t <= 0, 0, t - np.floor(t))


def _blend(image: Array, taps: _Taps, axis: int) -> Array:
    first, *others = (pixels * weight for pixels, weight in taps.apply(image, axis))
    return np.asarray(sum(others, first))


def _two_taps(image: Array, height: int, width: int, positions: _Positions) -> Array:
    top, ty = positions(image.shape[0], height)
    left, tx = positions(image.shape[1], width)
    tx[(left < 0) | (left >= image.shape[1] - 1)] = 0
    rows, columns = _Taps(top, [1 - ty, ty]), _Taps(left, [1 - tx, tx])
    if image.dtype != np.uint8:
        return _blend(_blend(image, columns, 1), rows, 0)
    rows, columns = (
        _Taps(taps.first, [np.rint(weight * 2048).astype(np.int32) for weight in taps.weights])
        for taps in (rows, columns)
    )
    upper, lower = (p * w >> 16 for p, w in rows.apply(_blend(image, columns, 1) >> 4, 0))
    return np.asarray((upper + lower + 2) >> 2, np.uint8)


def resize_bilinear(image: Array, height: int, width: int) -> Array:
    """OpenCV's `INTER_LINEAR` on a uint8 or float32 image `[H, W, C]` that is not empty."""
    return _two_taps(image, height, width, _centres)


def _cubic(image: Array, height: int, width: int) -> Array:
    def along(values: Array, axis: int) -> Array:
        before, t = _centres(image.shape[axis], (height, width)[axis])
        return _blend(values, _Taps(before - 1, cubic_weights(t)), axis)

    # Columns are the dearer axis, so they are blended where there are fewer rows.
    first = 0 if height < image.shape[0] else 1
    return rounded_like(image, along(along(image, first), 1 - first))


def _mean(image: Array, size: int, axis: int) -> Array:
    source = image.shape[axis]
    start = _cell_starts(source, size)
    end = np.minimum(start + _scale(source, size), source)
    first, weights = start.astype(np.int64), []
    for k in range(int((np.ceil(end) - first).max())):
        overlap = np.minimum(end, first + k + 1) - np.maximum(start, first + k)
        weights.append(np.where(overlap > _SLIVER, overlap / (end - start), 0).astype(np.float32))
    taps = _Taps(first, weights).apply(image, axis)
    return np.asarray(sum(np.where(weight > 0, pixels * weight, 0) for pixels, weight in taps))


def _area(image: Array, height: int, width: int) -> Array:
    if height > image.shape[0] or width > image.shape[1]:
        return _two_taps(image, height, width, _coverage)
    if image.shape[:2] == (2 * height, 2 * width):  # The same mean, with OpenCV's rounding.
        return resize_bilinear(image, height, width)
    return rounded_like(image, _mean(_mean(image, height, 0), width, 1))


def _nearest(image: Array, height: int, width: int) -> Array:
    for axis, size in enumerate((height, width)):
        pixels = _cell_starts(image.shape[axis], size).astype(np.int64)
        image = image.take(pixels, axis, mode="clip")
    return image


@implements(RESIZE_V2)
def resize_v2(x: Array, dst_size: Array, *, interpolation: str) -> Array:
    size = result_size(x, dst_size)
    if size == x.shape[:2]:
        return x
    methods = {"nearest": _nearest, "cubic": _cubic, "area": _area}
    return methods.get(interpolation, resize_bilinear)(x, *size)
