import bisect
import re
import struct
from dataclasses import dataclass

import numpy as np
import simplejpeg

from ortops.python_ops import Array, require
from ortops.schemas.decoding._options import MAX_SCANS

from ._file import File

_END = b"\xff\xd9"
#: Any marker but those without a length, which may stand inside a scan.
_MARKER = re.compile(rb"\xff([^\x00\x01\xd0-\xd8\xff])")
_FRAME_MARKERS = {*range(0xC0, 0xD0)} - {0xC4, 0xC8, 0xCC}
_PROGRESSIVE_MARKERS = (0xC2, 0xCA)
#: libjpeg's warnings that pixels are lost. Its others are about files that decode well.
_DAMAGE = re.compile("premature end of data segment|bad (Huffman|arithmetic) code|instead of RST")


@dataclass(frozen=True)
class JpegOptions:
    ratio: int = 1
    dct_method: str = ""
    fancy_upscaling: bool = True
    try_recover_truncated: bool = False
    acceptable_fraction: float = 1


class _Jpeg:
    def __init__(self, data: bytes, channels: int, options: JpegOptions) -> None:
        self.file, self.options = File("JPEG", data), options
        self.file.check_channels(channels, 1, 3)
        self.sampling: list[tuple[int, int]] = []
        self.scans, self.has_adobe_marker = 0, False
        self.is_complete = self._read_segments()
        if not self.scans:
            raise self.file.corrupt("it has no scan") if self.is_complete else self.file.truncated()
        if len(self.sampling) == 4:
            self.file.check_channels(channels, 3)
        self.file.check_size(self.height, self.width)
        require(
            self.scans <= MAX_SCANS.value,
            f"the JPEG has more scans than the limit of {MAX_SCANS.value}",
        )
        self.is_grey = (channels or len(self.sampling)) == 1

    def _read_segments(self) -> bool:
        """Returns whether the file has its end marker."""
        data, position = self.file.data, 2
        while (found := _MARKER.search(data, position)) and found[0] != _END:
            start, marker = found.end() + 2, found[1][0]
            position = found.end() + int.from_bytes(data[found.end() : start])
            if max(start, position) > len(data):
                return False
            body = data[start:position]
            if marker in _FRAME_MARKERS and len(body) > 8:
                require(body[0] == 8, f"a JPEG must have 8 bits a sample, got {body[0]}")
                self.size_position, self.is_sequential = (
                    start + 1,
                    marker not in _PROGRESSIVE_MARKERS,
                )
                self.height, self.width = struct.unpack_from(">HH", body, 1)
                self.sampling = [divmod(factors, 16) for factors in body[7::3]]
            elif marker == 0xDA:
                self.file.check(self.sampling, "Invalid JPEG file structure: SOS before SOF")
                self.scans += 1
                self.is_sequential &= body[:1] == bytes([len(self.sampling)])
            elif marker == 0xEE and not self.scans:
                self.has_adobe_marker |= body.startswith(b"Adobe")
        return found is not None

    def _scaled(self, size: int) -> int:
        return -(-size // self.options.ratio)

    def _run_library(self, height: int, width: int, *, strict: bool) -> Array:
        """Decodes the file as if it declared this size."""
        data = bytearray(self.file.data + _END)
        struct.pack_into(">HH", data, self.size_position, height, width)
        colour = "CMYK" if len(self.sampling) == 4 else "RGB"
        return np.asarray(
            simplejpeg.decode_jpeg(
                data,
                "GRAY" if self.is_grey else colour,
                fastdct=self.options.dct_method != "INTEGER_ACCURATE",
                fastupsample=not self.options.fancy_upscaling,
                min_height=self._scaled(height) * (self.options.ratio > 1),
                min_width=self._scaled(width) * (self.options.ratio > 1),
                strict=strict,
            )
        )

    def _damage(self, height: int) -> str | None:
        """What is wrong with the data of the first `height` rows."""
        try:
            self._run_library(height, self.width, strict=True)
        except ValueError as warning:
            return str(warning) if _DAMAGE.search(str(warning)) else None
        return None

    def _intact_rows(self) -> int:
        """The rows of the result that do not depend on what a truncated file lacks."""
        factor = max(vertical for _, vertical in self.sampling) if len(self.sampling) > 1 else 1
        heights = [*range(8 * factor, self.height, 8 * factor), self.height]
        intact = bisect.bisect(heights, False, key=lambda height: bool(self._damage(height)))
        if intact == len(heights):
            return self._scaled(self.height)
        # Chroma that is interpolated vertically needs the next row of blocks too. A scaled
        # transform restores chroma of half the height and width with no interpolation.
        (across, down), chroma = self.sampling[0], self.sampling[-1]
        interpolates = self.options.fancy_upscaling and not self.is_grey and down == 2 * chroma[1]
        ratios = {chroma[0]: (1, 2, 4), 2 * chroma[0]: (1,)}.get(across, ())
        waiting = factor * (interpolates and self.options.ratio in ratios)
        return max(self._scaled(8 * factor * intact) - waiting, 0)

    def _pixels(self) -> Array:
        height, width = self.height, self.width
        if self.options.ratio > 1 and max(height, width) < 8:
            # The binding chooses its scale by the size wanted, which takes a whole block to tell.
            # The axis that grows is one along which chroma is not interpolated.
            height, width = (height, 8) if self.sampling[0] == (1, 2) else (8, width)
        try:
            pixels = self._run_library(height, width, strict=False)
        except ValueError as error:
            raise self.file.corrupt(str(error)) from None
        pixels = pixels[: self._scaled(self.height), : self._scaled(self.width)]
        if len(self.sampling) == 4:
            light = (pixels if self.has_adobe_marker else 255 - pixels).astype(np.uint16)
            return (light[..., :3] * light[..., 3:] // 255).astype(np.uint8)
        return pixels

    def decode(self) -> Array:
        if self.options.try_recover_truncated:
            return self._pixels()
        if self.is_complete:
            if damage := self._damage(self.height):
                raise self.file.corrupt(damage)
            return self._pixels()
        if self.is_sequential and self.options.acceptable_fraction < 1:
            pixels, rows = self._pixels(), self._intact_rows()
            if np.float32(rows / len(pixels)) >= np.float32(self.options.acceptable_fraction):
                pixels[rows:] = 0
                return pixels
        raise self.file.truncated()


def read_jpeg(data: bytes, channels: int, options: JpegOptions) -> Array:
    return _Jpeg(data, channels, options).decode()
