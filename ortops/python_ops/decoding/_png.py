import struct
import zlib

import numpy as np

from ortops.python_ops import Array, quoted

from ._file import File
from ._png_grey import to_grey

_GREY, _RGB, _PALETTE, _GREY_ALPHA, _RGBA = 0, 2, 3, 4, 6
_SAMPLES = {_GREY: 1, _RGB: 3, _PALETTE: 1, _GREY_ALPHA: 2, _RGBA: 4}
_DEPTHS = {_GREY: (1, 2, 4, 8, 16), _PALETTE: (1, 2, 4, 8)}
#: The first row and column of each interlacing pass, then its steps.
_PASSES = [
    (0, 0, 8, 8),
    (0, 4, 8, 8),
    (4, 0, 8, 4),
    (0, 2, 4, 4),
    (2, 0, 4, 2),
    (0, 1, 2, 2),
    (1, 0, 2, 1),
]
_SRGB_GAMMA = 45455


def _read_chunks(file: File) -> tuple[dict[bytes, bytes], bytes]:
    """The first chunk of each kind before the pixels, and the compressed pixels."""
    chunks: dict[bytes, bytes] = {}
    parts: list[bytes] = []
    kind, pixels_ended = b"", False
    file.take(8)
    while kind != b"IEND":
        length, kind = file.unpack(">I4s")
        body, checksum = file.unpack(f">{length}sI")
        is_critical, is_intact = not kind[0] & 32, zlib.crc32(kind + body) == checksum
        name = f"chunk {quoted(kind)}"
        file.check(is_intact or not is_critical, f"{name} fails its checksum")
        file.check(chunks or (kind, length) == (b"IHDR", 13), "it does not start with a header")
        is_known = kind in (b"IHDR", b"PLTE", b"IDAT", b"IEND")
        file.check(kind.isalpha() and (is_known or not is_critical), f"{name} is unknown")
        is_late = b"PLTE" in chunks and kind in (b"gAMA", b"sRGB", b"sBIT")
        if kind == b"IDAT" and not pixels_ended:
            parts.append(body)
        elif parts:
            pixels_ended = True
        elif is_intact and not is_late:
            chunks.setdefault(kind, body)
    return chunks, b"".join(parts)


def _inflate(file: File, stream: bytes, size: int) -> bytes:
    inflater = zlib.decompressobj()
    room = 2 * size + 65536  # Some writers leave a surplus.
    try:
        data = inflater.decompress(stream, room)
    except zlib.error:
        data = b""
    file.check(inflater.eof and len(data) >= size, "its pixel data is damaged or incomplete")
    return data


