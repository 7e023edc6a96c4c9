"""Random image files of each format, and the attributes that go with them."""

import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ortops.schemas.nodes import Array

from ._writers import PNG_SAMPLES, GifFrame, bmp, gif, photograph, png, png_chunk, with_pillow

PNG_LAYOUTS = [
    *((0, bits) for bits in (1, 2, 4, 8, 16)),
    *((3, bits) for bits in (1, 2, 4, 8)),
    *((colour_type, bits) for colour_type in (2, 4, 6) for bits in (8, 16)),
]
SUBSAMPLINGS = ("444", "422", "420", "440", "411")


@dataclass(frozen=True)
class Sample:
    data: bytes
    attrs: dict[str, Any] = field(default_factory=dict)


def pick(rng: np.random.Generator, *choices: Any) -> Any:
    return choices[rng.integers(len(choices))]


def colours(rng: np.random.Generator, count: int) -> Array:
    return rng.integers(0, 256, (count, 3), np.uint8)


def subsampled_jpeg(pixels: Array, subsampling: str, quality: int = 85) -> bytes:
    import simplejpeg

    return bytes(simplejpeg.encode_jpeg(pixels, quality, colorsubsampling=subsampling))


def gamma_chunk(gamma: int) -> bytes:
    return png_chunk(b"gAMA", struct.pack(">I", gamma))


def noisy_png(
    rng: np.random.Generator,
    size: tuple[int, int],
    layout: tuple[int, int],
    *,
    transparent: bool = False,
    chunks: bytes = b"",
    **options: Any,
) -> bytes:
    colour_type, bits = layout
    samples = rng.integers(0, 1 << bits, (*size, PNG_SAMPLES[colour_type]))
    samples[::2, ::3] = samples[::2, ::3, :1]  # Neutral colours become grey by a rule of their own.
    if colour_type == 3:
        chunks += png_chunk(b"PLTE", colours(rng, 1 << bits).tobytes())
    if transparent and colour_type < 4:
        key = samples[-1, -1].astype(">u2").tobytes()
        chunks += png_chunk(b"tRNS", rng.bytes(1 << bits - 1) if colour_type == 3 else key)
    return png(samples, colour_type, bits, chunks=chunks, **options)


def random_jpeg(rng: np.random.Generator, size: tuple[int, int]) -> Sample:
    quality, channels = int(rng.integers(5, 101)), pick(rng, 1, 3, 3, 3, 4)
    pixels = photograph(rng, *size, channels)
    if channels == 3 and rng.integers(2):
        data = subsampled_jpeg(pixels, pick(rng, *SUBSAMPLINGS), quality)
    else:
        options = {"progressive": pick(rng, False, True), "restart_marker_blocks": pick(rng, 0, 3)}
        data = with_pillow(pixels, "JPEG", "CMYK" * (channels == 4), quality=quality, **options)
    attrs = {
        "ratio": pick(rng, 1, 1, 2, 4, 8),
        "dct_method": pick(rng, "", "INTEGER_FAST", "INTEGER_ACCURATE"),
        "fancy_upscaling": pick(rng, False, True),
    }
    return Sample(data, pick(rng, {}, attrs))


def random_png(rng: np.random.Generator, size: tuple[int, int]) -> Sample:
    layout = pick(rng, *PNG_LAYOUTS)
    chunks = pick(
        rng, b"", png_chunk(b"sRGB", b"\0"), gamma_chunk(int(rng.integers(20_000, 200_000)))
    )
    if layout == (2, 16) and rng.integers(2):
        chunks += png_chunk(b"sBIT", rng.integers(5, 17, 3, np.uint8).tobytes())
    options = {"interlaced": pick(rng, False, False, True), "filters": rng.integers(0, 5, 23)}
    # Without transparency, TensorFlow adds the wrong alpha to samples of under 8 bits.
    transparent = layout[1] < 8 or pick(rng, False, True)
    return Sample(noisy_png(rng, size, layout, transparent=transparent, chunks=chunks, **options))


def random_gif(rng: np.random.Generator, size: tuple[int, int]) -> Sample:
    frames, bits = [], int(rng.integers(2, 9))
    for number in range(pick(rng, 1, 1, 4)):
        top, left = (int(rng.integers(side)) * (number > 0) for side in size)
        indices = rng.integers(0, pick(rng, 1, 2, 1 << bits), (size[0] - top, size[1] - left))
        palette, transparent = pick(rng, None, colours(rng, 1 << bits)), pick(rng, None, 1)
        interlaced = pick(rng, False, True)
        frames.append(GifFrame(indices, top, left, palette, transparent, 1, interlaced, bits))
    return Sample(gif(*size, colours(rng, 1 << bits), frames))


def random_webp(rng: np.random.Generator, size: tuple[int, int]) -> Sample:
    channels = pick(rng, 3, 4)
    frames = np.stack([photograph(rng, *size, channels) for _ in range(pick(rng, 1, 1, 3))])
    return Sample(with_pillow(frames, "WEBP", lossless=pick(rng, False, True), method=0))


def random_bmp(rng: np.random.Generator, size: tuple[int, int]) -> Sample:
    bits = pick(rng, 1, 4, 8, 16, 24, 32)
    options = {"header_size": pick(rng, 40, 56, 64, 108, 124), "top_down": pick(rng, False, True)}
    if bits <= 8:
        options |= {"palette": colours(rng, 1 << bits), "run_lengths": bits > 1 and pick(rng, 0, 1)}
    elif bits == 16:
        options["masks"] = pick(rng, (), (0xF800, 0x7E0, 0x1F))
    elif bits == 32:
        options |= {"masks": (0xFF000000, 0xFF0000, 0xFF00, 0xFF), "header_size": 108}
    return Sample(bmp(rng.integers(0, 1 << bits, size), bits, **options))


def random_file(rng: np.random.Generator) -> Sample:
    height, width = (int(side) for side in rng.integers(1, pick(rng, 9, 40, 70), 2))
    write = pick(rng, *[random_jpeg, random_png] * 2, random_gif, random_webp, random_bmp)
    sample: Sample = write(rng, (height, width))
    return sample
