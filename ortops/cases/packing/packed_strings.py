from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, strings
from ortops.cases.oracles import TENSORFLOW, from_tensorflow, to_tensorflow
from ortops.schemas.nodes import Array
from ortops.schemas.packing.packed_strings import PACK_STRINGS, UNPACK_STRINGS

_AWKWARD = strings([[b"", b"\0", b"a\0b\0"], [b"\xff\xfe", "é", b"b'x'"]])


def _packed(data: bytes, offsets: list[int]) -> tuple[Array, Array]:
    return np.frombuffer(data, np.uint8), np.array(offsets, np.int64)


def _random_strings(rng: np.random.Generator) -> Array:
    shape = rng.integers(0, 4, rng.integers(0, 4))
    items = [rng.bytes(int(rng.integers(0, 40))) for _ in range(shape.prod())]
    return strings(items).reshape(shape)


def _pack_in_tensorflow(values: Array, *, terminated: bool) -> list[Array]:
    import tensorflow as tf

    flat = tf.reshape(to_tensorflow(values), [-1]) + b"\0" * terminated
    data = tf.io.decode_raw(tf.strings.reduce_join(flat), tf.uint8)
    offsets = tf.cumsum(tf.pad(tf.cast(tf.strings.length(flat), tf.int64), [[1, 0]]))
    return from_tensorflow([data, offsets, tf.constant(values.shape, tf.int64)])


def _unpack_in_tensorflow(values: Array) -> Any:
    return from_tensorflow(to_tensorflow(values))[0]


def _pack_cases() -> list[Case]:
    return [
        Case(
            "vector",
            PACK_STRINGS,
            [strings(["ab", "", "c"])],
            outputs=[*_packed(b"abc", [0, 2, 2, 3]), np.array([3])],
        ),
        Case("nuls_and_invalid_utf8", PACK_STRINGS, [_AWKWARD]),
        Case("terminated", PACK_STRINGS, [_AWKWARD], {"terminated": True}),
        Case("scalar", PACK_STRINGS, [strings("one")]),
        Case("empty", PACK_STRINGS, [strings([]).reshape(2, 0)]),
    ]


def _unpack_cases() -> list[Case]:
    def case(name: str, offsets: list[int], shape: tuple[int, ...] = (-1,), **result: Any) -> Case:
        inputs, attrs = [_packed(b"abc", offsets)], {"packed_shape": shape}
        differs = "TensorFlow has no packed strings"
        return Case(name, UNPACK_STRINGS, inputs, attrs, differs=differs, **result)

    return [
        case("vector", [0, 2, 2, 3], outputs=[strings(["ab", "", "c"])]),
        case("column", [0, 1, 3], (-1, 1), outputs=[strings([["a"], ["bc"]])]),
        case("scalar", [0, 3], (), outputs=[strings("abc")]),
        Case("nuls_and_invalid_utf8", UNPACK_STRINGS, [_AWKWARD]),
        case("no_offsets", [], error="offsets must start with 0"),
        case("late_start", [1, 3], error="offsets must start with 0"),
        case("decreasing", [0, 9, 3], error="string 1 runs from 9 to 3"),
        case("negative", [0, -1, 3], error="string 0 runs from 0 to -1"),
        case("past_the_end", [0, 4], error="must end with the byte count 3, got 4"),
        case("too_many", [0, 1, 3], (), error="2 packed strings do not fit the shape []"),
        case("two_free_sizes", [0, 3], (-1, -1), error="only one -1, got [-1, -1]"),
    ]


PACK = Suite(
    PACK_STRINGS,
    Oracle(TENSORFLOW, _pack_in_tensorflow),
    _pack_cases,
    lambda rng: Case(
        "random", PACK_STRINGS, [_random_strings(rng)], {"terminated": bool(rng.integers(2))}
    ),
)
UNPACK = Suite(
    UNPACK_STRINGS,
    Oracle(TENSORFLOW, _unpack_in_tensorflow),
    _unpack_cases,
    lambda rng: Case("random", UNPACK_STRINGS, [_random_strings(rng)]),
)
