"""What the sampling ops share."""

from collections.abc import Sequence

import numpy as np

from ortops.python_ops import Array, check_output_size, require
from ortops.schemas.sampling._images import PIXELS, SIDE


def check_sides(name: str, height: int, width: int) -> None:
    require(
        max(height, width) <= SIDE.value,
        f"{name} of height {height} and width {width} is above the limit of {SIDE.value} a side",
    )


def check_warped_pixels(name: str, height: int, width: int) -> None:
    require(
        height * width <= PIXELS.value,
        f"{name} of height {height} and width {width} is above the limit of {PIXELS.value} pixels",
    )


def check_shape(name: str, array: Array, expected: Sequence[int]) -> None:
    require(
        array.shape == tuple(expected),
        f"{name} must have the shape {list(expected)}, got {list(array.shape)}",
    )


def result_size(x: Array, dst_size: Array) -> tuple[int, int]:
    """Checks an image and the size that it is to get, and returns that height and width."""
    require(x.size > 0, f"x must not be empty, got the shape {list(x.shape)}")
    check_sides("x", x.shape[0], x.shape[1])
    require(
        dst_size.shape in ((2,), (1, 2)),
        f"dst_size must have the shape [2] or [1, 2], got {list(dst_size.shape)}",
    )
    height, width = dst_size.ravel().tolist()
    require(min(height, width) > 0, f"dst_size must be positive, got {[height, width]}")
    check_sides("dst_size", height, width)
    check_output_size(x.dtype, (height, width, x.shape[2]))
    return height, width


def cubic_weights(t: Array) -> list[Array]:
    """The weights of the pixels at -1, 0, 1 and 2, for a float32 position `t` in [0, 1)."""
    a, far, near = -0.75, t + 1, 1 - t
    first = ((a * far - 5 * a) * far + 8 * a) * far - 4 * a
    second = ((a + 2) * t - (a + 3)) * t * t + 1
    third = ((a + 2) * near - (a + 3)) * near * near + 1
    return [first, second, third, 1 - first - second - third]


def rounded_like(x: Array, values: Array) -> Array:
    """float32 values in the type of `x`."""
    return np.clip(np.rint(values), 0, 255).astype(np.uint8) if x.dtype == np.uint8 else values


def lerp(first: Array, second: Array, t: Array) -> Array:
    return np.asarray(t * (second - first) + first)
