from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, Tolerance
from ortops.schemas.nodes import Array
from ortops.schemas.ocr.detection import OCR_DETECTION_POST_HANDLE, OCR_DETECTION_PRE_HANDLE
from ortops.schemas.sampling._images import SIDE

from ._images import (
    NCHW,
    channels_last,
    laid_out,
    noise,
    opencv_resize,
    packed_images,
    random_format,
)
from ._polygons import (
    EXAMPLE_CLIPPED,
    OPENCV,
    box,
    confirmed_rectangle,
    ints,
    packed,
    polygon_refusals,
    random_polygons,
    unpacked,
)

_SAMPLING = Tolerance("OpenCV samples in float32, so it may round a value the other way", atol=1)
_PAGE = noise(24, 36, 3)


def _resize_in_opencv(img: Array, *, data_format: str, keep_aspect_ratio: int) -> list[Any]:
    import cv2

    image = channels_last(img, data_format)
    sides = np.array(image.shape[:2])
    side = (480, 960, 1920)[np.searchsorted([720, 1440], sides.max())]
    size = (sides * side / (sides.max() if keep_aspect_ratio else sides) + 0.5).astype(int).clip(1)
    below, right = -size % 32
    resized = cv2.copyMakeBorder(
        opencv_resize(image, *size), 0, below, 0, right, cv2.BORDER_CONSTANT
    )
    return [laid_out(resized, data_format), *(sides / size).astype(np.float32)]


def _crop_in_opencv(img: Array, *polygons: Array, data_format: str) -> list[Array]:
    import cv2

    rectangles = ints([confirmed_rectangle(p).corners for p in unpacked(*polygons)]).reshape(
        -1, 4, 2
    )
    crops = []
    for corners in rectangles:
        grid = corners[[[0, 1], [3, 2]]]
        lengths = [np.linalg.norm(np.diff(grid, axis=axis), axis=2).max() for axis in (0, 1)]
        v, u = (np.linspace([1, 0], [0, 1], round(length) + 1) for length in lengths)
        x, y = np.einsum("ia,jb,abc->cij", v, u, grid).astype(np.float32)
        image = channels_last(img, data_format)
        crop = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        crops.append(laid_out(crop, data_format))
    return [*packed_images(crops), rectangles]


def _resize(name: str, img: Array, attrs: Any = None, **result: Any) -> Case:
    return Case(name, OCR_DETECTION_PRE_HANDLE, [img], attrs or {}, **result)


def _resize_cases() -> list[Case]:
    keep = {"keep_aspect_ratio": 1}
    strip = np.zeros((64, 480, 3), np.uint8)
    strip[:41] = 9
    return [
        _resize(
            "one_pixel",
            np.full((1, 1, 3), 7, np.uint8),
            outputs=[np.full((480, 480, 3), 7, np.uint8), np.float32(1 / 480), np.float32(1 / 480)],
        ),
        _resize("planes", noise(3, 5, 7), NCHW),
        _resize("largest_small", noise(720, 9, 3)),
        _resize("smallest_medium", noise(9, 721, 3)),
        _resize("largest_medium", noise(1440, 40, 3), keep),
        _resize("smallest_large", noise(3, 40, 1441), keep | NCHW),
        _resize("halved", noise(64, 3840, 3), keep),
        _resize("keeps_one_row", noise(1, 9000, 3), keep),
        _resize(
            "strip",
            np.full((60, 700, 3), 9, np.uint8),
            keep,
            outputs=[strip, np.float32(60 / 41), np.float32(700 / 480)],
        ),
        _resize("four_channels", noise(5, 5, 4), error="img must have 3 channels, got 4"),
        _resize("four_planes", noise(4, 5, 3), NCHW, error="img must have 3 channels, got 4"),
        _resize("batch", noise(1, 5, 5, 3), error="img must have rank 3, got 4"),
        _resize("empty", noise(0, 5, 3), error="got the shape [0, 5, 3]"),
        _resize(
            "too_wide",
            np.zeros((1, SIDE.value + 1, 3), np.uint8),
            error=f"sides from 1 to {SIDE.value}",
        ),
        _resize("unknown_layout", _PAGE, {"data_format": "HWC"}, error="'NCHW', got 'HWC'"),
    ]


def _draw_resize(rng: np.random.Generator) -> Case:
    data_format, keep = random_format(rng), int(rng.random() < 0.8)
    height, width = rng.permutation(rng.integers(0, [60, 1600 if keep else 720]))
    attrs = {"data_format": data_format, "keep_aspect_ratio": keep}
    return _resize("random", laid_out(noise(height, width, 3), data_format), attrs)


