"""Images of three channels. Between reading and writing they are always [height, width, 3]."""

from collections.abc import Sequence

import numpy as np

from ortops.python_ops import Array, require
from ortops.schemas.ocr._shared import CROP_BYTES
from ortops.schemas.sampling._images import SIDE


def _check_shape(name: str, shape: Sequence[int], data_format: str) -> None:
    *sides, channels = shape if data_format == "NHWC" else shape[::-1]
    require(channels == 3, f"{name} must have 3 channels, got {channels}")
    require(
        all(1 <= side <= SIDE.value for side in sides),
        f"{name} must have sides from 1 to {SIDE.value}, got the shape {list(shape)}",
    )


def read_image(img: Array, data_format: str) -> Array:
    _check_shape("img", img.shape, data_format)
    return img if data_format == "NHWC" else np.moveaxis(img, 0, -1)


def in_layout(images: Array, data_format: str) -> Array:
    """An image, or a batch of them, as an op returns it."""
    return images if data_format == "NHWC" else np.moveaxis(images, -1, -3)


def check_length(name: str, values: Array, count: int) -> None:
    require(
        len(values) == count,
        f"{name} must have the length of imgs_offset, {count}, got {len(values)}",
    )


def unpack_images(data: Array, offsets: Array, shapes: Array, data_format: str) -> list[Array]:
    require(shapes.shape[1] == 3, f"imgs_size must have 3 columns, got {shapes.shape[1]}")
    check_length("imgs_size", shapes, len(offsets))
    images = []
    for i, (begin, shape) in enumerate(zip(offsets.tolist(), shapes.tolist(), strict=True)):
        _check_shape(f"image {i}", shape, data_format)
        end = begin + shape[0] * shape[1] * shape[2]
        require(
            begin >= 0 and end <= data.size,
            f"image {i} must lie within the {data.size} bytes of imgs_data, "
            f"but runs from {begin} to {end}",
        )
        images.append(read_image(data[begin:end].reshape(shape), data_format))
    return images


def check_result_pixels(pixels: int) -> None:
    require(
        3 * pixels <= CROP_BYTES.value,
        f"the resulting images are above the limit of {CROP_BYTES.value} bytes",
    )
