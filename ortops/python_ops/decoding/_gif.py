from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ortops.python_ops import Array
from ortops.schemas.decoding._options import MAX_FRAMES

from ._file import File

_TO_BACKGROUND, _TO_PREVIOUS = 2, 3


@dataclass(frozen=True)
class _Frame:
    left: int
    top: int
    width: int
    height: int
    interlaced: bool
    palette: Array
    transparent: int
    disposal: int
    code_bits: int
    stream: bytes


def _read_palette(file: File, flags: int) -> Array:
    count = 2 << (flags & 7) if flags & 0x80 else 0
    return np.frombuffer(file.take(3 * count), np.uint8).reshape(count, 3)


def _read_blocks(file: File) -> bytes:
    return b"".join(iter(lambda: file.take(file.take(1)[0]), b""))


def _read_frames(file: File, shared_palette: Array) -> Iterator[_Frame]:
    transparent, disposal = -1, 0
    # Many files lack the closing semicolon.
    while not file.at_end and (kind := file.take(1)) != b";":
        file.check(kind in b"!,", f"a block has the type {kind[0]}")
        if kind == b"!":
            label, body = file.take(1), _read_blocks(file)
            if label == b"\xf9" and len(body) == 4:
                transparent, disposal = body[3] if body[0] & 1 else -1, body[0] >> 2 & 7
            continue
        left, top, width, height, flags = file.unpack("<4HB")
        palette = _read_palette(file, flags) if flags & 0x80 else shared_palette
        code_bits, stream = file.take(1)[0], _read_blocks(file)
        file.check(len(palette), "a frame has no palette")
        file.check(code_bits <= 8, f"a frame has indices of {code_bits} bits")
        layout = (left, top, width, height, bool(flags & 0x40))
        yield _Frame(*layout, palette, transparent, disposal, code_bits, stream)
        transparent, disposal = -1, 0


def _decompress(file: File, frame: _Frame) -> Array:
    count, clear = frame.height * frame.width, 1 << frame.code_bits
    roots = [bytes([index]) for index in range(clear)] + [b"", b""]
    table, previous, position, indices = roots.copy(), b"", 0, bytearray()
    while len(indices) < count:
        width = min(len(table).bit_length(), 12) if previous else frame.code_bits + 1
        window = int.from_bytes(frame.stream[position // 8 : position // 8 + 3], "little")
        code = window >> position % 8 & (1 << width) - 1
        position += width
        is_valid = code != clear + 1 and code < len(table) + bool(previous)
        file.check(
            is_valid and position <= 8 * len(frame.stream),
            "its pixel data is damaged or incomplete",
        )
        if code == clear:
            table, previous = roots.copy(), b""
            continue
        word = table[code] if code < len(table) else previous + previous[:1]
        if previous and len(table) < 4096:
            table.append(previous + word[:1])
        indices += word
        previous = word
    rows = np.frombuffer(indices[:count], np.uint8).reshape(frame.height, frame.width)
    if not frame.interlaced:
        return rows
    order = np.arange(frame.height)
    return rows[np.argsort(np.concatenate([order[::8], order[4::8], order[2::4], order[1::2]]))]


def read_gif(data: bytes, channels: int, *, all_frames: bool) -> Array:
    file = File("GIF", data)
    file.check_channels(channels, 3)
    width, height, flags = file.unpack("<6xHHBxx")
    most = MAX_FRAMES.value + 1 if all_frames else 1
    frames = list(islice(_read_frames(file, _read_palette(file, flags)), most))
    file.check(frames, "it has no frame")
    height = max(height, frames[0].top + frames[0].height)
    width = max(width, frames[0].left + frames[0].width)
    file.check_size(height, width, len(frames))
    # Frames that reach beyond the screen are decompressed whole.
    tallest, widest = max(f.height for f in frames), max(f.width for f in frames)
    file.check_size(max(height, tallest), max(width, widest), len(frames))
    result = np.empty((len(frames), height, width, 3), np.uint8)
    screen = np.zeros_like(result[0])
    for image, frame in zip(result, frames, strict=True):
        area = np.s_[frame.top : frame.top + frame.height, frame.left : frame.left + frame.width]
        image[:] = screen
        indices = _decompress(file, frame)[: image[area].shape[0], : image[area].shape[1]]
        drawn = indices != frame.transparent
        file.check((indices[drawn] < len(frame.palette)).all(), "a pixel is outside its palette")
        image[area][drawn] = frame.palette[indices[drawn]]
        if frame.disposal != _TO_PREVIOUS:
            screen[area] = 0 if frame.disposal == _TO_BACKGROUND else image[area]
    return result
