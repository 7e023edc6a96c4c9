from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, Tolerance
from ortops.schemas.nodes import Array
from ortops.schemas.sampling.resize_v2 import RESIZE_V2

from . import _images
from ._images import DTYPES, INTERPOLATIONS, noise


def _in_opencv(x: Array, dst_size: Array, *, interpolation: str) -> Array:
    import cv2

    size = dst_size.ravel().tolist()[::-1]
    return _images.in_opencv(
        x, interpolation, lambda channel, flag: cv2.resize(channel, size, interpolation=flag)
    )


def _tolerance(x: Array, interpolation: str) -> Tolerance | None:
    if interpolation in ("cubic", "area"):
        reason = "OpenCV sums in another order, and for uint8 with rounded weights"
        return Tolerance(reason, atol=1 if x.dtype == np.uint8 else 1e-3)
    if interpolation != "nearest" and x.dtype == np.float32:
        return Tolerance("OpenCV fuses multiply and add on some CPUs", atol=1e-4)
    return None


def make_case(name: str, x: Array, size: Any, interpolation: str, **rest: Any) -> Case:
    inputs, attrs = [x, np.asarray(size)], {"interpolation": interpolation}
    tolerance = _tolerance(x, interpolation)
    return Case(name, RESIZE_V2, inputs, attrs, oracle_tolerance=tolerance, **rest)


def _cases() -> list[Case]:
    ramp = np.array([[[0], [100]], [[100], [200]]], np.uint8)
    wider = np.array([[0, 25, 75, 100], [100, 125, 175, 200]], np.uint8)[..., None]
    holed = np.array([1, 1, np.inf, 1, 1, 1, 1], np.float32).reshape(1, 7, 1)
    shapes = {
        "up": ((13, 45, 3), (31, 101)),
        "down": ((67, 211, 4), (20, 45)),
        "half": ((10, 140, 1), (5, 70)),
        "wider_and_lower": ((40, 9, 19), (7, 22)),
        "from_one_pixel": ((1, 1, 3), (3, 50)),
        "to_one_pixel": ((33, 300, 2), (1, 1)),
    }
    return [
        make_case("twice_as_wide", ramp, [2, 4], "bilinear", outputs=[wider]),
        make_case("ascend_spelling", ramp, np.array([[2, 4]], np.int32), "INTEL_BILINEAR"),
        make_case("same_size", noise((5, 7, 3), "float32"), [5, 7], "cubic"),
        make_case("infinity_stays_in_its_cell", holed, [1, 5], "area"),
        *(
            make_case(f"{interpolation}_{dtype}_{name}", noise(shape, dtype), size, interpolation)
            for interpolation in INTERPOLATIONS
            for dtype in DTYPES
            for name, (shape, size) in shapes.items()
        ),
        *_images.refusals(make_case),
    ]


def _draw(rng: np.random.Generator) -> Case:
    x, size = _images.random_image(rng), _images.random_size(rng)
    return make_case("random", x, size, str(rng.choice(INTERPOLATIONS)))


RESIZE = Suite(RESIZE_V2, Oracle("OpenCV", _in_opencv), _cases, _draw)
