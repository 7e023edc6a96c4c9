from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ortops.cases import Case, Suite, Tolerance, tensorflow_oracle
from ortops.schemas import Op
from ortops.schemas.nodes import Array, numpy_type
from ortops.schemas.resizing.resize_images import (
    KERNELS,
    PIXEL_TYPES,
    RESIZE_AREA,
    RESIZE_BICUBIC,
    RESIZE_BILINEAR,
    RESIZE_NEAREST,
    SCALE_AND_TRANSLATE,
)

#: For pixels of up to 255.
SINES = Tolerance("C libraries differ in the last bit of a float's sine", atol=2e-4)


def _images(rng: np.random.Generator, shape: Any, dtype: str = "float32") -> Array:
    low = 0 if dtype.startswith("u") else -127
    return np.asarray(rng.uniform(low, low + 254, shape), numpy_type(dtype))


def _case(
    op: Op,
    name: str,
    images: Array,
    size: Any,
    *,
    scale: Any = None,
    translation: Any = (0, 0),
    error: str | None = None,
    differs: str | None = None,
    **attrs: Any,
) -> Case:
    inputs, tolerance = [images, np.array(size, np.int32)], None
    if op is SCALE_AND_TRANSLATE:
        if scale is None:
            scale = (1, 1) if error else np.divide(size, images.shape[1:3])
        inputs += [np.array(scale, np.float32), np.array(translation, np.float32)]
        tolerance = SINES if attrs.get("kernel_type", "lanczos3").startswith("lanczos") else None
    return Case(name, op, inputs, attrs, error=error, tolerance=tolerance, differs=differs)


def _options(op: Op) -> list[dict[str, Any]]:
    """Every way to set the op's attributes."""
    if op is SCALE_AND_TRANSLATE:
        return [{"kernel_type": k, "antialias": a} for k in KERNELS for a in (True, False)]
    return [{}, *({attr.name: True} for attr in op.attrs)]


def _all_cases(op: Op) -> Iterator[Case]:
    rng, case = np.random.default_rng(0), partial(_case, op)
    square = np.array([[0, 10], [20, 30]], np.uint8).reshape(1, 2, 2, 1)
    yield case("square", square, [2, 4])
    for attrs in _options(op):
        name = "_".join(f"{key}_{value}" for key, value in attrs.items()) or "plain"
        yield case(name, _images(rng, (2, 17, 6, 3)), [7, 13], **attrs)
    for dtype in PIXEL_TYPES:
        yield case(dtype, _images(rng, (1, 5, 9, 3), dtype), [8, 4])
    yield case("wide_pixels", _images(rng, (1, 4, 5, 37)), [6, 3])
    yield case("many_rows", _images(rng, (3, 150, 140, 3), "uint8"), [101, 160])
    yield case("one_pixel", _images(rng, (1, 1, 1, 2)), [3, 1], **_options(op)[1])
    yield case("empty_batch", _images(rng, (0, 2, 2, 3)), [3, 3])
    special = _images(rng, (1, 16, 16, 1))
    special[0, [1, 8, 15], [2, 8, 15], 0] = np.inf, np.nan, -np.inf
    yield case("not_finite", special, [11, 20])
    yield case("not_finite_same_size", special, [16, 16])
    error = "size must be two numbers from 1 to 16777216, got "
    yield case("no_rows", square, [0, 2], error=error + "[0, 2]")
    yield case("three_sizes", square, [1, 2, 3], error=error + "[1, 2, 3]")
    yield case("empty_image", square[:, :0], [1, 1], error="got the shape [1, 0, 2, 1]")
    yield case("rank_3", square[0], [1, 1], error="images must have rank 4, got 3")
    yield case("huge", square, [2**20] * 2, error="above the limit", differs="it has no limit")
    if len(op.attrs) == 2 and op is not SCALE_AND_TRANSLATE:
        both: dict[str, Any] = {"align_corners": True, "half_pixel_centers": True}
        yield case("both_alignments", square, [1, 1], error="exclude each other", **both)
    if op is SCALE_AND_TRANSLATE:
        unchecked = "TensorFlow does not check"
        yield case("moved", _images(rng, (1, 6, 6, 1)), [9, 9], scale=(2, 0.5), translation=(-1, 3))
        yield case("far_away", square, [3, 3], translation=(1e30, -1e30))
        yield case("flipped", square, [3, 3], scale=(1, -1), error="two positive, finite numbers")
        yield case(
            "nan", square, [3, 3], translation=(np.nan, 0), error="finite", differs=unchecked
        )
        line = np.zeros((1, 1, 20_000, 1), np.uint8)
        error = "needs 400000000 weights, above the limit"
        yield case(
            "wide_kernel", line, [1, 20_000], scale=(1, 1e-9), error=error, differs=unchecked
        )


def _draw(op: Op, rng: np.random.Generator) -> Case:
    shape = (rng.integers(1, 3), *rng.integers(1, 40, 2), rng.choice([1, 2, 3, 3, 4, 5, 16, 19]))
    images = _images(rng, shape, rng.choice(["uint8", "float32", rng.choice(PIXEL_TYPES)]))
    attrs = _options(op)[rng.integers(len(_options(op)))]
    if op is SCALE_AND_TRANSLATE and rng.integers(2):
        attrs |= {"scale": np.exp(rng.normal(size=2)), "translation": rng.normal(0, 5, 2)}
    return _case(op, "random", images, rng.integers(1, 50, 2), **attrs)


def _suite(op: Op) -> Suite:
    return Suite(op, tensorflow_oracle(op), lambda: list(_all_cases(op)), partial(_draw, op))


BILINEAR = _suite(RESIZE_BILINEAR)
NEAREST = _suite(RESIZE_NEAREST)
BICUBIC = _suite(RESIZE_BICUBIC)
AREA = _suite(RESIZE_AREA)
SCALED = _suite(SCALE_AND_TRANSLATE)
