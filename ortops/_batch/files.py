"""Reads what a model expects from files, whose formats are told by their contents."""

import functools
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import IO, Any, cast

from isal import igzip, isal_zlib

from ortops import _strings
from ortops.schemas.example.parsers import RECORD_BYTES
from ortops.schemas.records.split_tf_records import HEADER_BYTES

from .contents import Contents
from .lines import read_lines
from .records import Records
from .runtime import REFUSALS, op_function, reason_for_one
from .tf_records import read_tf_records, starts_a_record

#: How much is read at a time. A block stays in the processor's cache while it is scored.
BLOCK_BYTES = 1 << 20

_GZIP_MAGIC = b"\x1f\x8b\x08"
_GZIP_ERRORS: tuple[Any, ...] = (EOFError, igzip.BadGzipFile, isal_zlib.error)


#: Is told how many more bytes have been read.
Advance = Callable[[int], object]


def ignore(count: int) -> None:
    pass


class _CountedFile(io.FileIO):
    def __init__(self, name: str, advance: Advance) -> None:
        super().__init__(sys.stdin.fileno() if name == "-" else name, closefd=name != "-")
        self._advance = advance

    def readinto(self, buffer: Any) -> int | None:
        count = super().readinto(buffer)
        self._advance(count or 0)
        return count


@functools.cache
def _json_decoder() -> Callable[[dict[str, Any]], list[Any]]:
    inputs = {"data": "uint8", "offsets": "int64"}
    return op_function("DecodeJSONExample", inputs, {"examples": "string"})


def _decode_json(lines: Records) -> Records:
    try:
        (examples,) = _json_decoder()({"data": lines.data, "offsets": lines.offsets})
    except REFUSALS as error:
        if len(lines) == 1:
            raise ValueError(f"{lines.place}: {reason_for_one(error)}") from None
        _decode_json(lines[: len(lines) // 2])
        _decode_json(lines[len(lines) // 2 :])
        raise
    data, offsets, _ = _strings.pack(examples)
    return replace(lines, data=data, offsets=offsets)


def _read(name: str, file: IO[bytes], contents: Contents) -> Iterator[Records | bytes]:
    """Yields blocks of records, or the file's bytes if it is one record."""
    piece = file.read(BLOCK_BYTES)
    whole_files = contents in (Contents.IMAGES, Contents.BYTES)
    # The upper half of a length is zero, even if its checksum is damaged, and text has no NULs.
    if starts_a_record(piece) or (not whole_files and piece[4:8] == bytes(4)):
        yield from read_tf_records(name, piece, file, BLOCK_BYTES)
    elif whole_files:
        while len(piece) <= RECORD_BYTES.value and (more := file.read(max(len(piece), 1))):
            piece += more
        if len(piece) > RECORD_BYTES.value:
            raise ValueError(f"{name}: the file is above the limit of {RECORD_BYTES.value} bytes")
        yield piece
    elif contents is Contents.SEQUENCE_EXAMPLES and piece:
        raise ValueError(f"{name}: not a TFRecord file, which SequenceExamples must come in")
    else:
        blocks = read_lines(name, piece, file, BLOCK_BYTES, contents is not Contents.TEXT)
        for count, lines in enumerate(blocks):
            if contents is not Contents.TEXT and count == 0:
                _require_json(name, lines)
            yield _decode_json(lines) if contents is Contents.EXAMPLES else lines


def _require_json(name: str, lines: Records) -> None:
    start = lines[:1].data.tobytes().lstrip()
    if not start.startswith(b"{"):
        raise ValueError(
            f"{name}: expected a TFRecord file (plain or gzip) or JSON Lines with one Example on "
            f"each line, but it starts with {start[:16]!r}"
        )


def _read_file(name: str, contents: Contents, advance: Advance) -> Iterator[Records | bytes]:
    with io.BufferedReader(_CountedFile(name, advance)) as file:
        head = file.peek(HEADER_BYTES)
        if not head.startswith(_GZIP_MAGIC) or starts_a_record(head):
            yield from _read(name, file, contents)
            return
        try:
            with igzip.IGzipFile(fileobj=file) as inflated:
                yield from _read(name, cast(IO[bytes], inflated), contents)
        except _GZIP_ERRORS as error:
            raise ValueError(f"{name}: the gzip data is damaged: {error}") from None


def read_files(
    names: Iterable[str], contents: Contents, advance: Advance = ignore
) -> Iterator[Records]:
    """Blocks of records, in order. `-` is standard input."""
    held: list[bytes] = []
    held_names: list[str] = []
    held_bytes = 0
    for name in names:
        for item in _read_file(name, contents, advance):
            if isinstance(item, bytes):
                held.append(item)
                held_names.append(name)
                held_bytes += len(item)
            if held and (isinstance(item, Records) or held_bytes >= BLOCK_BYTES):
                yield Records.of(held, held_names.__getitem__)
                held, held_names, held_bytes = [], [], 0
            if isinstance(item, Records):
                yield item
    if held:
        yield Records.of(held, held_names.__getitem__)
