import struct

import google_crc32c
import numpy as np

from ortops.python_ops import Array, implements, require
from ortops.schemas.example.parsers import RECORD_BYTES
from ortops.schemas.records.split_tf_records import (
    FRAMING_BYTES,
    HEADER_BYTES,
    SPLIT_TF_RECORDS,
)


def _checksum(data: bytes) -> bytes:
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


@implements(SPLIT_TF_RECORDS)
def split_tf_records(piece: Array, first_record: Array, first_byte: Array) -> tuple[Array, Array]:
    require(first_record >= 0, f"first_record must not be negative, got {first_record}")
    require(first_byte >= 0, f"first_byte must not be negative, got {first_byte}")
    text, at = piece.tobytes(), 0
    records: list[bytes] = []
    while at + HEADER_BYTES <= len(text):
        where = f"record {int(first_record) + len(records)} at byte {int(first_byte) + at}"
        length, length_checksum = struct.unpack_from("<Q4s", text, at)
        require(
            length_checksum == _checksum(text[at : at + 8]),
            f"{where}: the checksum of its length is wrong",
        )
        require(
            length <= RECORD_BYTES.value,
            f"{where}: its {length} bytes are above the limit of {RECORD_BYTES.value}",
        )
        if at + FRAMING_BYTES + length > len(text):
            break
        record, checksum = struct.unpack_from(f"{length}s4s", text, at + HEADER_BYTES)
        require(checksum == _checksum(record), f"{where}: the checksum of its data is wrong")
        records.append(record)
        at += FRAMING_BYTES + length
    return np.frombuffer(b"".join(records), np.uint8), np.cumsum([0, *map(len, records)])
