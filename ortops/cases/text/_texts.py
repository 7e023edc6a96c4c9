"""Text for cases: many scripts, and everything that is awkward."""

from collections.abc import Sequence

import numpy as np

from ortops.cases import strings
from ortops.cases.ragged._drawing import pick
from ortops.schemas.nodes import Array

MIXED = strings(["Grüße, мир! 累計7239人", "ΟΔΟΣ مرحبا नमस्ते", "👩‍👩‍👧 ok👍🏽 e\u0301\u0301x 𠀀𝒜"])
SPACES = strings(["", " ", "\t\n\v\f\r", "  a  b ", "$ 5 \u00a0\u3000%\u2028", "ᚁ\u1680ᚂ.\u1680."])
NULS = strings([b"\0", b"a\0B\0\0", b"\x1f\x7f\x1c"])
INVALID = strings(
    [
        b"a\xf0\x9f\x98",
        b"\x80cut from the row before",
        b"\xed\xa0\x80 surrogate \xc0\xaf\xe0\x80\x80 overlong",
        b"\xf4\x90\x80\x80\xf5\xff \xe2\x82a\xc3",
        b"\xa9 \xef\xbb\xbf\xef\xbf\xbd\xef\xbf\xbf",
    ]
)
#: Inputs that every op on strings is tried with.
BATCHES = {
    "mixed_scripts": MIXED,
    "longer_than_vectors": strings(
        [b"Plain ASCII, with 2 digits: 1. " * 7, b" " * 130 + MIXED[0] * 9]
    ),
    "spaces": SPACES,
    "nuls": NULS,
    "invalid_utf8": INVALID,
    "empty_batch": strings([]),
    "empty_rows": strings(["", ""]),
}

_ASCII = [b"The", b"quick", b"FOX", b"a", b"b", b" ", b" ", b" ", b",", b".", b"42", b"@[`{", b"\t"]
_OTHERS = [
    *(character.encode() for text in (*MIXED, *SPACES) for character in text.decode()),
    *(character.encode() for character in "ΣΣİʰ'ȺẞǅꟜ\U00010d50\U000e0001\U0010ffff"),
]
_BROKEN = [*(bytes([byte]) for byte in b"\0\x1f\x80\xbf\xc2\xe0\xed\xf0\xf4\xff"), b"\xe2\x82"]


def random_text(rng: np.random.Generator) -> bytes:
    """Fragments, some repeated past the width of any vector."""
    fragments = pick(rng, [_ASCII, _ASCII + _OTHERS, _ASCII * 3 + _OTHERS + _BROKEN])
    count = pick(rng, [0, 1, 4, 12, 60])
    return b"".join(pick(rng, fragments) * (1 + 70 * (rng.random() < 0.02)) for _ in range(count))


def random_strings(rng: np.random.Generator, shape: Sequence[int]) -> Array:
    return strings([random_text(rng) for _ in range(int(np.prod(shape)))]).reshape(shape)


def random_vector(rng: np.random.Generator) -> Array:
    return random_strings(rng, [int(rng.integers(0, 7))])


def random_tensor(rng: np.random.Generator) -> Array:
    return random_strings(rng, pick(rng, [(), (1,), (5,), (2, 3), (2, 0)]))


def code_points(texts: Array, dtype: str = "int64") -> list[Array]:
    """Values and row splits."""
    rows = [list(map(ord, text.decode(errors="replace"))) for text in texts]
    values = np.array([value for row in rows for value in row], np.int32)
    return [values, np.cumsum([0, *map(len, rows)]).astype(dtype)]


def random_code_points(rng: np.random.Generator) -> list[Array]:
    values, splits = code_points(random_vector(rng), pick(rng, ["int32", "int64"]))
    odd = rng.random(len(values)) < pick(rng, [0, 0.05])
    values[odd] = rng.choice([-1, -(2**31), 0xD800, 0xDFFF, 0x110000, 0x141, 0xE01F0], odd.sum())
    return [values, splits]
