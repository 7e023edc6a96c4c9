"""Writes image files for the cases, in every layout that the formats allow.

Common encoders emit a small part of those layouts, so PNG, GIF and BMP are written here.
"""

import io
import itertools
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ortops.schemas.nodes import Array

#: The samples in a pixel of each PNG colour type.
PNG_SAMPLES = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}


def photograph(rng: np.random.Generator, height: int, width: int, channels: int = 3) -> Array:
    """Stands in for a photograph: detail at every scale, correlated colours, and some noise."""
    amplitude = 1 / np.maximum(
        np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)), 1 / 256
    )

    def field(slope: float) -> Array:
        spectrum = np.fft.rfft2(rng.normal(size=(height, width))) * amplitude**slope
        values = np.fft.irfft2(spectrum, (height, width))
        return np.asarray((values - values.mean()) / (values.std() + 1e-9))

    light = 125 + 50 * field(1.4)
    planes = [light + 20 * field(2) + rng.normal(0, 0.7, light.shape) for _ in range(channels)]
    return np.stack(planes, -1).clip(0, 255).astype(np.uint8)


def with_pillow(pixels: Array, file_format: str, mode: str | None = None, **options: Any) -> bytes:
    """Encodes `[height, width, channels]`, or with one more axis, an animation."""
    from PIL import Image

    mode = mode or {1: "L", 3: "RGB", 4: "RGBA"}[pixels.shape[-1]]
    frames = pixels.reshape(-1, *pixels.shape[-3:])
    first, *others = (Image.frombytes(mode, f.shape[1::-1], f.tobytes()) for f in frames)
    if others:
        options |= {"save_all": True, "append_images": others}
    first.save(file := io.BytesIO(), file_format, **options)
    return file.getvalue()


def _packed_rows(samples: Array, bits: int) -> Array:
    """Each row's samples as bytes, most significant bits first."""
    rows = samples.reshape(len(samples), -1).astype(">u2")
    if bits >= 8:
        return rows.view(np.uint8) if bits == 16 else rows.astype(np.uint8)
    return np.packbits((rows[..., None] >> np.arange(bits)[::-1] & 1).reshape(len(rows), -1), -1)


def png_chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png_from_stream(header: Sequence[int], stream: bytes, chunks: bytes = b"") -> bytes:
    """`header` is the width, height, bit depth, colour type and interlace method."""
    parts = [stream[start : start + 8192] for start in range(0, len(stream), 8192)]
    return (
        b"\x89PNG\r\n\x1a\n"
        + png_chunk(b"IHDR", struct.pack(">IIBBxxB", *header))
        + chunks
        + b"".join(png_chunk(b"IDAT", part) for part in parts)
        + png_chunk(b"IEND", b"")
    )


