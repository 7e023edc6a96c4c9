"""Images for cases, and OpenCV's resize in either layout."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ortops.schemas.nodes import Array

from ._polygons import ints

NCHW = {"data_format": "NCHW"}


def noise(*shape: Any) -> Array:
    """The same random bytes for the same shape."""
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def random_format(rng: np.random.Generator) -> str:
    return str(rng.choice(["NHWC", "NCHW"]))


def channels_last(image: Array, data_format: str) -> Array:
    return np.ascontiguousarray(image.transpose(1, 2, 0) if data_format == "NCHW" else image)


def laid_out(images: Array, data_format: str) -> Array:
    return np.moveaxis(images, -1, -3) if data_format == "NCHW" else images


def packed_images(images: Sequence[Array]) -> list[Array]:
    sizes = ints([image.size for image in images])
    data = np.frombuffer(b"".join(image.tobytes() for image in images), np.uint8)
    return [data, ints(sizes.cumsum() - sizes), ints([x.shape for x in images]).reshape(-1, 3)]


def unpacked_images(data: Array, offsets: Array, shapes: Array, data_format: str) -> list[Array]:
    return [
        channels_last(data[at : at + shape.prod()].reshape(shape), data_format)
        for at, shape in zip(offsets, shapes, strict=True)
    ]


def opencv_resize(image: Array, height: int, width: int) -> Array:
    import cv2

    return np.asarray(cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR))
