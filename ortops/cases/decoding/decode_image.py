import itertools
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, strings
from ortops.schemas.decoding._options import SAMPLE_TYPES
from ortops.schemas.decoding.decode_image import DECODE_IMAGE
from ortops.schemas.nodes import Array

from . import _files
from ._files import colours, gamma_chunk, noisy_png, pick, subsampled_jpeg
from ._oracle import decode_outside
from ._writers import GifFrame, bmp, gif, photograph, png, png_chunk, png_from_stream, with_pillow

_LETS_THROUGH = "TensorFlow lets this malformed file through"
_LIMIT = "TensorFlow has other limits, or none"
_DAMAGED = "is corrupt: its pixel data is damaged or incomplete"
_RED, _GREEN, _BLUE, _BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 0]
_PRIMARIES = np.array([_RED, _GREEN, _BLUE, [9, 9, 9]])


def _case(
    name: str,
    data: bytes,
    *,
    pixels: Any = None,
    error: str | None = None,
    differs: str | None = None,
    **attrs: Any,
) -> Case:
    outputs = None if pixels is None else [np.array(pixels, np.uint8)]
    return Case(name, DECODE_IMAGE, [strings(data)], attrs, outputs, error, differs=differs)


def _patched(data: bytes, at: int, layout: str, *values: int) -> bytes:
    patch = struct.pack(layout, *values)
    return data[:at] + patch + data[at + len(patch) :]


def _each_form(name: str, data: bytes, *channels: int) -> Iterator[Case]:
    for count, dtype in zip(channels, itertools.cycle(SAMPLE_TYPES)):
        yield _case(f"{name}_to_{count}_{dtype}", data, channels=count, dtype=dtype)


