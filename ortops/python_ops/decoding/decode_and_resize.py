from typing import Any

import numpy as np

from ortops.python_ops import Array, OpError, check_output_size, implements, require
from ortops.python_ops.resizing import resize_images as resizing
from ortops.schemas.decoding.decode_and_resize import DECODE_AND_RESIZE

from .decode_image import decode_image

_INTERPOLATIONS = {
    "bilinear": resizing.resize_bilinear,
    "nearest": resizing.resize_nearest,
    "bicubic": resizing.resize_bicubic,
}


@implements(DECODE_AND_RESIZE)
def decode_and_resize(
    contents: Array,
    size: Array,
    *,
    levels: tuple[float, ...],
    method: str,
    align_corners: bool,
    half_pixel_centers: bool,
    antialias: bool,
    **decoding: Any,
) -> Array:
    def resize(images: Array) -> Array:
        if interpolate := _INTERPOLATIONS.get(method):
            return interpolate(
                images, size, align_corners=align_corners, half_pixel_centers=half_pixel_centers
            )
        if method == "area":
            return resizing.resize_area(images, size, align_corners=align_corners)
        scale = size.astype(np.float32) / np.array(images.shape[1:3], np.float32)
        return resizing.scale_and_translate(
            images, size, scale, 0 * scale, kernel_type=method, antialias=antialias
        )

    resizing.check_alignment(align_corners, half_pixel_centers)
    require(
        not levels or (len(levels), decoding["dtype"]) == (256, "uint8"),
        "levels must be empty, or 256 values with the dtype uint8",
    )
    resizing.check_size(size)
    check_output_size(np.float32, shape := (len(contents), *size, decoding["channels"]))
    result = np.empty(shape, np.float32)
    for index in range(len(contents)):
        try:
            image = decode_image(contents[index, ...], rank=3, **decoding)
            result[index] = resize((np.array(levels, np.float32)[image] if levels else image)[None])
        except OpError as error:
            raise OpError(f"image {index}: {error}") from None
    return result
