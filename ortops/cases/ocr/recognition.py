import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite
from ortops.schemas.nodes import Array
from ortops.schemas.ocr.recognition import OCR_IDENTIFY_PRE_HANDLE, OCR_RECOGNITION_PRE_HANDLE
from ortops.schemas.sampling._images import SIDE

from ._images import (
    NCHW,
    laid_out,
    noise,
    opencv_resize,
    packed_images,
    random_format,
    unpacked_images,
)
from ._polygons import OPENCV, ints


def _stretch_in_opencv(*packed: Array, size: tuple[int, int], data_format: str) -> Array:
    data, offsets, shapes = packed
    resized = [opencv_resize(x, *size) for x in unpacked_images(data, offsets, shapes, data_format)]
    return laid_out(np.array(resized, np.uint8).reshape(-1, *size, 3), data_format)


def _batch_in_opencv(
    data: Array, offsets: Array, shapes: Array, langs: Array, _: Array, **attrs: Any
) -> list[Array]:
    import cv2

    height, batch_size, zero = (
        attrs["piece_height"],
        attrs["batch_size"],
        attrs["pad_mode"] == "ZERO",
    )
    lines = [
        opencv_resize(x, height, max(1, int(x.shape[1] * height / x.shape[0] + 0.5)))
        for x in unpacked_images(data, offsets, shapes, attrs["data_format"])
    ]
    width = attrs["piece_width"] or 8 * max([1, *(math.ceil(x.shape[1] / 8) for x in lines)])
    step = width - attrs["piece_overlap"]
    border = cv2.BORDER_CONSTANT if zero else cv2.BORDER_REPLICATE
    pieces, rows = [], []
    for language in np.unique(langs):
        for i in np.flatnonzero(langs == language).tolist():
            for k in range(1 + max(0, math.ceil((lines[i].shape[1] - width) / step))):
                piece = lines[i][:, k * step :][:, :width].copy()
                pieces.append(cv2.copyMakeBorder(piece, 0, 0, 0, width - piece.shape[1], border))
                rows.append((i, language, width - piece.shape[1]))
        while len(rows) % batch_size:
            pieces.append(np.zeros_like(pieces[-1]) if zero else pieces[-1])
            rows.append((-1, language, width))
    imgs = np.array(pieces, np.uint8).reshape(-1, height, width, 3)
    relation, languages, fillers = ints(rows).reshape(-1, 3).T
    return [laid_out(imgs, attrs["data_format"]), relation, languages[::batch_size], fillers]


def _grey_rows(*rows: list[int]) -> Array:
    return np.array(rows, np.uint8)[..., None].repeat(3, axis=-1)


def _random_images(rng: np.random.Generator, data_format: str) -> list[Array]:
    """Images that overlap or leave gaps, in any order, and that now and then do not fit."""
    sizes = rng.integers(1, [20, 90], (rng.integers(0, 7), 2))
    shapes = np.insert(sizes, 2 if data_format == "NHWC" else 0, 3, axis=1)
    offsets = rng.integers(0, 6000 - shapes.prod(axis=1))
    if len(sizes) and rng.random() < 0.15:
        (offsets, shapes[0])[rng.integers(2)][0] = rng.choice([-1, 5999, 2**31 - 1])
    return [rng.integers(0, 256, 6000, np.uint8), ints(offsets), ints(shapes)]


def _image_refusals(case: Callable[..., Case]) -> list[Case]:
    def refusal(name: str, offsets: Any, shapes: Any, error: str) -> Case:
        return case(name, [noise(12), ints(offsets), ints(shapes)], error=error)

    largest = [SIDE.value, SIDE.value, 3]
    return [
        refusal("lengths_differ", [0, 0], [[1, 1, 3]], "the length of imgs_offset, 2, got 1"),
        refusal("four_columns", [0], [[1, 1, 3, 1]], "imgs_size must have 3 columns, got 4"),
        refusal("flat_sizes", [0], [1, 1, 3], "imgs_size must have rank 2, got 1"),
        refusal("grey", [0, 0], [[1, 1, 3], [2, 2, 1]], "image 1 must have 3 channels, got 1"),
        refusal("no_rows", [0], [[0, 1, 3]], "got the shape [0, 1, 3]"),
        refusal("negative_sides", [0], [[-1, -1, 3]], "got the shape [-1, -1, 3]"),
        refusal("negative_offset", [-3], [[1, 1, 3]], "runs from -3 to 0"),
        refusal("past_the_end", [1], [[2, 2, 3]], "12 bytes of imgs_data, but runs from 1 to 13"),
        refusal("bytes_overflow", [0], [largest], f"runs from 0 to {math.prod(largest)}"),
    ]


def _stretch(
    name: str, images: list[Array], size: Any = (4, 6), attrs: Any = None, **result: Any
) -> Case:
    return Case(name, OCR_IDENTIFY_PRE_HANDLE, images, {"size": size, **(attrs or {})}, **result)


def _stretch_cases() -> list[Case]:
    two = packed_images([_grey_rows([0, 100]), _grey_rows([7], [9])])
    stretched = np.stack([_grey_rows([0, 25, 75, 100]), _grey_rows([8, 8, 8, 8])])
    lines = packed_images([noise(20 + k, 90 * k + 1, 3) for k in range(9)])
    return [
        _stretch("two_images", two, (1, 4), outputs=[stretched]),
        _stretch("no_images", packed_images([]), outputs=[np.zeros((0, 4, 6, 3), np.uint8)]),
        _stretch("planes", packed_images([noise(3, 2, 9), noise(3, 8, 1)]), attrs=NCHW),
        _stretch("classifier_input", lines, (48, 192)),
        _stretch("three_sizes", two, (1, 2, 3), error="a height and a width, got 3 values"),
        _stretch("zero_size", two, (0, 2), error="attribute size must be at least 1, got 0"),
        _stretch("huge_size", two, (1, 2**62), error=f"size must be at most {SIDE.value}"),
        _stretch("too_large", two, (2**14, 2**14), error="above the limit of 1073741824 bytes"),
        *_image_refusals(_stretch),
    ]


