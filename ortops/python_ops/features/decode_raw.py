import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.schemas.features.decode_raw import DECODE_PADDED_RAW, DECODE_RAW
from ortops.schemas.nodes import numpy_type


def _decode(texts: Array, length: int, out_type: str, little_endian: bool) -> Array:
    dtype = numpy_type(out_type)
    size = dtype.itemsize
    require(length % size == 0, f"the length must be a multiple of {size} bytes, got {length}")
    shape = (*texts.shape, length // size)
    check_output_size(dtype, shape)
    data = b"".join(text[:length].ljust(length, b"\0") for text in texts.flat)
    words = np.frombuffer(data, f"{'<' if little_endian else '>'}u{size}").astype(f"u{size}")
    return (words != 0 if out_type == "bool" else words.view(dtype)).reshape(shape)


@implements(DECODE_RAW)
def decode_raw(texts: Array, *, out_type: str, little_endian: bool) -> Array:
    length = len(texts.flat[0]) if texts.size else 0
    for i, text in enumerate(texts.flat):
        require(len(text) == length, f"string {i} must have {length} bytes, got {len(text)}")
    return _decode(texts, length, out_type, little_endian)


@implements(DECODE_PADDED_RAW)
def decode_padded_raw(texts: Array, length: Array, *, out_type: str, little_endian: bool) -> Array:
    require(length > 0, f"fixed_length must be positive, got {length}")
    return _decode(texts, int(length), out_type, little_endian)
