"""Polygons for cases, and what OpenCV says about them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ortops.cases import Case
from ortops.python_ops.ocr._polygons import Rectangle, minimum_rectangle
from ortops.schemas.nodes import Array

OPENCV = "OpenCV 5"


def ints(values: Any) -> Array:
    return np.array(values, np.int32)


def packed(*polygons: Any) -> list[Array]:
    parts = [ints(polygon).ravel() for polygon in polygons]
    sizes = ints([part.size for part in parts])
    return [np.concatenate([ints([]), *parts]), ints(sizes.cumsum() - sizes), sizes]


def unpacked(data: Array, offsets: Array, sizes: Array) -> list[Array]:
    return [data[at : at + size].reshape(-1, 2) for at, size in zip(offsets, sizes, strict=True)]


def box(left: int, top: int, right: int, bottom: int) -> list[tuple[int, int]]:
    return [(left, top), (left, bottom), (right, bottom), (right, top)]


# One line of text and a speck, followed through every op.
EXAMPLE_MASK = np.zeros((12, 24), np.uint8)
EXAMPLE_MASK[3:8, 4:20] = EXAMPLE_MASK[10, 1] = 1
EXAMPLE_CONTOURS = packed(box(4, 3, 19, 7), [1, 10])
EXAMPLE_DILATED = packed(
    [4, 0, 19, 0, 21, 1, 22, 3, 22, 7, 21, 9, 19, 10, 4, 10, 2, 9, 1, 7, 1, 3, 2, 1]
)
EXAMPLE_CLIPPED = packed(
    [6, 1, 29, 1, 32, 3, 33, 7, 33, 15, 32, 19, 29, 21, 6, 21, 3, 19, 2, 15, 2, 7, 3, 3]
)


def random_polygons(rng: np.random.Generator, extent: int, fewest_vertices: int = 0) -> list[Array]:
    """Tangled polygons in and around a square, in shuffled order and now and then damaged."""
    polygons = []
    for _ in range(rng.integers(0, 7)):
        shape = (rng.integers(fewest_vertices, 13), 2)
        reach = rng.choice([1, 3, extent // 3, extent], 2)
        polygons.append(rng.integers(0, extent, 2) + rng.integers(-reach, reach + 1, shape))
    data, offsets, sizes = packed(*polygons)
    order = rng.permutation(len(polygons))
    arrays = [np.concatenate([ints([7]), data]), offsets[order] + 1, sizes[order]]
    if polygons and rng.random() < 0.15:
        arrays[rng.integers(3)][-1] = rng.choice([-2, 2**31 - 1, -(2**31)])
    return arrays


def polygon_refusals(case: Callable[..., Case]) -> list[Case]:
    """What every reader of packed polygons refuses. `case` takes a name, polygons and `error`."""

    def refusal(name: str, offsets: Sequence[int], sizes: Sequence[int], error: str) -> Case:
        return case(name, [ints([0, 0, 0, 5, 5, 5]), ints(offsets), ints(sizes)], error=error)

    many = [np.zeros(2**14, np.int32), np.zeros(2**13 + 1, np.int32), ints([2**14] * (2**13 + 1))]
    return [
        refusal("lengths_differ", [0, 0], [6], "the length of polys_offset, 2, got 1"),
        refusal("negative_offset", [-1], [6], "runs from -1 to 5"),
        refusal("negative_size", [4], [-2], "polys_size[0] must be even and not negative, got -2"),
        refusal("odd_size", [0, 0], [6, 5], "polys_size[1] must be even and not negative, got 5"),
        refusal(
            "past_the_end", [2], [6], "within the 6 values of polys_data, but runs from 2 to 8"
        ),
        refusal("end_overflows", [2**31 - 1], [2], "runs from 2147483647 to 2147483649"),
        case("far_vertex", packed([0, 2**19 + 1]), error="at most 524288, got 524289"),
        case("least_int32", packed([-(2**31), 0]), error="at most 524288, got -2147483648"),
        case("too_many_vertices", many, error="above the limit of 67108864 vertices"),
    ]


def opencv_hull(points: Array) -> Array:
    import cv2

    if len(points) == 0:
        return points
    hull = cv2.convexHull(ints(np.unique(points, axis=0)), clockwise=False)[:, 0]
    return np.roll(hull, -np.lexsort(hull.T)[0], axis=0)


def confirmed_rectangle(points: Array) -> Rectangle:
    """Our rectangle around OpenCV's hull, once `minAreaRect` has confirmed its area.

    OpenCV's own cannot be used: among rectangles of equal area, float32 rounding makes its choice.
    """
    import cv2

    hull = opencv_hull(points)
    rectangle = minimum_rectangle([(x, y) for x, y in hull.tolist()])
    width, height = cv2.minAreaRect(hull)[1]
    np.testing.assert_allclose(float(rectangle.area), width * height, rtol=1e-5)
    return rectangle