def png_filtered(rows: Array, pixel_bytes: int, filters: Sequence[int]) -> bytes:
    """Rows of bytes, each behind the number of its filter. `filters` repeats as needed."""
    padded = np.pad(rows.astype(np.int16), [(1, 0), (pixel_bytes, 0)])
    left, above = padded[1:, :-pixel_bytes], padded[:-1, pixel_bytes:]
    neighbours = np.stack([left, above, padded[:-1, :-pixel_bytes]])
    nearest = np.abs(left + above - neighbours[2] - neighbours).argmin(0)
    predictions = [0 * left, left, above, (left + above) // 2, np.choose(nearest, neighbours)]
    kinds = np.resize(filters, (len(rows), 1))
    return np.hstack([kinds, rows - np.choose(kinds, predictions)]).astype(np.uint8).tobytes()


def png(
    samples: Array,
    colour_type: int,
    bits: int = 8,
    *,
    chunks: bytes = b"",
    interlaced: bool = False,
    filters: Sequence[int] = (4, 1, 3, 2, 0, 3, 4),
) -> bytes:
    passes = [samples]
    if interlaced:
        passes = [samples[::8, ::8]]
        for step in (8, 4, 2):
            passes += [samples[::step, step // 2 :: step], samples[step // 2 :: step, :: step // 2]]
    pixel_bytes = max(PNG_SAMPLES[colour_type] * bits // 8, 1)
    rows = (png_filtered(_packed_rows(p, bits), pixel_bytes, filters) for p in passes if p.size)
    header = (samples.shape[1], len(samples), bits, colour_type, interlaced)
    return png_from_stream(header, zlib.compress(b"".join(rows)), chunks)


@dataclass(frozen=True)
class GifFrame:
    indices: Array
    top: int = 0
    left: int = 0
    palette: Array | None = None
    transparent: int | None = None
    disposal: int = 0
    interlaced: bool = False
    code_bits: int = 8


def _lzw(indices: bytes, code_bits: int) -> bytes:
    """A full table stays in use, which the format allows and few encoders do."""
    clear = 1 << code_bits
    table = {bytes([i]): i for i in range(clear)}
    codes, word = [(clear, code_bits + 1)], b""
    for index in indices:
        if (longer := word + bytes([index])) not in table:
            codes.append((table[word], (len(table) + 1).bit_length()))
            if len(table) + 2 < 4096:
                table[longer] = len(table) + 2
            longer = longer[-1:]
        word = longer
    codes.append((table.get(word, clear), (len(table) + 1).bit_length()))
    codes.append((clear + 1, min((len(table) + 2).bit_length(), 12)))
    bits = [code >> i & 1 for code, width in codes for i in range(width)]
    return np.packbits(bits, bitorder="little").tobytes()


def _gif_palette(palette: Array | None) -> tuple[int, bytes]:
    if palette is None:
        return 0, b""
    return 0x80 | len(palette).bit_length() - 2, palette.astype(np.uint8).tobytes()


def gif(height: int, width: int, palette: Array | None, frames: Sequence[GifFrame]) -> bytes:
    flags, colours = _gif_palette(palette)
    parts = [b"GIF89a", struct.pack("<HHBxx", width, height, flags), colours]
    for frame in frames:
        control = frame.disposal << 2 | (frame.transparent is not None)
        parts.append(b"!\xf9\4" + struct.pack("<BHBx", control, 5, frame.transparent or 0))
        rows = frame.indices.astype(np.uint8)
        if frame.interlaced:
            rows = np.vstack([rows[::8], rows[4::8], rows[2::4], rows[1::2]])
        flags, colours = _gif_palette(frame.palette)
        place = (frame.left, frame.top, *rows.shape[::-1], flags | frame.interlaced << 6)
        parts += [b",", struct.pack("<4HB", *place), colours, bytes([frame.code_bits])]
        stream = _lzw(rows.tobytes(), frame.code_bits)
        blocks = [stream[start : start + 255] for start in range(0, len(stream), 255)]
        parts += [bytes([len(block)]) + block for block in [*blocks, b""]]
    return b"".join(parts) + b";"


def _run_lengths(rows: Array, bits: int) -> bytes:
    """Even rows are written as runs, and odd rows literally where they are long enough."""
    stream = b""
    for y, row in enumerate(rows):
        for part in np.array_split(row, len(row) // 255 + 1):
            if y % 2 and len(part) > 2:
                literal = _packed_rows(part[None], bits).tobytes()
                stream += bytes([0, len(part)]) + literal + bytes(len(literal) % 2)
                continue
            for index, run in itertools.groupby(part.tolist()):
                stream += bytes([len(list(run)), index * (17 if bits == 4 else 1)])
        stream += b"\0\0"
    return stream + b"\0\1"


def bmp(
    values: Array,
    bits: int,
    *,
    palette: Array | None = None,
    masks: Sequence[int] = (),
    header_size: int = 40,
    top_down: bool = False,
    run_lengths: bool | bytes = False,
) -> bytes:
    """`values` holds one integer a pixel. `run_lengths` may be the encoded pixels themselves."""
    height, width = values.shape
    rows = values if top_down else values[::-1]
    if run_lengths:
        compression = 1 if bits == 8 else 2
        pixels = run_lengths if isinstance(run_lengths, bytes) else _run_lengths(rows, bits)
    else:
        compression = 0 if not masks else 6 if (len(masks), header_size) == (4, 40) else 3
        wide = rows.astype("<u4")[..., None].view(np.uint8)[..., : bits // 8].reshape(height, -1)
        packed = wide if bits > 8 else _packed_rows(rows, bits)
        pixels = np.pad(packed, [(0, 0), (0, -packed.shape[1] % 4)]).tobytes()
    table = np.zeros((0, 3), np.uint8) if palette is None else palette[:, ::-1].astype(np.uint8)
    if header_size == 12:
        header = struct.pack("<I4H", 12, width, height, 1, bits) + table.tobytes()
    else:
        size = (width, -height if top_down else height)
        fields = (header_size, *size, 1, bits, compression, len(pixels), len(table))
        header = struct.pack("<IiiHHII8xI4x", *fields)[:header_size]
        header = (header + struct.pack(f"<{len(masks)}I", *masks)).ljust(header_size, b"\0")
        header += np.pad(table, [(0, 0), (0, 1)]).tobytes()
    offset = 14 + len(header)
    return b"BM" + struct.pack("<I4xI", offset + len(pixels), offset) + header + pixels
