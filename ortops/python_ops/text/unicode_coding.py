from itertools import pairwise
from typing import Any

import numpy as np

from ortops.python_ops import Array, OpError, implements, require
from ortops.python_ops.ragged._splits import checked_splits, to_splits
from ortops.schemas.text.unicode_coding import (
    UNICODE_DECODE,
    UNICODE_DECODE_WITH_OFFSETS,
    UNICODE_ENCODE,
)

from ._elements import string_tensor
from ._unicode import LAST_CODE_POINT, REPLACEMENT, sequences


def _check_replacement(code_point: int) -> None:
    require(
        code_point <= LAST_CODE_POINT,
        f"attribute replacement_char must be at most {LAST_CODE_POINT}, got {code_point}",
    )


def _is_encodable(code_point: int) -> bool:
    return 0 <= code_point < 0xD800 or 0xE000 <= code_point <= LAST_CODE_POINT


@implements(UNICODE_DECODE_WITH_OFFSETS)
def unicode_decode_with_offsets(
    strings: Array,
    *,
    input_encoding: str,
    errors: str,
    replacement_char: int,
    replace_control_characters: bool,
    Tsplits: str,
) -> list[Array]:
    _check_replacement(replacement_char)
    rows: list[list[tuple[int, int]]] = []
    for row, string in enumerate(strings.flat):
        rows.append([])
        for start, code_point in sequences(string):
            if code_point is None and errors == "strict":
                raise OpError(f"string {row} is not valid UTF-8 at byte {start}")
            if code_point is not None and not (replace_control_characters and code_point < 0x20):
                rows[-1].append((code_point, start))
            elif errors != "ignore":
                rows[-1].append((replacement_char, start))
    pairs = np.array([pair for row in rows for pair in row], np.int64).reshape(-1, 2)
    return [to_splits(map(len, rows), Tsplits), pairs[:, 0], pairs[:, 1]]


@implements(UNICODE_DECODE)
def unicode_decode(strings: Array, **attrs: Any) -> list[Array]:
    return unicode_decode_with_offsets(strings, **attrs)[:2]


@implements(UNICODE_ENCODE)
def unicode_encode(
    values: Array, splits: Array, *, output_encoding: str, errors: str, replacement_char: int
) -> Array:
    _check_replacement(replacement_char)
    bounds = checked_splits("input_splits", splits, len(values))
    replacement = chr(replacement_char if _is_encodable(replacement_char) else REPLACEMENT)
    characters = []
    for i, value in enumerate(values.tolist()):
        if _is_encodable(value):
            characters.append(chr(value))
        elif errors == "strict":
            raise OpError(
                f"input_values[{i}] must be a code point and not a surrogate, got {value}"
            )
        else:
            characters.append(replacement if errors == "replace" else "")
    return string_tensor("".join(characters[start:end]).encode() for start, end in pairwise(bounds))
