"""All arithmetic is in float32 and in TensorFlow's order, so that results are equal to the bit."""

from dataclasses import dataclass

import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.schemas.resizing import resize_images as declared
from ortops.schemas.resizing.resize_images import MAX_SIDE, MAX_WEIGHTS

from ._kernels import KERNELS


def check_size(size: Array) -> None:
    require(
        size.shape == (2,) and 0 < size.min() <= size.max() <= MAX_SIDE.value,
        f"size must be two numbers from 1 to {MAX_SIDE.value}, got {size[:8].tolist()}",
    )


def check_alignment(align_corners: bool, half_pixel_centers: bool) -> None:
    both = align_corners and half_pixel_centers
    require(not both, "align_corners and half_pixel_centers exclude each other")


@dataclass(frozen=True)
class _Axis:
    number: int
    old: int
    new: int
    align_corners: bool

    @property
    def step(self) -> np.float32:
        trim = self.align_corners and min(self.old, self.new) > 1
        return np.float32(self.old - trim) / np.float32(self.new - trim)

    def positions(self, half_pixel_centers: bool = False) -> Array:
        half = 0.5 * half_pixel_centers
        return (np.arange(self.new, dtype=np.float32) + half) * self.step - half

    def take(self, images: Array, indices: Array) -> Array:
        return images.take(indices.astype(np.int64), self.number, mode="clip")

    def spread(self, values: Array) -> Array:
        """One value for each new pixel, ready to broadcast."""
        return values.reshape(-1, *[1] * (3 - self.number))

    def weigh(self, images: Array, indices: Array, weights: Array, used: Array | bool) -> Array:
        """Sums the taps in order. The last three arguments are `[taps, new]`."""
        total = np.zeros((), np.float32)
        for tap in zip(*np.broadcast_arrays(indices, weights, used), strict=True):
            term = self.take(images, tap[0]) * self.spread(tap[1])
            total = total + np.where(self.spread(tap[2]), term, 0)
        return total


def _axes(
    images: Array, size: Array, align_corners: bool = False, half_pixel_centers: bool = False
) -> list[_Axis]:
    check_alignment(align_corners, half_pixel_centers)
    check_size(size)
    require(
        min(images.shape[1:]) > 0 and max(images.shape[1:3]) <= MAX_SIDE.value,
        f"images must have channels, and sides from 1 to {MAX_SIDE.value}, "
        f"got the shape {list(images.shape)}",
    )
    check_output_size(np.float32, (len(images), *size, images.shape[3]))
    return [_Axis(i, images.shape[i], int(size[i - 1]), align_corners) for i in (1, 2)]


def _normalised(weights: Array) -> Array:
    total = np.cumsum(weights, 0)[-1]
    return np.where(np.abs(total) >= 1000 * np.finfo(np.float32).tiny, weights * (1 / total), 0)


@implements(declared.RESIZE_NEAREST)
def resize_nearest(
    images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool
) -> Array:
    for axis in _axes(images, size, align_corners, half_pixel_centers):
        positions = (np.arange(axis.new, dtype=np.float32) + 0.5 * half_pixel_centers) * axis.step
        images = axis.take(images, np.floor(positions.astype(np.float64) + 0.5 * align_corners))
    return images


@implements(declared.RESIZE_BILINEAR)
def resize_bilinear(
    images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool
) -> Array:
    axes = _axes(images, size, align_corners, half_pixel_centers)
    images = images.astype(np.float32)
    for axis in reversed(axes) if any(axis.old != axis.new for axis in axes) else ():
        positions = axis.positions(half_pixel_centers)
        low, high = axis.take(images, np.floor(positions)), axis.take(images, np.ceil(positions))
        images = low + (high - low) * axis.spread(positions - np.floor(positions))
    return images


@implements(declared.RESIZE_BICUBIC)
def resize_bicubic(
    images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool
) -> Array:
    a, taps = -0.5 if half_pixel_centers else -0.75, np.arange(-1, 3)[:, None]
    for axis in _axes(images, size, align_corners, half_pixel_centers):
        positions = axis.positions(half_pixel_centers)
        indices = np.floor(positions).astype(np.int64) + taps
        x = np.abs(np.rint((positions - np.floor(positions)) * 1024) / 1024 - taps)
        near, far = ((a + 2) * x - (a + 3)) * x * x + 1, ((a * x - 5 * a) * x + 8 * a) * x - 4 * a
        weights = np.where(x <= 1, near, far).astype(np.float32)
        if half_pixel_centers:
            weights = _normalised(np.where((indices >= 0) & (indices < axis.old), weights, 0))
        images = axis.weigh(images.astype(np.float32), indices, weights, True)
    return images


@implements(declared.RESIZE_AREA)
def resize_area(images: Array, size: Array, *, align_corners: bool) -> Array:
    down, across = _axes(images, size, align_corners)
    for axis in (across, down):
        edges = np.arange(axis.new + 1, dtype=np.float32) * axis.step
        begin, end = edges[:-1], edges[1:]
        cells = np.floor(begin) + np.arange(np.ceil(axis.step) + 2, dtype=np.float32)[:, None]
        covered = np.minimum(cells + 1, end) - np.maximum(cells, begin)
        weights = np.where((cells < begin) & (cells + 1 > end), axis.step, covered)
        images = axis.weigh(images.astype(np.float32), cells, weights, cells < end)
    return images * (1 / (down.step * across.step))


@implements(declared.SCALE_AND_TRANSLATE)
def scale_and_translate(
    images: Array,
    size: Array,
    scale: Array,
    translation: Array,
    *,
    kernel_type: str,
    antialias: bool,
) -> Array:
    axes = _axes(images, size)
    is_valid = scale.shape == (2,) and (scale > 0).all() and np.isfinite([scale, 1 / scale]).all()
    require(is_valid, "scale must be two positive, finite numbers")
    is_valid = translation.shape == (2,) and np.isfinite(translation).all()
    require(is_valid, "translation must be two finite numbers")
    radius, kernel = KERNELS[kernel_type]
    for axis, step, shift in zip(axes, 1 / scale, translation, strict=True):
        stretch = max(step, np.float32(1)) if antialias else np.float32(1)
        reach = radius * stretch
        count = int(min(2 * np.ceil(float(reach)) + 1, axis.old))
        require(
            count * axis.new <= MAX_WEIGHTS.value,
            f"an axis needs {count * axis.new} weights, above the limit of {MAX_WEIGHTS.value}",
        )
        centres = (np.arange(axis.new, dtype=np.float32) + 0.5) * step - step * shift
        inside = (centres >= 0) & (centres <= axis.old)
        first = np.where(inside, np.ceil(centres - reach - 0.5).clip(0, axis.old - 1), 0)
        last = np.floor(centres + reach - 0.5).clip(0, axis.old - 1)
        cells = first + np.arange(count, dtype=np.float32)[:, None]
        weights = kernel(np.abs((cells + 0.5 - centres) * (1 / stretch))).astype(np.float32)
        weights = _normalised(np.where(inside & (cells <= last), weights, 0))
        images = axis.weigh(images.astype(np.float32), cells, weights, cells < axis.old)
    return images
