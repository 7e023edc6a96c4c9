from collections.abc import Sequence
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, strings
from ortops.cases.oracles import TENSORFLOW
from ortops.cases.resizing.resize_images import SINES
from ortops.schemas.decoding._options import SAMPLE_TYPES
from ortops.schemas.decoding.decode_and_resize import DECODE_AND_RESIZE, METHODS
from ortops.schemas.nodes import Array
from ortops.schemas.resizing.resize_images import KERNELS

from ._files import pick, random_bmp, random_jpeg, random_png
from ._oracle import decode_outside
from ._writers import photograph, png, with_pillow

_CENTRED = tuple((np.arange(256, dtype=np.float32) / 127.5 - 1).tolist())


def _in_tensorflow(
    contents: Array,
    size: Array,
    *,
    levels: Sequence[float],
    method: str,
    align_corners: bool,
    half_pixel_centers: bool,
    antialias: bool,
    **decoding: Any,
) -> Array:
    import tensorflow as tf

    def resize(images: Array) -> Any:
        more: dict[str, Any]
        if method in KERNELS:
            scale = size.astype(np.float32) / np.array(images.shape[1:3], np.float32)
            name, more = "ScaleAndTranslate", {"scale": scale, "translation": 0 * scale}
            more |= {"kernel_type": method, "antialias": antialias}
        else:
            name = next(name for name, short in METHODS.items() if short == method)
            more = {"align_corners": align_corners}
            more |= {} if method == "area" else {"half_pixel_centers": half_pixel_centers}
        return getattr(tf.raw_ops, name)(images=images, size=size, **more)[0]

    result = np.empty((len(contents), *size, decoding["channels"]), np.float32)
    for index, data in enumerate(contents):
        image = decode_outside(data, rank=3, **decoding)
        result[index] = resize((np.array(levels, np.float32)[image] if levels else image)[None])
    return result


def _case(
    name: str, files: Sequence[bytes], size: Any, error: str | None = None, **attrs: Any
) -> Case:
    inputs = [strings(files), np.array(size, np.int32)]
    tolerance = SINES if attrs.get("method", "").startswith("lanczos") else None
    return Case(name, DECODE_AND_RESIZE, inputs, attrs, error=error, tolerance=tolerance)


def _cases() -> list[Case]:
    rng = np.random.default_rng(0)
    formats = ("JPEG", "PNG", "GIF", "WEBP", "BMP")
    files = [with_pillow(photograph(rng, 9 + 7 * i, 40 - 6 * i), f) for i, f in enumerate(formats)]
    film = with_pillow(np.stack([photograph(rng, 8, 8) for _ in range(2)]), "GIF")
    large = with_pillow(photograph(rng, 300, 420), "JPEG")
    return [
        _case("one_row", [png(np.array([[[0], [90]]]), 0)], [1, 4], channels=1),
        *(_case(method, files, [16, 20], method=method) for method in METHODS.values()),
        _case("antialiased", files, [7, 9], method="triangle"),
        _case("lanczos", files, [7, 30], method="lanczos3", antialias=False),
        _case("half_pixel_centers", files, [16, 20], half_pixel_centers=True),
        _case("levels", files, [16, 20], levels=_CENTRED),
        _case("float32", files[:3], [9, 40], dtype="float32"),
        _case("uint16", files[:3], [5, 5], dtype="uint16", align_corners=True),
        _case("large_alone", [large], [224, 224]),
        _case("large_to_small", [large] * 3, [10, 12], ratio=2),
        _case("first_frame", [film], [4, 4], expand_animations=False),
        _case("empty_batch", [], [4, 4]),
        _case("animation", [film], [4, 4], "image 0: expected a still image, got 2 frames"),
        _case("bad_files", [*files, files[0][:-30], b""], [4, 4], "image 5: the JPEG is truncated"),
        _case("bad_size", files, [4, -1], "size must be two numbers from 1 to 16777216"),
        _case("bad_levels", files, [4, 4], "levels must be empty, or 256 values", levels=(1.0,)),
    ]


def _draw(rng: np.random.Generator) -> Case:
    def file() -> bytes:
        height, width = rng.integers(1, 40, 2).tolist()
        return bytes(pick(rng, random_jpeg, random_png, random_bmp)(rng, (height, width)).data)

    attrs = {
        "channels": pick(rng, 3, 3, 3, 1, 4),
        "method": pick(rng, *METHODS.values(), "triangle", "keyscubic"),
        **pick(rng, {}, {"levels": _CENTRED}, {"dtype": pick(rng, *SAMPLE_TYPES)}),
        **pick(rng, {}, {"align_corners": True}, {"half_pixel_centers": True}),
    }
    return _case(
        "random", [file() for _ in range(rng.integers(4))], rng.integers(1, 40, 2), **attrs
    )


DECODE_AND_RESIZE_SUITE = Suite(
    DECODE_AND_RESIZE, Oracle(TENSORFLOW, _in_tensorflow, refuses=True), _cases, _draw
)
