import math
from typing import Any

import numpy as np

from ortops.python_ops import Array, implements, require
from ortops.schemas.ocr._shared import COORDINATE
from ortops.schemas.ocr.polygons import BATCH_DILATE_POLYS, EDGE_ROWS, RESIZE_AND_CLIP_POLYS

from ._polygons import (
    Polygon,
    area,
    convex_hull,
    distance,
    edges,
    minimum_rectangle,
    pack_polygons,
    round_half_up,
    unpack_polygons,
)


def _scalar(name: str, array: Array) -> Any:
    require(array.size == 1, f"{name} must hold one value, got the shape {list(array.shape)}")
    return array.flat[0]


def _shown(number: np.float32) -> str:
    return str(number).removesuffix(".0")


def _confidence(polygon: Polygon, score: Array) -> float:
    """The mean score inside the polygon and on its border, or NaN if that holds no pixel."""
    left, top = np.maximum(np.min(polygon, axis=0), 0)
    right, bottom = np.maximum(np.max(polygon, axis=0) + 1, 0)
    window = score[top:bottom, left:right]
    height, width = window.shape
    border = np.zeros((height, width), bool)
    crossings = np.zeros((height, width + 1), np.int64)
    for edge in edges([(x - left, y - top) for x, y in polygon]):
        (x0, y0), (x1, y1) = sorted(edge, key=lambda point: point[::-1])
        rows = np.arange(max(y0, 0), min(y1 + 1, height))
        if y0 == y1:
            border[rows, max(x0, 0) : max(x1 + 1, 0)] = True
            continue
        whole, rest = np.divmod((x1 - x0) * (rows - y0), y1 - y0)
        columns = x0 + whole + (rest > 0)  # The first pixel that is not left of the edge.
        hit = (rest == 0) & (columns >= 0) & (columns < width)
        border[rows[hit], columns[hit]] = True
        crossings[rows, columns.clip(0, width)] += rows < y1
    covered = border | (crossings.cumsum(axis=1)[:, :-1] % 2 == 1)
    return float(window[covered].sum(dtype=np.float64) / covered.sum())


def _grown(index: int, hull: Polygon, expand_scale: float) -> Polygon:
    radius = expand_scale * area(hull) / sum(distance(p, q) for p, q in edges(hull))
    a, b, c, d = (round_half_up(radius * math.cos(k * math.pi / 8)) for k in range(4))
    require(
        int(np.abs(hull).max()) + a <= COORDINATE.value,
        f"polygon {index} would grow past the coordinate limit of {COORDINATE.value}",
    )
    return convex_hull(
        (x + x_sign * dx, y + y_sign * dy)
        for x, y in hull
        for dx, dy in ((a, 0), (b, d), (c, c), (d, b), (0, a))
        for x_sign in (-1, 1)
        for y_sign in (-1, 1)
    )


@implements(BATCH_DILATE_POLYS)
def batch_dilate_polys(
    polys_data: Array, polys_offset: Array, polys_size: Array, score: Array, *settings: Array
) -> tuple[Array, Array, Array]:
    polygons = unpack_polygons(polys_data, polys_offset, polys_size)
    names = ("min_border", "min_area_thr", "score_thr", "expand_scale")
    min_border, min_area_thr, score_thr, expand_scale = map(_scalar, names, settings)
    require(score.size, "score must not be empty")
    require(not math.isnan(score_thr), "score_thr must not be NaN")
    require(
        0 <= expand_scale < math.inf,
        f"expand_scale must be finite and not negative, got {_shown(expand_scale)}",
    )
    rows = (np.clip([y for _, y in polygon], 0, len(score)) for polygon in polygons)
    crossings = sum(int(np.abs(ys - np.roll(ys, 1)).sum()) for ys in rows)
    require(
        crossings <= EDGE_ROWS.value,
        f"the polygons' edges may cross at most {EDGE_ROWS.value} rows of score, got {crossings}",
    )
    return pack_polygons(
        [
            _grown(index, hull, float(expand_scale))
            for index, polygon in enumerate(polygons)
            if len(hull := convex_hull(polygon)) >= 3
            and minimum_rectangle(hull).shorter_side >= min_border
            and area(polygon) >= min_area_thr
            and _confidence(polygon, score) >= float(score_thr)
        ]
    )


@implements(RESIZE_AND_CLIP_POLYS)
def resize_and_clip_polys(
    polys_data: Array, polys_offset: Array, polys_size: Array, *settings: Array
) -> tuple[Array, Array, Array, int]:
    polygons = unpack_polygons(polys_data, polys_offset, polys_size)
    h_scale, w_scale, img_h, img_w = map(
        _scalar, ("h_scale", "w_scale", "img_h", "img_w"), settings
    )
    for axis, scale, size in (("h", h_scale, img_h), ("w", w_scale, img_w)):
        require(
            0 < scale < math.inf, f"{axis}_scale must be finite and positive, got {_shown(scale)}"
        )
        require(size >= 1, f"img_{axis} must be at least 1, got {size}")

    def scaled(coordinate: int, scale: float, size: int) -> int:
        return min(max(math.floor((coordinate + 0.5) * float(scale)), 0), int(size) - 1)

    clipped = (
        [(scaled(x, w_scale, img_w), scaled(y, h_scale, img_h)) for x, y in polygon]
        for polygon in polygons
    )
    kept = [polygon for polygon in clipped if len(convex_hull(polygon)) >= 3]
    return *pack_polygons(kept), len(kept)