def _crop(
    name: str, polygons: list[Array], img: Array = _PAGE, attrs: Any = None, **result: Any
) -> Case:
    return Case(name, OCR_DETECTION_POST_HANDLE, [img, *polygons], attrs or {}, **result)


def _crop_cases() -> list[Case]:
    def cut(crop: Array, *corners: int) -> list[Array]:
        return [*packed_images([crop]), ints(corners).reshape(1, 4, 2)]

    def tie(name: str, polygon: list[int], corners: list[int]) -> Case:
        outputs = [None, None, None, ints(corners).reshape(1, 4, 2)]
        return _crop(name, packed(polygon), np.zeros_like(_PAGE), outputs=outputs)

    small, planes = np.arange(36, dtype=np.uint8).reshape(3, 4, 3), noise(3, 9, 9)
    framed = np.pad(small, ((2, 1), (1, 2), (0, 0)), "edge")

    steps = np.arange(0, 101, 25, dtype=np.uint8)[None, :, None].repeat(3, 0).repeat(3, 2)
    slanted = packed([0, 0, 590, 150, 585, 170, -5, 20], [700, 0, 30, 290, 710, 30])
    return [
        _crop(
            "upright",
            packed(box(1, 0, 3, 1)),
            small,
            outputs=cut(small[:2, 1:], 1, 0, 3, 0, 3, 1, 1, 1),
        ),
        _crop("line", EXAMPLE_CLIPPED, outputs=cut(_PAGE[1:22, 2:34], 2, 1, 33, 1, 33, 21, 2, 21)),
        _crop("no_polygons", packed(), outputs=[*packed_images([]), ints([]).reshape(0, 4, 2)]),
        _crop("one_vertex", packed([5, 6]), outputs=cut(_PAGE[6:7, 5:6], *[5, 6] * 4)),
        _crop("column", packed([2, 7, 2, 1]), outputs=cut(_PAGE[1:8, 2:3], 2, 1, 2, 1, 2, 7, 2, 7)),
        _crop(
            "planes",
            packed(box(1, 2, 8, 4)),
            planes,
            NCHW,
            outputs=cut(planes[:, 2:5, 1:], 1, 2, 8, 2, 8, 4, 1, 4),
        ),
        _crop(
            "past_every_side",
            packed(box(-1, -2, 5, 3)),
            small,
            outputs=cut(framed, -1, -2, 5, -2, 5, 3, -1, 3),
        ),
        _crop(
            "halves_round_up",
            packed([0, 0, 1, 2]),
            steps,
            outputs=cut(
                np.array([[[0] * 3], [[13] * 3], [[25] * 3]], np.uint8), 0, 0, 0, 0, 1, 2, 1, 2
            ),
            differs="OpenCV rounds halves to even",
        ),
        tie("tie_goes_to_the_upright", [0, 0, 8, 0, 0, 8], [0, 0, 8, 0, 8, 8, 0, 8]),
        tie("diamond", [5, 0, 10, 5, 5, 10, 0, 5], [5, 0, 10, 5, 5, 10, 0, 5]),
        tie("tie_goes_downwards", [0, 5, 10, 0, 20, 5, 10, 10], [4, -3, 20, 5, 16, 13, 0, 5]),
        _crop("tilted", slanted, noise(280, 705, 3), oracle_tolerance=_SAMPLING),
        _crop("tilted_planes", slanted, noise(3, 160, 500), NCHW, oracle_tolerance=_SAMPLING),
        _crop(
            "tiny_image", packed([-3, 0, 4, 2, 3, 4]), noise(1, 2, 3), oracle_tolerance=_SAMPLING
        ),
        _crop("no_vertices", packed([1, 1], []), error="polygon 1 must have a vertex"),
        _crop("empty_image", packed(), noise(4, 0, 3), error="got the shape [4, 0, 3]"),
        _crop("grey", packed(), noise(4, 4, 1), error="img must have 3 channels, got 1"),
        _crop("too_large", packed(*[box(0, 0, 9999, 9999)] * 4), error="of 1073741824 bytes"),
        *polygon_refusals(_crop),
    ]


def _draw_crop(rng: np.random.Generator) -> Case:
    data_format = random_format(rng)
    img = laid_out(noise(*rng.integers(1, 50, 2), 3), data_format)
    polygons = random_polygons(rng, 40, fewest_vertices=1)
    return _crop("random", polygons, img, {"data_format": data_format}, oracle_tolerance=_SAMPLING)


RESIZE = Suite(
    OCR_DETECTION_PRE_HANDLE, Oracle(OPENCV, _resize_in_opencv), _resize_cases, _draw_resize
)
CROP = Suite(OCR_DETECTION_POST_HANDLE, Oracle(OPENCV, _crop_in_opencv), _crop_cases, _draw_crop)