def _unfilter(file: File, rows: Array, pixel_bytes: int) -> Array:
    """A pixel depends on those above it and to its left, so each diagonal is computed at once."""
    kinds, residuals = rows[:, :1], rows[:, 1:].reshape(len(rows), -1, pixel_bytes)
    for kind in kinds[kinds > 4][:1]:
        raise file.corrupt(f"a row has the filter {kind}")
    height, width, _ = residuals.shape
    padded = np.zeros((height + 1, width + 1, pixel_bytes), np.int16)
    for diagonal in range(height + width - 1):
        y = np.arange(max(diagonal - width + 1, 0), min(diagonal + 1, height))
        x = diagonal - y
        left, above, corner = neighbours = np.array(
            [padded[y + 1, x], padded[y, x + 1], padded[y, x]]
        )
        paeth = np.choose(np.abs(left + above - corner - neighbours).argmin(0), neighbours)
        prediction = np.choose(kinds[y], [0, left, above, (left + above) // 2, paeth])
        padded[y + 1, x + 1] = (residuals[y, x] + prediction) % 256
    return padded[1:, 1:].reshape(height, -1).astype(np.uint8)


def unpack_samples(rows: Array, bits: int, count: int) -> Array:
    """The first `count` samples of each row of bytes, most significant bits first."""
    if bits == 16:
        return rows.view(">u2")
    samples = rows[..., None] >> np.arange(8 - bits, -1, -bits, dtype=np.int16) & (1 << bits) - 1
    return np.asarray(samples.reshape(len(rows), -1)[:, :count])


def _read_samples(
    file: File, stream: bytes, shape: tuple[int, int, int], bits: int, interlaced: bool
) -> Array:
    samples = np.empty(shape, np.uint16)
    grids = _PASSES if interlaced else [(0, 0, 1, 1)]
    passes = [p for y, x, down, across in grids if (p := samples[y::down, x::across]).size]
    sizes = [len(part) * (1 + (part[0].size * bits + 7) // 8) for part in passes]
    data = np.frombuffer(_inflate(file, stream, sum(sizes)), np.uint8)
    for part, filtered in zip(passes, np.split(data, np.cumsum(sizes)), strict=False):
        rows = _unfilter(file, filtered.reshape(len(part), -1), max(shape[2] * bits // 8, 1))
        part[:] = unpack_samples(rows, bits, part[0].size).reshape(part.shape)
    return samples


def _palette(file: File, chunks: dict[bytes, bytes], bits: int) -> tuple[Array, bool]:
    """RGBA for every index, and whether the file gives alpha."""
    stored = chunks.get(b"PLTE", b"")
    file.check(len(stored) in range(3, 769, 3), "its palette is missing or malformed")
    colours = np.frombuffer(stored, np.uint8).reshape(-1, 3)[: 1 << bits]
    palette = np.tile(np.array([0, 0, 0, 255], np.uint16), (256, 1))
    palette[: len(colours), :3] = colours
    alpha = chunks.get(b"tRNS", b"")
    if has_alpha := 0 < len(alpha) <= len(colours):
        palette[: len(alpha), 3] = list(alpha)
    return palette, has_alpha


def _with_alpha(samples: Array, key: bytes, bits: int) -> Array:
    """Grey or RGB samples at 8 or 16 bits, with the alpha that a colour key gives them."""
    top = (1 << bits) - 1
    alpha = np.full_like(samples[..., :1], top)
    if len(key) == 2 * samples.shape[-1]:
        alpha[(samples == np.frombuffer(key, ">u2") & top).all(-1)] = 0
    return np.asarray(np.concatenate([samples, alpha], -1) * max(255 // top, 1))


def read_png(data: bytes, channels: int, *, wide: bool) -> Array:
    """Returns uint16 if `wide`, else uint8."""
    file = File("PNG", data)
    chunks, stream = _read_chunks(file)
    width, height, bits, kind, methods, interlaced = struct.unpack(">IIBBHB", chunks[b"IHDR"])
    is_valid = kind in _SAMPLES and bits in _DEPTHS.get(kind, (8, 16))
    file.check(is_valid, f"there is no colour type {kind} with {bits} bits")
    file.check(methods == 0 and interlaced < 2, "its header names an unknown method")
    file.check_size(height, width)
    stored_channels = _SAMPLES[kind]
    if kind == _PALETTE:
        palette, has_alpha = _palette(file, chunks, bits)
        stored_channels = 3 + has_alpha
    pixels = _read_samples(file, stream, (height, width, _SAMPLES[kind]), bits, interlaced)
    if kind == _PALETTE:
        pixels = palette[pixels[..., 0]]
    elif kind in (_GREY, _RGB):
        pixels = _with_alpha(pixels, chunks.get(b"tRNS", b""), bits)
    channels = channels or stored_channels
    if pixels.shape[-1] == 2:
        pixels = pixels[..., [0, 0, 0, 1] if channels > 2 else [0, 1]]
    elif channels == 1:
        gamma = _SRGB_GAMMA if b"sRGB" in chunks else int.from_bytes(chunks.get(b"gAMA", b""))
        significant = max(chunks.get(b"sBIT", b"")[:3], default=0)
        pixels = to_grey(pixels[..., :3], max(bits, 8), gamma, significant, wide=wide)
    pixels = pixels[..., :channels]
    if bits == 16:
        return pixels if wide else (pixels >> 8).astype(np.uint8)
    return pixels * 257 if wide else pixels.astype(np.uint8)
