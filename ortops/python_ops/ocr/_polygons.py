"""Packed polygons, hulls and rectangles. Vertices are Python integers, so products are exact."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from ortops.python_ops import Array, OpError, require
from ortops.schemas.ocr._shared import COORDINATE, VERTICES

Point: TypeAlias = tuple[int, int]
Polygon: TypeAlias = Sequence[Point]


def round_half_up(value: float) -> int:
    return math.floor(value + 0.5)


def _check_vertex_count(count: int) -> None:
    require(
        count <= VERTICES.value, f"the polygons are above the limit of {VERTICES.value} vertices"
    )


def unpack_polygons(data: Array, offsets: Array, sizes: Array) -> list[Polygon]:
    require(
        sizes.size == offsets.size,
        f"polys_size must have the length of polys_offset, {offsets.size}, got {sizes.size}",
    )
    parts = []
    for i, (begin, size) in enumerate(zip(offsets.tolist(), sizes.tolist(), strict=True)):
        require(
            size >= 0 and size % 2 == 0,
            f"polys_size[{i}] must be even and not negative, got {size}",
        )
        require(
            begin >= 0 and begin + size <= data.size,
            f"polygon {i} must lie within the {data.size} values of polys_data, "
            f"but runs from {begin} to {begin + size}",
        )
        parts.append(data[begin : begin + size])
    _check_vertex_count(sum(map(len, parts)) // 2)
    for i, part in enumerate(parts):
        for value in part[np.abs(part.astype(np.int64)) > COORDINATE.value]:
            raise OpError(
                f"polygon {i} must have coordinates of magnitude at most {COORDINATE.value}, "
                f"got {value}"
            )
    return [[(x, y) for x, y in part.reshape(-1, 2).tolist()] for part in parts]


def pack_polygons(polygons: Sequence[Polygon]) -> tuple[Array, Array, Array]:
    _check_vertex_count(sum(map(len, polygons)))
    data = [value for polygon in polygons for point in polygon for value in point]
    sizes = np.array([2 * len(polygon) for polygon in polygons], np.int32)
    return np.array(data, np.int32), np.cumsum(sizes, dtype=np.int32) - sizes, sizes


def edges(polygon: Polygon) -> Iterator[tuple[Point, Point]]:
    return ((polygon[i - 1], polygon[i]) for i in range(len(polygon)))


def distance(a: Point, b: Point) -> float:
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2)


def _turn(a: Point, b: Point, c: Point) -> int:
    """Positive if the path through the points turns clockwise as displayed."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def area(polygon: Polygon) -> float:
    return abs(sum(_turn((0, 0), a, b) for a, b in edges(polygon))) / 2


def convex_hull(points: Iterable[Point]) -> Polygon:
    """Clockwise as displayed, from the leftmost of the top vertices."""

    def side(ordered: Iterable[Point]) -> list[Point]:
        chain: list[Point] = []
        for point in ordered:
            while len(chain) > 1 and _turn(chain[-2], chain[-1], point) <= 0:
                chain.pop()
            chain.append(point)
        return chain[:-1]

    ordered = sorted(set(points), key=lambda point: point[::-1])
    return ordered if len(ordered) < 3 else side(ordered) + side(reversed(ordered))


@dataclass(frozen=True)
class Rectangle:
    """The points with s = a x + b y in one range, and t = a y - b x in another."""

    a: int
    b: int
    s: tuple[int, int]
    t: tuple[int, int]

    @classmethod
    def around(cls, points: Polygon, a: int, b: int) -> "Rectangle":
        while not -a < b <= a:
            a, b = -b, a
        s, t = [a * x + b * y for x, y in points], [a * y - b * x for x, y in points]
        return cls(a, b, (min(s), max(s)), (min(t), max(t)))

    @property
    def norm(self) -> int:
        return self.a**2 + self.b**2

    @property
    def area(self) -> Fraction:
        return Fraction((self.s[1] - self.s[0]) * (self.t[1] - self.t[0]), self.norm)

    @property
    def shorter_side(self) -> float:
        return min(self.s[1] - self.s[0], self.t[1] - self.t[0]) / math.sqrt(self.norm)

    @property
    def corners(self) -> Polygon:
        """Rounded: top left, top right, bottom right, bottom left."""
        a, b, (s0, s1), (t0, t1), norm = self.a, self.b, self.s, self.t, float(self.norm)
        return [
            (round_half_up((a * s - b * t) / norm), round_half_up((b * s + a * t) / norm))
            for s, t in ((s0, t0), (s1, t0), (s1, t1), (s0, t1))
        ]


def minimum_rectangle(hull: Polygon) -> Rectangle:
    directions = [(q[0] - p[0], q[1] - p[1]) for p, q in edges(hull) if p != q] or [(1, 0)]
    return min(
        (Rectangle.around(hull, a, b) for a, b in directions),
        key=lambda rectangle: (
            rectangle.area,
            Fraction(abs(rectangle.b), rectangle.a),
            rectangle.b < 0,
        ),
    )
