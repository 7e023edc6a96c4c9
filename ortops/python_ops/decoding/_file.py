"""What the readers of all formats share."""

import struct
from typing import Any

from ortops.python_ops import OpError, require
from ortops.schemas.checks import either
from ortops.schemas.decoding._options import MAX_FRAMES, MAX_PIXELS


class File:
    """The bytes of a file, read from front to back."""

    def __init__(self, format_name: str, data: bytes) -> None:
        self.format_name = format_name
        self.data = data
        self.position = 0

    @property
    def at_end(self) -> bool:
        return self.position >= len(self.data)

    def truncated(self) -> OpError:
        return OpError(f"the {self.format_name} is truncated after {len(self.data)} bytes")

    def corrupt(self, cause: str) -> OpError:
        return OpError(f"the {self.format_name} is corrupt: {cause}")

    def check(self, condition: Any, cause: str) -> None:
        if not condition:
            raise self.corrupt(cause)

    def take(self, count: int) -> bytes:
        self.position += count
        if self.position > len(self.data):
            raise self.truncated()
        return self.data[self.position - count : self.position]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def check_channels(self, channels: int, *allowed: int) -> None:
        expected = either([0, *allowed])
        require(
            channels in (0, *allowed),
            f"channels must be {expected} for this {self.format_name}, got {channels}",
        )

    def check_size(self, height: int, width: int, frames: int = 1) -> None:
        self.check(height > 0 and width > 0, f"its size is {width} x {height}")
        require(
            frames <= MAX_FRAMES.value,
            f"the {self.format_name} has more frames than the limit of {MAX_FRAMES.value}",
        )
        size = f"{frames} frames of " * (frames > 1) + f"{width} x {height}"
        require(
            frames * height * width <= MAX_PIXELS.value,
            f"the {self.format_name} has {size} pixels, above the limit of {MAX_PIXELS.value}",
        )
