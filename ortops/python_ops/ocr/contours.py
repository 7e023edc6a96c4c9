import numpy as np

from ortops.python_ops import Array, implements, require
from ortops.schemas.ocr._shared import COORDINATE
from ortops.schemas.ocr.contours import MASK_PIXELS, OCR_FIND_CONTOURS

from ._polygons import Point, Polygon, pack_polygons

# Anticlockwise from east.
_STEPS = ((1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1))


def _neighbour(point: Point, direction: int) -> Point:
    return point[0] + _STEPS[direction][0], point[1] + _STEPS[direction][1]


def _take_region(first: Point, remaining: set[Point]) -> set[Point]:
    """Removes the pixels that are connected to `first`, and returns them."""
    region, frontier = set(), {first}
    while frontier:
        region |= frontier
        remaining.difference_update(frontier)
        frontier = {(x + dx, y + dy) for x, y in frontier for dx, dy in _STEPS} & remaining
    return region


def _border(first: Point, region: set[Point]) -> Polygon:
    if len(region) == 1:
        return [first]
    visits: list[tuple[Point, int]] = []
    point, direction = first, 0
    while True:
        tried = ((direction + 5 + turn) % 8 for turn in range(8))
        direction = next(d for d in tried if _neighbour(point, d) in region)
        if visits and visits[0] == (point, direction):
            return [at for i, (at, leaving) in enumerate(visits) if leaving != visits[i - 1][1]]
        visits.append((point, direction))
        point = _neighbour(point, direction)


@implements(OCR_FIND_CONTOURS)
def find_contours(img: Array, *, value_mode: int) -> tuple[Array, Array, Array]:
    require(img.size, f"img must not be empty, got the shape {list(img.shape)}")
    require(
        img.size <= MASK_PIXELS.value and max(img.shape) <= COORDINATE.value,
        f"img may have at most {MASK_PIXELS.value} pixels and {COORDINATE.value} on a side, "
        f"got the shape {list(img.shape)}",
    )
    pixels = [(x, y) for y, x in np.argwhere(img).tolist()]
    remaining = set(pixels)
    return pack_polygons(
        [_border(pixel, _take_region(pixel, remaining)) for pixel in pixels if pixel in remaining]
    )
