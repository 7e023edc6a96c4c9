import struct
import tempfile
from collections.abc import Iterable
from typing import Any

import numpy as np

from ortops import _strings
from ortops.cases import Case, Oracle, Suite
from ortops.cases.oracles import TENSORFLOW
from ortops.schemas.nodes import Array
from ortops.schemas.records.split_tf_records import SPLIT_TF_RECORDS


def _with_checksum(data: bytes) -> bytes:
    """Bit by bit, because cases need nothing beyond the base install."""
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (crc & 1) * 0x82F63B78
    crc ^= 0xFFFFFFFF
    return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def _framed(records: Iterable[bytes]) -> bytes:
    return b"".join(_with_checksum(struct.pack("<Q", len(r))) + _with_checksum(r) for r in records)


def _flipped(piece: bytes, position: int) -> bytes:
    return piece[:position] + bytes([piece[position] ^ 1]) + piece[position + 1 :]


def _case(name: str, piece: bytes, start: tuple[int, int] = (0, 0), **result: Any) -> Case:
    inputs = [np.frombuffer(piece, np.uint8), *map(np.int64, start)]
    return Case(name, SPLIT_TF_RECORDS, inputs, **result)


def _read_in_tensorflow(piece: Array, first_record: Array, first_byte: Array) -> Any:
    import tensorflow as tf

    records = []
    with tempfile.NamedTemporaryFile() as file:
        file.write(piece.tobytes())
        file.flush()
        try:
            for record in tf.compat.v1.io.tf_record_iterator(file.name):
                records.append(record)
        except tf.errors.DataLossError as error:
            if "truncated record" not in error.message:
                raise
    return _strings.pack(records)[:2]


def _cases() -> list[Case]:
    two = _framed([b"ab", b"c"])
    ours = "TensorFlow has no such check"
    return [
        _case("two_records", two, outputs=_strings.pack([b"ab", b"c"])[:2]),
        _case("nothing", b""),
        _case("empty_records", _framed([b"", b"", b"\0"])),
        _case("every_short_length", _framed(bytes(range(n)) for n in range(70))),
        _case("long_record", _framed([bytes(range(256)) * 17])),
        _case("ends_in_a_header", two[:25]),
        _case("ends_in_a_checksum", two[:-1]),
        _case(
            "bad_length", _flipped(two, 18), error="record 1 at byte 18: the checksum of its len"
        ),
        _case(
            "bad_data",
            _flipped(two, 30),
            (7, 1000),
            error="record 8 at byte 1018: the checksum of its data is wrong",
        ),
        _case(
            "too_long",
            _with_checksum(struct.pack("<Q", 2**64 - 1)),
            error="its 18446744073709551615 bytes are above the limit of 2147483647",
            differs=ours,
        ),
        _case("negative_position", two, (0, -1), error="first_byte must not be neg", differs=ours),
    ]


def _draw(rng: np.random.Generator) -> Case:
    piece = _framed(rng.bytes(int(rng.integers(300))) for _ in range(rng.integers(1, 6)))
    if rng.random() < 0.3:
        piece = _flipped(piece, int(rng.integers(len(piece))))
    return _case("random", piece[: rng.integers(2 * len(piece))])


SPLIT = Suite(
    SPLIT_TF_RECORDS, Oracle(TENSORFLOW, _read_in_tensorflow, refuses=True), _cases, _draw
)
