from typing import Any

import numpy as np

from ortops.python_ops import Array, OpError, implements, require
from ortops.schemas.decoding.decode_image import DECODE_IMAGE

from ._bmp import read_bmp
from ._gif import read_gif
from ._jpeg import JpegOptions, read_jpeg
from ._png import read_png
from ._webp import read_webp


def _read(data: bytes, channels: int, dtype: str, all_frames: bool, jpeg: JpegOptions) -> Array:
    require(data, "contents is empty")
    if data.startswith(b"\xff\xd8\xff"):
        return read_jpeg(data, channels, jpeg)
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return read_png(data, channels, wide=dtype != "uint8")
    if data.startswith(b"GIF8"):
        frames = read_gif(data, channels, all_frames=all_frames)
    elif data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        frames = read_webp(data, channels, dtype, all_frames=all_frames)
    elif data.startswith(b"BM"):
        return read_bmp(data, channels)
    elif data.startswith((b"\xff\x0a", b"\0\0\0\x0cJXL ")):
        raise OpError("JPEG XL is not supported")
    else:
        start = data[:12].hex(" ")
        raise OpError(f"expected a JPEG, PNG, GIF, WebP or BMP file, got the bytes {start}")
    return frames if all_frames else frames[0]


@implements(DECODE_IMAGE)
def decode_image(
    contents: Array, *, channels: int, dtype: str, expand_animations: bool, rank: int, **jpeg: Any
) -> Array:
    image: Array = _read(contents.item(), channels, dtype, expand_animations, JpegOptions(**jpeg))
    frames = image.reshape(-1, *image.shape[-3:])
    if rank == 3:
        require(len(frames) == 1, f"expected a still image, got {len(frames)} frames")
        image = frames[0]
    elif rank == 4:
        image = frames
    if dtype == "float32":
        return image.astype(np.float32) * np.float32(1 / np.iinfo(image.dtype).max)
    return image if image.dtype.name == dtype else image.astype(np.uint16) * 256
