from typing import Any

import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.schemas.features.decode_raw import DECODE_PADDED_RAW, DECODE_RAW
from ortops.schemas.nodes import numpy_type

from ._draws import random_shape, random_values

_TYPES = ("int8", "uint8", "int16", "uint16", "int32", "int64", "float32", "float64")


def _case(name: str, texts: Any, dtype: str, length: int | None = None, **rest: Any) -> Case:
    attrs = {"out_type": dtype, "little_endian": not rest.pop("big_endian", False)}
    if length is None:
        return Case(name, DECODE_RAW, [strings(texts)], attrs, **rest)
    return Case(name, DECODE_PADDED_RAW, [strings(texts), np.int32(length)], attrs, **rest)


def _cases() -> list[Case]:
    return [
        _case("shorts", [b"\1\0\2\0", b"\0\1\xff\xff"], "int16"),
        _case("big_endian", b"\0\0\1\2", "int32", big_endian=True),
        _case("bools", [b"\0\1"], "bool"),
        _case("empty_strings", [b"", b""], "float32"),
        _case("no_strings", [], "float32"),
        _case("uneven", [b"ab", b"a"], "uint8", error="string 1 must have 2 bytes, got 1"),
        _case("part_of_a_number", [b"abc"], "int16", error="multiple of 2 bytes, got 3"),
    ]


def _padded_cases() -> list[Case]:
    return [
        _case("cut_and_padded", [b"\1\2\3\4\5", b"\1", b""], "uint8", 4),
        _case("part_of_a_number", [b"\1\2\3"], "int16", 4),
        _case("no_strings", [], "float32", 8),
        _case("odd_length", [b"ab"], "int16", 3, error="multiple of 2 bytes, got 3"),
        _case("no_length", [b"ab"], "int16", 0, error="fixed_length must be positive, got 0"),
        _case("huge", [b""] * 9, "uint8", 2**30, error="above the limit", differs="it tries"),
    ]


def _draw(rng: np.random.Generator, padded: bool) -> Case:
    dtype, shape = str(rng.choice([*_TYPES, *["float16"] * (not padded)])), random_shape(rng)
    count = int(rng.integers(1, 9))
    counts = rng.integers(9, size=shape) if padded else np.full(shape, count)
    big_endian = bool(rng.integers(2))
    rows = [random_values(rng, dtype, [int(n)]) for n in counts.flat]
    texts = strings([(row.byteswap() if big_endian else row).tobytes() for row in rows])
    length = count * numpy_type(dtype).itemsize if padded else None
    return _case("random", texts.reshape(shape), dtype, length, big_endian=big_endian)


RAW = Suite(DECODE_RAW, tensorflow_oracle(DECODE_RAW), _cases, lambda rng: _draw(rng, False))
PADDED = Suite(
    DECODE_PADDED_RAW,
    tensorflow_oracle(DECODE_PADDED_RAW),
    _padded_cases,
    lambda rng: _draw(rng, True),
)