def _jpeg_cases(rng: np.random.Generator) -> Iterator[Case]:
    pixels = photograph(rng, 45, 37)
    usual, progressive = (with_pillow(pixels, "JPEG", progressive=p) for p in (False, True))
    inks = with_pillow(photograph(rng, 19, 21, 4), "JPEG", "CMYK")
    for subsampling in _files.SUBSAMPLINGS:
        yield _case(f"jpeg_{subsampling}", subsampled_jpeg(pixels, subsampling))
    yield from _each_form("jpeg", usual, 1, 3, 0)
    yield from _each_form("jpeg_grey", with_pillow(pixels[..., :1], "JPEG"), 0, 3)
    yield _case("jpeg_progressive", progressive)
    yield _case("jpeg_stored_as_rgb", with_pillow(pixels, "JPEG", keep_rgb=True), channels=1)
    yield _case("jpeg_cmyk", inks)
    yield _case("jpeg_cmyk_unmarked", inks.replace(b"Adobe", b"Other"))
    yield _case("jpeg_accurate", usual, dct_method="INTEGER_ACCURATE")
    yield _case("jpeg_repeated_chroma", usual, fancy_upscaling=False)
    for ratio in (2, 4, 8):
        yield _case(f"jpeg_ratio_{ratio}", usual, ratio=ratio)
    yield _case("jpeg_tiny_ratio", subsampled_jpeg(pixels[:3, :3].copy(), "420"), ratio=2)
    yield _case("jpeg_stray_bytes", usual[:-2] + bytes(20) + usual[-2:] + b"more")
    yield _case("jpeg_as_frames", usual, rank=4)

    cut, frame = usual[: len(usual) * 7 // 8], usual.index(b"\xff\xc0")
    yield _case("jpeg_recovered", usual[:-2], try_recover_truncated=True)
    yield _case("jpeg_enough_rows", cut, acceptable_fraction=0.2)
    yield _case("jpeg_too_few_rows", cut, acceptable_fraction=0.9, error="JPEG is truncated")
    yield _case("jpeg_cut", cut, error=f"the JPEG is truncated after {len(cut)} bytes")
    yield _case("jpeg_cut_header", usual[:99], try_recover_truncated=True, error="is truncated")
    yield _case("jpeg_cut_scans", progressive[:-40], acceptable_fraction=0.1, error="is truncated")
    yield _case("jpeg_without_end", usual[:-2], error="is truncated")
    yield _case("jpeg_gap", cut + usual[-2:], error="premature end", differs=_LETS_THROUGH)
    yield _case(
        "jpeg_12_bits", _patched(usual, frame + 4, "B", 12), error="8 bits a sample, got 12"
    )
    yield _case("jpeg_no_rows", _patched(usual, frame + 5, ">H", 0), error="its size is 37 x 0")
    huge = _patched(usual, frame + 5, ">HH", 60000, 50000)
    yield _case("jpeg_huge", huge, error="50000 x 60000 pixels, above the limit of 268435456")
    scans = progressive[:-2] + progressive[progressive.rindex(b"\xff\xda") : -2] * 100 + usual[-2:]
    error = "more scans than the limit of 100"
    yield _case("jpeg_scans", scans, try_recover_truncated=True, error=error, differs=_LIMIT)
    yield _case("jpeg_alpha", usual, channels=4, error="must be 0, 1 or 3 for this JPEG, got 4")
    yield _case("jpeg_cmyk_to_grey", inks, channels=1, error="must be 0 or 3 for this JPEG, got 1")


def _png_cases(rng: np.random.Generator) -> Iterator[Case]:
    for layout in _files.PNG_LAYOUTS:
        name = "png_type_{}_of_{}_bits".format(*layout)
        yield _case(name, noisy_png(rng, (35, 41), layout), dtype="uint16")
        data = noisy_png(rng, (11, 13), layout, transparent=True, interlaced=True)
        yield _case(f"{name}_interlaced", data, channels=4)
    for bits in (8, 16):
        yield from _each_form(f"png_{bits}", noisy_png(rng, (9, 30), (6, bits)), 1, 1, 3)
        data = noisy_png(rng, (20, 30), (2, bits), chunks=gamma_chunk(45455))
        yield from _each_form(f"png_{bits}_with_gamma", data, 1, 1)
    srgb = png_chunk(b"sRGB", b"\0")
    yield _case("png_palette_to_grey", noisy_png(rng, (9, 9), (3, 8), chunks=srgb), channels=1)
    yield _case("png_one_pixel", noisy_png(rng, (1, 1), (2, 8), interlaced=True))
    yield _case(
        "png_added_alpha",
        png(np.array([[[0], [1]]]), 0, 1),
        channels=4,
        pixels=[[[0, 0, 0, 255], [255] * 4]],
        differs="TensorFlow adds an alpha of 1 to a PNG of 1 bit",
    )
    good = noisy_png(rng, (8, 8), (2, 8))
    bad_gamma = gamma_chunk(45455)[:-1] + b"?"
    yield _case("png_bad_extra", noisy_png(rng, (4, 4), (2, 8), chunks=bad_gamma), channels=1)
    yield _case("png_trailing_bytes", good + b"more")

    def grey(rows: bytes, width: int = 2, height: int = 1, bits: int = 8) -> bytes:
        return png_from_stream((width, height, bits, 0, 0), zlib.compress(rows))

    yield _case("png_surplus_rows", grey(b"\0ab\0cd"))
    yield _case("png_missing_rows", grey(b"\0ab", height=2), error=_DAMAGED)
    yield _case("png_bad_stream", png_from_stream((2, 1, 8, 0, 0), b"x\x9c\xff"), error=_DAMAGED)
    yield _case("png_bad_filter", grey(b"\5ab"), error="a row has the filter 5")
    yield _case("png_bad_depth", grey(b"\0ab", bits=3), error="no colour type 0 with 3 bits")
    yield _case("png_no_columns", grey(b"\0", width=0), error="its size is 0 x 1")
    yield _case("png_huge", grey(b"", 2**31 - 1, 2**31 - 1), error="above the limit of 268435456")
    yield _case("png_cut", good[:-20], error="the PNG is truncated")
    yield _case(
        "png_flipped", _patched(good, 60, "B", good[60] ^ 1), error="'IDAT' fails its check"
    )
    yield _case("png_no_header", good[:8] + good[33:], error="does not start with a header")
    yield _case("png_no_palette", png(np.zeros((1, 1, 1), int), 3), error="palette is missing")
    unknown = noisy_png(rng, (1, 1), (0, 8), chunks=png_chunk(b"NEWS", b""))
    yield _case("png_unknown_chunk", unknown, error="chunk 'NEWS' is unknown")


def _gif_cases(rng: np.random.Generator) -> Iterator[Case]:
    def row(*indices: int, **options: Any) -> GifFrame:
        return GifFrame(np.array([indices]), **options)

    film = with_pillow(np.stack([photograph(rng, 21, 30) for _ in range(3)]), "GIF")
    still = gif(1, 2, _PRIMARIES, [row(0, 1)])
    yield from _each_form("gif", film, 0, 3, 3)
    yield _case("gif_first_frame", film, expand_animations=False)
    yield _case("gif_still", still, rank=3)
    yield _case("gif_without_end", still[:-1])
    noise = GifFrame(rng.integers(0, 256, (75, 70)), interlaced=True)
    yield _case("gif_full_table", gif(75, 70, colours(rng, 256), [noise]))
    yield _case("gif_long_words", gif(1, 999, _PRIMARIES, [row(*[2] * 999, code_bits=2)]))
    frames = [row(0, 0, 3, transparent=3), row(1, disposal=3), row(2, left=1, disposal=2)]
    yield _case(
        "gif_disposal",
        gif(1, 3, _PRIMARIES, [*frames, row(1, 1, left=2)]),
        pixels=[
            [[_RED, _RED, _BLACK]],
            [[_GREEN, _RED, _BLACK]],
            [[_RED, _BLUE, _BLACK]],
            [[_RED, _BLACK, _GREEN]],
        ],
        differs="TensorFlow ignores disposal",
    )
    yield _case(
        "gif_screen",
        gif(2, 2, _PRIMARIES, [row(2, top=1, left=1)]),
        pixels=[[[_BLACK, _BLACK], [_BLACK, _BLUE]]],
        differs="TensorFlow takes the largest frame for the screen",
    )
    yield _case("gif_screen_too_small", gif(0, 0, _PRIMARIES, [row(0, 1)]))
    yield _case("gif_not_still", film, rank=3, error="expected a still image, got 3 frames")
    yield _case("gif_to_grey", still, channels=1, error="must be 0 or 3 for this GIF, got 1")
    yield _case("gif_cut", film[:-30], error="the GIF is truncated", differs=_LETS_THROUGH)
    short = _patched(still, still.index(b",") + 5, "<H", 9)
    yield _case("gif_missing_pixels", short, error=_DAMAGED, differs=_LETS_THROUGH)
    yield _case("gif_bad_index", gif(1, 1, _PRIMARIES, [row(4)]), error="outside its palette")
    yield _case("gif_no_palette", gif(1, 1, None, [row(0)]), error="a frame has no palette")
    yield _case("gif_no_frame", gif(1, 1, _PRIMARIES, []), error="it has no frame")
    huge = gif(9000, 9000, _PRIMARIES, [row(0)] * 4)
    yield _case("gif_huge", huge, error="4 frames of 9000 x 9000 pixels, above", differs=_LIMIT)
    endless = still[:-1] + still[still.index(b",") : -1] * 2**16
    yield _case("gif_endless", endless, error="more frames than the limit of 65536", differs=_LIMIT)


def _webp_cases(rng: np.random.Generator) -> Iterator[Case]:
    for channels, lossless in itertools.product((3, 4), (False, True)):
        data = with_pillow(photograph(rng, 23, 31, channels), "WEBP", lossless=lossless)
        yield _case(f"webp_{channels}{'_lossless' * lossless}", data, expand_animations=lossless)
    film = with_pillow(np.stack([photograph(rng, 21, 30) for _ in range(3)]), "WEBP")
    yield _case("webp_animation", film)
    yield _case("webp_first_frame", film, expand_animations=False)
    yield _case("webp_without_alpha", data, channels=3, error="must be 0 or 4 for this WebP, got 3")
    yield _case("webp_as_float", data, dtype="float32", error="dtype must be uint8 for a WebP")
    yield _case("webp_cut", data[:-30], error="the WebP is truncated")
    yield _case("webp_damaged", data[:20] + bytes(len(data) - 20), error=_DAMAGED)
    huge = film[:24] + (19999).to_bytes(3, "little") * 2 + film[30:]
    yield _case("webp_huge", huge, error="20000 x 20000 pixels, above the limit", differs=_LIMIT)


def _bmp_cases(rng: np.random.Generator) -> Iterator[Case]:
    def file(bits: int, **options: Any) -> bytes:
        if bits <= 8:
            options.setdefault("palette", colours(rng, 1 << bits))
        return bmp(rng.integers(0, 1 << bits, (5, 19)), bits, **options)

    plain, beyond_pillow = file(24), "neither TensorFlow nor Pillow reads this layout"
    yield from _each_form("bmp_24", plain, 0, 4, 3)
    yield from _each_form("bmp_32", file(32), 0, 3)
    for bits in (1, 4, 8, 16):
        yield _case(f"bmp_{bits}", file(bits))
    for header_size in (12, 52, 56, 64, 108, 124):
        yield _case(f"bmp_header_of_{header_size}", file(8, header_size=header_size), channels=4)
    yield _case("bmp_grey", file(8, palette=np.arange(256)[:, None].repeat(3, 1)))
    yield _case("bmp_short_palette", file(4, palette=colours(rng, 5)))
    yield _case("bmp_top_down", file(24, top_down=True), dtype="float32")
    yield _case("bmp_565", file(16, masks=(0xF800, 0x7E0, 0x1F)))
    yield _case("bmp_rgba", file(32, masks=(0xFF, 0xFF00, 0xFF0000, 0xFF000000), header_size=124))
    yield _case("bmp_unused_byte", file(32, masks=(0xFF0000, 0xFF00, 0xFF)))
    yield _case("bmp_runs_of_4", file(4, run_lengths=True))
    yield _case("bmp_runs_of_8", file(8, run_lengths=True))
    jumps = b"\2\1\0\2\3\2\x30\2\0\0\1\3\0\0\1\1\0\0\0\1"
    yield _case("bmp_jumps", file(8, palette=_PRIMARIES, run_lengths=jumps))
    data = bmp(np.zeros((2, 1)), 8, palette=_PRIMARIES, run_lengths=b"\1\2\0\1")
    yield _case("bmp_early_end", data, pixels=[[_RED], [_BLUE]], differs=beyond_pillow)
    yield _case("bmp_trailing_bytes", plain + b"more")
    data = bmp(np.array([[0x1F08]]), 16, masks=(0xF00, 0xF0, 0xF, 0xF000))
    yield _case("bmp_4444", data, pixels=[[[255, 0, 136, 17]]], differs=beyond_pillow)
    data = bmp(np.array([[0x3FF80000]]), 32, masks=(0x3FF00000, 0xFFC00, 0x3FF))
    yield _case("bmp_10_bits", data, pixels=[[[255, 127, 0, 255]]], differs=beyond_pillow)
    data = bmp(np.array([[2, 0]]), 2, palette=_PRIMARIES, header_size=16)
    yield _case("bmp_2_bits", data, pixels=[[_BLUE, _RED]], differs=beyond_pillow)
    data = bmp(np.array([[7, 200]]), 8)
    yield _case("bmp_no_palette", data, pixels=[[[7], [200]]], differs="Pillow needs a palette")
    yield _case("bmp_to_grey", plain, channels=1, error="must be 0, 3 or 4 for this BMP, got 1")
    yield _case("bmp_cut", plain[:-9], error="the BMP is truncated")
    yield _case("bmp_cut_runs", file(8, run_lengths=True)[:-30], error="the BMP is truncated")
    yield _case("bmp_bad_header", _patched(plain, 14, "<I", 7), error="its header has 7 bytes")
    yield _case("bmp_of_jpeg", _patched(plain, 30, "<I", 4), error="compression 4 is not supported")
    yield _case("bmp_negative_width", _patched(plain, 18, "<i", -19), error="its size is -19 x 5")
    yield _case("bmp_huge", _patched(plain, 22, "<i", -(2**31)), error="above the limit")


def _cases() -> list[Case]:
    rng = np.random.default_rng(0)
    example = png(np.array([[_RED, _GREEN]]), 2)
    return [
        _case("png", example, pixels=[[_RED, _GREEN]]),
        _case("empty", b"", error="contents is empty"),
        _case("unknown", b"<html>", error="WebP or BMP file, got the bytes 3c 68 74 6d 6c 3e"),
        _case("jpeg_xl", b"\xff\x0a\0\0", error="JPEG XL is not supported"),
        _case("two_channels", example, channels=2, error="channels must be 0, 1, 3 or 4, got 2"),
        Case(
            "vector", DECODE_IMAGE, [strings([example])], error="contents must have rank 0, got 1"
        ),
        *_jpeg_cases(rng),
        *_png_cases(rng),
        *_gif_cases(rng),
        *_webp_cases(rng),
        *_bmp_cases(rng),
    ]


def _draw(rng: np.random.Generator) -> Case:
    sample = _files.random_file(rng)
    attrs = {
        "channels": pick(rng, 0, 0, 1, 3, 4),
        "dtype": pick(rng, "uint8", *SAMPLE_TYPES),
        "expand_animations": pick(rng, False, True),
        "rank": pick(rng, 0, 3, 4),
    }
    return _case("random", sample.data, **attrs, **sample.attrs)


def _run_oracle(contents: Array, **attrs: Any) -> Array:
    return decode_outside(contents.item() if contents.ndim == 0 else b"", **attrs)


DECODE = Suite(
    DECODE_IMAGE, Oracle("TensorFlow, and Pillow for BMP", _run_oracle, refuses=True), _cases, _draw
)
