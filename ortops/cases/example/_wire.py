"""Writes records byte by byte, so that cases can choose encodings that no library would."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

_FIELDS = {"string": 1, "float32": 2, "int64": 3}


def varint(number: int) -> bytes:
    number %= 2**64
    septets = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([*(septet | 0x80 for septet in septets[:-1]), septets[-1]])


def field(number: int, payload: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(payload)) + payload


def _encoded(dtype: str, value: Any) -> bytes:
    return varint(value) if dtype == "int64" else struct.pack("<f", value)


def feature(dtype: str, values: Sequence[Any], packed: bool = True) -> bytes:
    if dtype == "string":
        payload = b"".join(field(1, value) for value in values)
    elif packed and values:
        payload = field(1, b"".join(_encoded(dtype, value) for value in values))
    else:
        tag = b"\x08" if dtype == "int64" else b"\x0d"
        payload = b"".join(tag + _encoded(dtype, value) for value in values)
    return field(_FIELDS[dtype], payload)


def ints(*values: int) -> bytes:
    return feature("int64", values)


def floats(*values: float) -> bytes:
    return feature("float32", values)


def texts(*values: bytes) -> bytes:
    return feature("string", values)


def steps(*features: bytes) -> bytes:
    return b"".join(field(1, step) for step in features)


def entry(key: bytes, value: bytes) -> bytes:
    return field(1, field(1, key) + field(2, value))


def _map(values: Mapping[str, bytes]) -> bytes:
    return b"".join(entry(key.encode(), value) for key, value in values.items())


def example(**features: bytes) -> bytes:
    return field(1, _map(features))


def feature_lists(**lists: bytes) -> bytes:
    """Appended to an Example, this makes it a SequenceExample."""
    return field(2, _map(lists))


#: One of each wire type, the last a group that holds a field and another group.
UNKNOWN_FIELDS = (
    b"\x78\x96\x01",
    b"\x79" + bytes(8),
    b"\x7a\x02\x0a\x00",
    b"\x7d" + bytes(4),
    b"\x7b\x08\x01\x73\x74\x7c",
)


def random_values(rng: np.random.Generator, dtype: str, count: int) -> list[Any]:
    if dtype == "string":
        return [rng.bytes(int(size)) for size in rng.choice([0, 1, 5, 20, 130], count)]
    if dtype == "float32":
        return list(rng.normal(size=count).astype(np.float32).tolist())
    least = -(2**63) if rng.integers(2) else 0
    shifts = rng.integers(rng.choice([0, 10, 50]), 64, count)
    return list((rng.integers(least, 2**63, count) >> shifts).tolist())
