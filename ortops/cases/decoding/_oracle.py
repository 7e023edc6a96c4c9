"""TensorFlow's decoders, and Pillow's for the BMP files that TensorFlow refuses or misreads."""

import io
import struct
from typing import Any

import numpy as np

from ortops.schemas.decoding._options import JPEG_ATTRS
from ortops.schemas.nodes import Array


def _is_plain_bmp(data: bytes) -> bool:
    size, header_size, height, bits, compression = struct.unpack_from("<2xI8xI4xi2xHI", data)
    is_whole = size == len(data) and header_size >= 40
    return is_whole and height > 0 and bits in (24, 32) and compression == 0


def _bmp_as_plain(data: bytes) -> bytes:
    from PIL import Image

    image = Image.open(io.BytesIO(data))
    has_32_bits = data[14] > 12 and data[28] == 32
    mode = "L" if image.mode in ("1", "L") else "RGBA" if has_32_bits else "RGB"
    image.convert(mode).save(plain := io.BytesIO(), "BMP")
    return plain.getvalue()


def decode_outside(
    data: bytes, *, channels: int, dtype: str, expand_animations: bool, rank: int, **jpeg: Any
) -> Array:
    import tensorflow as tf

    if data.startswith(b"BM") and not _is_plain_bmp(data):
        data = _bmp_as_plain(data)
    if any(jpeg[attr.name] != attr.default for attr in JPEG_ATTRS) and data.startswith(b"\xff"):
        image = tf.raw_ops.DecodeJpeg(contents=data, channels=channels, **jpeg)
        image = tf.image.convert_image_dtype(image, dtype)
    else:
        image = tf.raw_ops.DecodeImage(
            contents=data, channels=channels, dtype=dtype, expand_animations=expand_animations
        )
    shape = {0: image.shape, 3: image.shape[-3:], 4: [-1, *image.shape[-3:]]}[rank]
    return np.asarray(tf.reshape(image, shape))
