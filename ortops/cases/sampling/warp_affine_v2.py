from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, Tolerance
from ortops.schemas.nodes import Array
from ortops.schemas.sampling.warp_affine_v2 import WARP_AFFINE_V2

from . import _images
from ._images import DTYPES, INTERPOLATIONS, noise

_IDENTITY = [[1, 0, 0], [0, 1, 0]]


def _in_opencv(x: Array, matrix: Array, dst_size: Array, **attrs: Any) -> Array:
    import cv2

    size, border = dst_size.ravel().tolist()[::-1], attrs["border_value"]

    def warp(channel: Array, flag: int) -> Any:
        return cv2.warpAffine(channel, matrix, size, flags=flag, borderValue=border)

    return _images.in_opencv(x, attrs["interpolation"], warp)


def make_case(
    name: str,
    x: Array,
    size: Any,
    interpolation: str,
    matrix: Any = _IDENTITY,
    border: int = 7,
    border_type: str = "constant",
    **rest: Any,
) -> Case:
    attrs = {"interpolation": interpolation, "border_type": border_type, "border_value": border}
    reason = "OpenCV's float32 positions are some 1e-4 off, on noise that changes by 255 a pixel"
    tolerance = Tolerance(reason, atol=1 if x.dtype == np.uint8 else 0.03)
    if interpolation != "nearest" and "outputs" not in rest:
        rest["oracle_tolerance"] = tolerance
    return Case(
        name, WARP_AFFINE_V2, [x, np.array(matrix, np.float32), np.asarray(size)], attrs, **rest
    )


def _reading(sixteenths: Any) -> Array:
    """The matrix whose inverse has these entries, shifted so that no position is near a tie."""
    inverse = np.vstack([np.divide(sixteenths, 16), [0, 0, 1]])
    inverse[:2, 2] += 1 / 32
    return np.linalg.inv(inverse)[:2]


def _extreme_cases() -> list[Case]:
    x, largest = noise((5, 6, 3)), float(np.finfo(np.float32).max)
    border = np.full((4, 40, 3), 7, np.uint8)
    origin_only = border.copy()
    origin_only[0, 0] = x[0, 0]
    origin = np.broadcast_to(x[0, 0], border.shape)
    differs = "OpenCV's float32 positions overflow"
    return [
        make_case(
            f"{name}_{interpolation}",
            x,
            [4, 40],
            interpolation,
            matrix,
            outputs=[y],
            differs=differs,
        )
        for interpolation in INTERPOLATIONS[:3]
        for name, matrix, y in (
            ("huge_shift", [[1, 0, largest], [0, 1, -largest]], border),
            ("shift_past_int32", [[1, 0, -(2**32)], [0, 1, 0]], border),
            ("tiny_scale", [[1e-45, 0, 0], [0, 1e-45, 0]], origin_only),
            ("huge_scale", [[largest, 0, 0], [0, -largest, 0]], origin),
        )
    ]


def _cases() -> list[Case]:
    row = np.array([[[10], [20], [40]]], np.uint8)
    half_right = [[1, 0, 0.5], [0, 1, 0]]
    warps = {
        "turned": ((37, 61, 3), (45, 70), [[14, -7, 90], [7, 14, -200]]),
        "mirrored_and_shrunk": ((50, 90, 4), (30, 41), [[-40, 3, 1500], [0, -33, 900]]),
        "enlarged": ((9, 40, 1), (40, 300), [[2, 0, -20], [0, 5, -30]]),
        "quarter_turn": ((20, 17, 19), (19, 23), [[0, 16, -16], [-16, 0, 320]]),
        "one_pixel": ((1, 1, 3), (9, 20), [[4, 1, -40], [0, 8, -40]]),
    }
    return [
        make_case(
            "half_a_pixel_right",
            row,
            [1, 4],
            "bilinear",
            half_right,
            0,
            outputs=[np.array([[[5], [15], [30], [20]]], np.uint8)],
        ),
        make_case(
            "ties_take_the_later_pixel",
            row,
            [1, 3],
            "nearest",
            half_right,
            outputs=[row],
            differs="OpenCV rounds ties to even",
        ),
        make_case(
            "ascend_spellings",
            row,
            np.array([[2, 4]], np.int32),
            "INTEL_BILINEAR",
            border_type="BORDER_CONSTANT",
        ),
        make_case("singular", noise((3, 3, 2)), [2, 5], "bilinear", [[1, 2, 3], [2, 4, 5]]),
        make_case("border_above_uint8", row, [2, 4], "bilinear", half_right, 1000),
        make_case("border_below_uint8", row, [2, 4], "cubic", half_right, -1000),
        make_case(
            "negative_float_border", row.astype(np.float32), [2, 4], "bilinear", half_right, -1000
        ),
        *(
            make_case(
                f"{interpolation}_{dtype}_{name}",
                noise(shape, dtype),
                size,
                interpolation,
                _reading(inverse),
            )
            for interpolation in INTERPOLATIONS[:3]
            for dtype in DTYPES
            for name, (shape, size, inverse) in warps.items()
        ),
        make_case(
            "area_is_bilinear", noise((9, 9, 3)), [4, 4], "area", [[0.4, 0.1, 0], [0, 0.4, 0]]
        ),
        *_extreme_cases(),
        *_images.refusals(make_case),
        make_case(
            "square_matrix",
            row,
            [1, 1],
            "bilinear",
            np.eye(3),
            error="matrix must have the shape [2, 3], got [3, 3]",
        ),
        *(
            make_case(
                f"matrix_with_{value}",
                row,
                [1, 1],
                "bilinear",
                [[1, 0, 0], [0, 1, value]],
                error=f"matrix[1, 2] must be finite, got {value}",
            )
            for value in (np.nan, np.inf, -np.inf)
        ),
        make_case(
            "other_border", row, [1, 1], "bilinear", border_type="reflect", error="got 'reflect'"
        ),
    ]


def _draw(rng: np.random.Generator) -> Case:
    x, size = _images.random_image(rng), _images.random_size(rng)
    interpolation = str(rng.choice(INTERPOLATIONS))
    linear: Array = np.zeros((2, 2))
    while abs(np.linalg.det(linear)) < 20:
        linear = rng.integers(-24, 25, (2, 2)) * (rng.random((2, 2)) < 0.8)
    # The centre of the result reads somewhere in the source.
    shift = rng.integers(0, 16 * np.array(x.shape[1::-1])) - linear @ (np.array(size[::-1]) // 2)
    inverse = np.column_stack([linear, shift])
    if interpolation != "nearest":
        inverse = inverse + rng.uniform(-0.2, 0.2, (2, 3))
    return make_case("random", x, size, interpolation, _reading(inverse), int(rng.integers(256)))


WARP_AFFINE = Suite(WARP_AFFINE_V2, Oracle("OpenCV", _in_opencv), _cases, _draw)
