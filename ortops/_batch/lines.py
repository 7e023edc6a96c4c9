import codecs
import functools
from collections.abc import Iterator, Sequence
from typing import IO

from ortops.schemas.example.parsers import RECORD_BYTES

from .records import Records


def _locate(name: str, numbers: Sequence[int], index: int) -> str:
    return f"{name}: line {numbers[index]}"


def read_lines(
    name: str, piece: bytes, file: IO[bytes], size: int, skip_blank: bool
) -> Iterator[Records]:
    """The lines of a file whose first `piece` has been read, in blocks of about `size` bytes."""
    if piece.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        raise ValueError(f"{name}: the file is in UTF-16 or UTF-32; save it as UTF-8")
    piece, number = piece.removeprefix(codecs.BOM_UTF8), 1
    while piece:
        if not piece.endswith(b"\n"):
            piece += file.readline(RECORD_BYTES.value)
            if len(piece) - piece.rfind(b"\n") > RECORD_BYTES.value:
                number += piece.count(b"\n")
                raise ValueError(
                    f"{name}: line {number} is above the limit of {RECORD_BYTES.value} bytes"
                )
        if b"\r" in piece:
            # A lone CR is part of its line, unless the file has no other line endings.
            ending = b"\r" if number == 1 and b"\n" not in piece else b"\r\n"
            piece = piece.replace(ending, b"\n")
        lines = piece.split(b"\n")
        if not lines[-1]:
            lines.pop()
        numbers: Sequence[int] = range(number, number + len(lines))
        number += len(lines)
        if skip_blank and (not all(lines) or any(map(bytes.isspace, lines))):
            numbers = [n for n, line in zip(numbers, lines, strict=True) if line.strip()]
            lines = list(filter(bytes.strip, lines))
        if lines:
            yield Records.of(lines, functools.partial(_locate, name, numbers))
        piece = file.read(size)
