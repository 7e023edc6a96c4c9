import math
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite
from ortops.schemas.nodes import Array
from ortops.schemas.ocr.polygons import BATCH_DILATE_POLYS, RESIZE_AND_CLIP_POLYS

from ._polygons import (
    EXAMPLE_CLIPPED,
    EXAMPLE_CONTOURS,
    EXAMPLE_DILATED,
    EXAMPLE_MASK,
    OPENCV,
    box,
    confirmed_rectangle,
    opencv_hull,
    packed,
    polygon_refusals,
    random_polygons,
    unpacked,
)

_FAR = 2**19
_ONES = np.ones((12, 12), np.float32)


def _confidence_in_opencv(polygon: Array, score: Array) -> float:
    import cv2

    covered = [
        float(value)
        for (y, x), value in np.ndenumerate(score)
        if cv2.pointPolygonTest(polygon, (x, y), measureDist=False) >= 0
    ]
    return sum(covered) / len(covered) if covered else math.nan


def _dilate_in_opencv(data: Array, offsets: Array, sizes: Array, score: Array, *rest: Array) -> Any:
    import cv2

    min_border, min_area, score_thr, expand_scale = (value.item() for value in rest)
    angles = np.arange(16) * np.pi / 8
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    grown = []
    for polygon in unpacked(data, offsets, sizes):
        if (
            len(hull := opencv_hull(polygon)) >= 3
            and confirmed_rectangle(polygon).shorter_side >= min_border
            and cv2.contourArea(polygon) >= min_area
            and _confidence_in_opencv(polygon, score) >= score_thr
        ):
            moves = directions * (expand_scale * cv2.contourArea(hull) / cv2.arcLength(hull, True))
            moves = np.trunc(moves + np.copysign(0.5, moves))
            grown.append(opencv_hull((hull[:, None] + moves).reshape(-1, 2)))
    return packed(*grown)


def _clip_in_opencv(data: Array, offsets: Array, sizes: Array, *rest: Array) -> Any:
    h_scale, w_scale, height, width = (value.item() for value in rest)
    scaled = (np.floor((p + 0.5) * (w_scale, h_scale)) for p in unpacked(data, offsets, sizes))
    clipped = (polygon.clip(0, (width - 1, height - 1)) for polygon in scaled)
    kept = [polygon for polygon in clipped if len(opencv_hull(polygon)) >= 3]
    return *packed(*kept), np.int32(len(kept))


def _dilate(
    name: str,
    polygons: list[Array],
    score: Any = _ONES,
    min_border: Any = 0,
    min_area: Any = 0,
    score_thr: Any = 0.5,
    expand_scale: Any = 0,
    **result: Any,
) -> Case:
    settings = np.int32(min_border), np.int32(min_area), np.float32(score_thr)
    inputs = [*polygons, np.asarray(score, np.float32), *settings, np.float32(expand_scale)]
    return Case(name, BATCH_DILATE_POLYS, inputs, **result)


