import struct

import numpy as np

from ortops.python_ops import Array, require

from ._file import File
from ._png import unpack_samples

_PLAIN, _RUNS_8, _RUNS_4, _BIT_FIELDS, _ALPHA_BIT_FIELDS = 0, 1, 2, 3, 6
_DEPTHS = {
    _PLAIN: (1, 2, 4, 8, 16, 24, 32),
    _RUNS_8: (8,),
    _RUNS_4: (4,),
    _BIT_FIELDS: (16, 24, 32),
    _ALPHA_BIT_FIELDS: (16, 32),
}
_DEFAULT_MASKS = {
    16: [0x7C00, 0x3E0, 0x1F, 0],
    24: [0xFF0000, 0xFF00, 0xFF, 0],
    32: [0xFF0000, 0xFF00, 0xFF, 0xFF000000],
}


def _read_runs(file: File, height: int, width: int, bits: int) -> Array:
    """Pixels that the runs skip have the index 0, and those beyond a row's end are dropped."""
    indices = np.zeros((height, width), np.uint8)
    y = x = 0
    while y < height and (y < height - 1 or x < width):
        count, value = file.take(2)
        if count or value > 2:
            if count:
                packed = bytes([value]) * count
            else:
                count, packed = value, file.take((value * bits + 15) // 16 * 2)
            run = unpack_samples(np.frombuffer(packed, np.uint8)[None], bits, count)[0]
            indices[y, x : x + count] = run[: max(width - x, 0)]
            x += count
        elif value == 0:
            y, x = y + 1, 0
        elif value == 1:
            break
        else:
            right, up = file.take(2)
            y, x = y + up, x + right
    return indices


def _read_values(file: File, height: int, width: int, bits: int) -> Array:
    """One integer a pixel. The last row may lack its padding."""
    stride = (width * bits + 31) // 32 * 4
    data = file.take((height - 1) * stride + (width * bits + 7) // 8).ljust(height * stride)
    rows = np.frombuffer(data, np.uint8).reshape(height, stride)
    if bits <= 8:
        return unpack_samples(rows, bits, width)
    digits = rows[:, : width * bits // 8].reshape(height, width, -1)
    return np.asarray(digits @ 256 ** np.arange(bits // 8))


def _field(values: Array, mask: int, absent: int) -> Array:
    """A bit field, scaled to 8 bits."""
    if not mask:
        return np.full_like(values, absent)
    lowest = mask & -mask
    return np.asarray((values & mask) // lowest * 255 // (mask // lowest))


def read_bmp(data: bytes, channels: int) -> Array:
    file = File("BMP", data)
    file.check_channels(channels, 3, 4)
    offset, header_size = file.unpack("<10xII")
    file.check(header_size == 12 or 16 <= header_size <= 124, f"its header has {header_size} bytes")
    header = file.take(header_size - 4).ljust(52, b"\0")
    if header_size == 12:
        (width, height, bits), compression, colours = struct.unpack_from("<HH2xH", header), 0, 0
    else:
        width, height, bits, compression, colours = struct.unpack_from("<ii2xHI12xI", header)
    require(
        bits in _DEPTHS.get(compression, ()),
        f"a BMP with {bits} bits and the compression {compression} is not supported",
    )
    file.check_size(abs(height), width)
    if bits <= 8:
        entry = 3 if header_size == 12 else 4
        count = colours if 0 < colours < 1 << bits else 1 << bits
        if offset >= file.position:
            count = min(count, (offset - file.position) // entry)
        # Without a palette, the indices are grey levels.
        palette = np.repeat(np.arange(256)[:, None] * 255 // ((1 << bits) - 1), 4, 1) * (not count)
        stored = np.frombuffer(file.take(count * entry), np.uint8).reshape(count, entry)
        palette[:count, :3], palette[:, 3] = stored[:, 2::-1], 255
        stored_channels = 1 if (palette[:, :3] == palette[:, :1]).all() else 3
    else:
        masks = _DEFAULT_MASKS[bits]
        if compression != _PLAIN:
            if header_size == 40:
                header = header[:36] + file.take(12 if compression == _BIT_FIELDS else 16)
            stated = list(struct.unpack_from("<4I", header.ljust(52, b"\0"), 36))
            masks = stated if any(stated) else masks
        stored_channels = 4 if bits == 32 or masks[3] else 3
    file.check(offset == 0 or offset >= file.position, "its pixels start inside its header")
    file.position = offset or file.position
    read = _read_runs if compression in (_RUNS_8, _RUNS_4) else _read_values
    values = read(file, abs(height), width, bits)[:: -1 if height > 0 else 1]
    if bits <= 8:
        pixels = palette[values]
    else:
        pixels = np.stack(
            [_field(values, mask, 255 * (i == 3)) for i, mask in enumerate(masks)], -1
        )
    return np.asarray(pixels[..., : channels or stored_channels], np.uint8)
