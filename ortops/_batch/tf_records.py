import functools
from collections.abc import Callable, Iterator
from typing import IO, Any

import numpy as np

from ortops.schemas.records.split_tf_records import FRAMING_BYTES, HEADER_BYTES

from .records import Records
from .runtime import REFUSALS, op_function, reason


@functools.cache
def _splitter() -> Callable[[dict[str, Any]], list[Any]]:
    inputs = {"piece": "uint8", "first_record": "int64", "first_byte": "int64"}
    return op_function("SplitTFRecords", inputs, {"data": "uint8", "offsets": "int64"})


def _split(piece: bytes, record: int, byte: int) -> list[Any]:
    position = {"first_record": np.array(record), "first_byte": np.array(byte)}
    return _splitter()({"piece": np.frombuffer(piece, np.uint8), **position})


def starts_a_record(head: bytes) -> bool:
    """Whether a file starts with a length and the right checksum for it."""
    try:
        _split(head[:HEADER_BYTES], 0, 0)
    except REFUSALS:
        return False
    return len(head) >= HEADER_BYTES


def _locate(name: str, record: int, byte: int, offsets: Any, index: int) -> str:
    start = byte + offsets[index] + FRAMING_BYTES * index
    return f"{name}: record {record + index} at byte {start}"


def read_tf_records(name: str, piece: bytes, file: IO[bytes], size: int) -> Iterator[Records]:
    """The records of a file whose first `piece` has been read, in blocks of about `size` bytes."""
    record, byte = 1, 0
    while piece:
        try:
            data, offsets = _split(piece, record, byte)
        except REFUSALS as error:
            raise ValueError(f"{name}: {reason(error).removeprefix('SplitTFRecords: ')}") from None
        records = Records(data, offsets, functools.partial(_locate, name, record, byte, offsets))
        if records:
            yield records
        used = len(data) + FRAMING_BYTES * len(records)
        record, byte, rest = record + len(records), byte + used, piece[used:]
        # Doubling keeps the copying linear in the size of a long record.
        more = file.read(max(size, len(rest)))
        if rest and not more:
            raise ValueError(f"{name}: record {record} at byte {byte}: the file ends inside it")
        piece = rest + more