def _dilate_cases() -> list[Case]:
    oblong, hull, none = packed(box(1, 1, 6, 4)), packed([1, 1, 6, 1, 6, 4, 1, 4]), packed()
    # Only the notch of this U scores low, and the notch's border belongs to the U.
    notched = packed([0, 0, 2, 0, 2, 8, 8, 8, 8, 0, 10, 0, 10, 10, 0, 10])
    notch = _ONES.copy()
    notch[:8, 3:8] = -1000
    spoilt = _ONES.copy()
    spoilt[2, 3] = np.nan
    nested = packed(*(box(5 * k, k % 3, 399 - 3 * k, 7) for k in range(1, 40)))
    ramp = np.tile(np.arange(400.0), (8, 1))
    ramp[:, 0] = np.nan
    zigzag = packed(np.tile([0, 0, 1, _FAR], 129))
    huge = packed([-_FAR, -_FAR, _FAR, 1 - _FAR, _FAR - 1, _FAR, 2 - _FAR, _FAR - 5])
    return [
        _dilate("grown", oblong, np.ones((3, 4)), 3, 9, 0.5, 1.6),
        _dilate(
            "line_and_speck",
            EXAMPLE_CONTOURS,
            EXAMPLE_MASK,
            3,
            9,
            0.5,
            1.6,
            outputs=EXAMPLE_DILATED,
        ),
        _dilate("no_polygons", none, outputs=none),
        _dilate("flat", packed([], [1, 1], [1, 1, 4, 4], [1, 1, 2, 2, 5, 5]), outputs=none),
        _dilate("at_every_threshold", oblong, 0.7 * _ONES, 3, 15, 0.7, outputs=hull),
        _dilate("too_narrow", oblong, min_border=4, outputs=none),
        _dilate("too_small", oblong, min_area=16, outputs=none),
        _dilate("too_unlikely", oblong, score_thr=1.001, outputs=none),
        _dilate("bow_tie_has_no_area", packed([0, 0, 8, 8, 8, 0, 0, 8]), min_area=1, outputs=none),
        _dilate("notch_is_outside", notched, notch, outputs=packed([0, 0, 10, 0, 10, 10, 0, 10])),
        _dilate("nan_score", oblong, spoilt, outputs=none),
        _dilate("off_the_map", packed(box(20, 0, 30, 5)), score_thr=-np.inf, outputs=none),
        _dilate("partly_off_the_map", packed(box(-9, -9, 0, 0)), expand_scale=2),
        _dilate("nested", nested, ramp, score_thr=219.5),
        _dilate("largest_coordinates", huge, min_border=_FAR),
        _dilate("vectors_of_one", oblong, _ONES, [3], [9], [0.5], [0], outputs=hull),
        _dilate(
            "two_thresholds", oblong, min_area=[1, 2], error="min_area_thr must hold one value"
        ),
        _dilate("empty_score", oblong, np.ones((0, 3)), error="score must not be empty"),
        _dilate("batched_score", oblong, np.ones((1, 3, 3)), error="score must have rank 2, got 3"),
        _dilate("nan_threshold", oblong, score_thr=np.nan, error="score_thr must not be NaN"),
        _dilate("shrinking", oblong, expand_scale=-2, error="not negative, got -2"),
        _dilate("infinite_growth", oblong, expand_scale=np.inf, error="not negative, got inf"),
        _dilate("grows_too_far", oblong, expand_scale=1e30, error="0 would grow past the"),
        _dilate("too_many_rows", zigzag, np.ones((_FAR, 1)), error="rows of score, got 135266304"),
        *polygon_refusals(_dilate),
    ]


def _draw_dilate(rng: np.random.Generator) -> Case:
    # With scores of both signs, one pixel more or less often changes the verdict.
    score = rng.integers(-9, 10, rng.integers(8, 30, 2))
    thresholds = rng.integers(0, 4), rng.integers(0, 9), rng.uniform(-0.5, 0.2)
    return _dilate("random", random_polygons(rng, 24), score, *thresholds, rng.uniform(0, 4))


def _clip(
    name: str, polygons: list[Array], scales: Any = (1, 1), size: Any = (10, 20), **result: Any
) -> Case:
    inputs = [*polygons, *map(np.float32, scales), *map(np.int32, size)]
    return Case(name, RESIZE_AND_CLIP_POLYS, inputs, **result)


def _clip_cases() -> list[Case]:
    def kept(*polygons: Any) -> list[Any]:
        return [*packed(*polygons), np.int32(len(polygons))]

    inner, around = box(1, 2, 19, 9), packed(box(-5, -5, 50, 50))
    largest = 2**31 - 1
    return [
        _clip("line", EXAMPLE_DILATED, (2, 1.5), (24, 36), outputs=kept(EXAMPLE_CLIPPED[0])),
        _clip("no_polygons", packed(), outputs=kept()),
        _clip("scale_of_one", packed(inner), outputs=kept(inner)),
        _clip("clamped", around, outputs=kept(box(0, 0, 19, 9))),
        _clip("flattened", packed(box(19, 0, 30, 5), [], inner, [3, 3]), outputs=kept(inner)),
        _clip("repeats_are_kept", packed(inner + inner), outputs=kept(inner + inner)),
        _clip("huge_scale", around, (3e38, 3e38), outputs=kept(box(0, 0, 19, 9))),
        _clip(
            "largest_image",
            around,
            (3e38, 3e38),
            (largest, largest),
            outputs=kept(box(0, 0, largest - 1, largest - 1)),
            differs="OpenCV's hull overflows",
        ),
        _clip("zero_scale", around, (0, 1), error="h_scale must be finite and positive, got 0"),
        _clip(
            "nan_scale", around, (1, np.nan), error="w_scale must be finite and positive, got nan"
        ),
        _clip("no_columns", around, size=(5, 0), error="img_w must be at least 1, got 0"),
        *polygon_refusals(_clip),
    ]


def _draw_clip(rng: np.random.Generator) -> Case:
    return _clip("random", random_polygons(rng, 40), rng.uniform(0.1, 3, 2), rng.integers(0, 90, 2))


DILATE = Suite(BATCH_DILATE_POLYS, Oracle(OPENCV, _dilate_in_opencv), _dilate_cases, _draw_dilate)
CLIP = Suite(RESIZE_AND_CLIP_POLYS, Oracle(OPENCV, _clip_in_opencv), _clip_cases, _draw_clip)
