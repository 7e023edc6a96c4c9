import io

import numpy as np
from PIL import ImageSequence
from PIL.WebPImagePlugin import WebPImageFile

from ortops.python_ops import Array, require

from ._file import File

_ANIMATION_FLAG = 2


def read_webp(data: bytes, channels: int, dtype: str, *, all_frames: bool) -> Array:
    file = File("WebP", data)
    require(dtype == "uint8", "dtype must be uint8 for a WebP")
    file.take(file.unpack("<4xI")[0])
    is_animated = data[12:16] == b"VP8X" and len(data) >= 30 and data[20] & _ANIMATION_FLAG
    if data[12:16] == b"VP8X" and len(data) >= 30:
        # Opening the file allocates its canvas.
        width, height = (int.from_bytes(data[at : at + 3], "little") + 1 for at in (24, 27))
        file.check_size(height, width)
    try:
        image = WebPImageFile(io.BytesIO(data))
        mode = "RGBA" if is_animated else image.mode
        count = image.n_frames if all_frames else 1
        file.check_channels(channels, len(mode))
        file.check_size(image.height, image.width, count)
        frames = ImageSequence.Iterator(image)
        return np.stack([np.asarray(frames[i].convert(mode)) for i in range(count)])
    except (OSError, EOFError):
        raise file.corrupt("its pixel data is damaged or incomplete") from None