def _draw_stretch(rng: np.random.Generator) -> Case:
    data_format, size = random_format(rng), tuple(rng.integers(1, [20, 90]).tolist())
    return _stretch("random", _random_images(rng, data_format), size, {"data_format": data_format})


def _batch(
    name: str,
    images: list[Array],
    attrs: Any = None,
    langs: Any = None,
    scores: Any = None,
    **result: Any,
) -> Case:
    langs = np.zeros_like(images[1]) if langs is None else ints(langs)
    scores = np.ones(len(images[1]), np.float32) if scores is None else scores
    return Case(name, OCR_RECOGNITION_PRE_HANDLE, [*images, langs, scores], attrs or {}, **result)


def _batch_cases() -> list[Case]:
    def rows(pieces: list[list[int]], *vectors: list[int]) -> list[Array]:
        return [_grey_rows(*pieces)[:, None], *map(ints, vectors)]

    two = packed_images([_grey_rows([1, 2, 3, 4, 5]), _grey_rows([6])])
    small = {"piece_height": 1, "piece_width": 3, "batch_size": 2}
    whole = {"piece_height": 48, "piece_width": 0, "batch_size": 1}
    lines = packed_images([noise(20 + k, 60 * k + 1, 3) for k in range(9)])
    none = [ints([])] * 3
    return [
        _batch(
            "two_languages",
            two,
            small,
            [7, -2],
            outputs=rows(
                [[6, 6, 6], [6, 6, 6], [1, 2, 3], [4, 5, 5]], [1, -1, 0, 0], [-2, 7], [2, 3, 0, 1]
            ),
        ),
        _batch(
            "zeros",
            two,
            small | {"pad_mode": "ZERO"},
            outputs=rows(
                [[1, 2, 3], [4, 5, 0], [6, 0, 0], [0, 0, 0]], [0, 0, 1, -1], [0, 0], [0, 1, 2, 3]
            ),
        ),
        _batch(
            "overlap",
            two,
            small | {"piece_overlap": 2},
            outputs=rows(
                [[1, 2, 3], [2, 3, 4], [3, 4, 5], [6, 6, 6]], [0, 0, 0, 1], [0, 0], [0, 0, 0, 2]
            ),
        ),
        _batch(
            "line",
            packed_images([noise(21, 32, 3)]),
            outputs=[None, ints([0] + [-1] * 7), ints([0]), ints([414] + [512] * 7)],
        ),
        _batch(
            "no_images", packed_images([]), outputs=[np.zeros((0, 64, 512, 3), np.uint8), *none]
        ),
        _batch(
            "no_images_uncut",
            packed_images([]),
            whole,
            outputs=[np.zeros((0, 48, 8, 3), np.uint8), *none],
        ),
        _batch("uncut", lines, whole),
        _batch("nine_languages", lines, {"batch_size": 2}, [2**31 - 1, -(2**31), *range(7)]),
        _batch("planes", packed_images([noise(3, 9, 100), noise(3, 300, 1)]), NCHW),
        _batch("half_scores", two, small, scores=np.full(2, np.nan, np.float16)),
        _batch("few_languages", two, langs=[0], error="langs must have the length of imgs_offset"),
        _batch("few_scores", two, scores=np.ones(1, np.float32), error="langs_score must have the"),
        _batch("no_batch", two, {"batch_size": 0}, error="batch_size must be at least 1, got 0"),
        _batch("huge_batch", two, {"batch_size": 2**63 - 1}, error="limit of 1073741824 bytes"),
        _batch("huge_piece", two, {"piece_width": 2**62}, error="piece_width must be at most"),
        _batch("unknown_padding", two, {"pad_mode": "WRAP"}, error="'ZERO', got 'WRAP'"),
        _batch("full_overlap", two, {"piece_overlap": 512}, error="than piece_width, 512, got 512"),
        _batch("uncut_overlap", two, whole | {"piece_overlap": 1}, error="piece_width, 0, got 1"),
        _batch("endless_line", two, {"piece_height": SIDE.value}, error="image 0 would be"),
        *_image_refusals(_batch),
    ]


def _draw_batch(rng: np.random.Generator) -> Case:
    data_format, width = random_format(rng), int(rng.integers(1, 70) * (rng.random() < 0.7))
    attrs = {
        "batch_size": int(rng.integers(1, 5)),
        "data_format": data_format,
        "pad_mode": str(rng.choice(["REPLICATE", "ZERO"])),
        "piece_height": int(rng.integers(1, 17)),
        "piece_width": width,
        "piece_overlap": int(rng.integers(width + 1) * rng.integers(2)),
    }
    images = _random_images(rng, data_format)
    return _batch("random", images, attrs, rng.integers(-1, 2, len(images[1])))


STRETCH = Suite(
    OCR_IDENTIFY_PRE_HANDLE, Oracle(OPENCV, _stretch_in_opencv), _stretch_cases, _draw_stretch
)
BATCH = Suite(
    OCR_RECOGNITION_PRE_HANDLE, Oracle(OPENCV, _batch_in_opencv), _batch_cases, _draw_batch
)
