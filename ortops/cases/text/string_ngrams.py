from typing import Any

import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.cases.ragged import _drawing
from ortops.cases.ragged._drawing import ints, pick
from ortops.schemas.text.string_ngrams import STRING_NGRAMS

_ROWS = [strings(["a", "b", "c", "d"]), ints(0, 3, 3, 4)]
_NO_LIMIT = "TensorFlow has no such limit"


def _attrs(*widths: int, **changes: Any) -> dict[str, Any]:
    plain = {"separator": b" ", "left_pad": b"<", "right_pad": b">", "pad_width": 0}
    return plain | {"ngram_widths": widths, "preserve_short_sequences": False} | changes


def _cases() -> list[Case]:
    op, grams = STRING_NGRAMS, strings(["a", "b", "c", "a b", "b c", "d"])
    large = [strings([bytes(2**13)] * 1024), ints(0, 1024)]
    return [
        Case("one_and_two", op, _ROWS, _attrs(1, 2), [grams, ints(0, 5, 5, 6)]),
        Case("fully_padded", op, _ROWS, _attrs(3, pad_width=-1)),
        Case("short_rows_kept", op, _ROWS, _attrs(5, pad_width=1, preserve_short_sequences=True)),
        Case(
            "binary", op, [strings([b"\0", b"", b"\xff"]), ints(0, 3)], _attrs(2, separator=b"\0")
        ),
        Case("no_tokens", op, [strings([]), ints(0, 0)], _attrs(2, pad_width=1)),
        Case("no_rows", op, [strings([]), ints(0)], _attrs(2)),
        Case("zero_width", op, _ROWS, _attrs(0), error="ngram_widths must be at least 1, got 0"),
        Case("short_splits", op, [_ROWS[0], ints(0, 3)], _attrs(2), error="end with 4, got 3"),
        Case("too_wide", op, _ROWS, _attrs(1025), error="at most 1024", differs=_NO_LIMIT),
        Case("too_much_text", op, large, _attrs(512), error="above the limit", differs=_NO_LIMIT),
    ]


def _draw(rng: np.random.Generator) -> Case:
    splits = _drawing.random_levels(rng, 2)[1]
    attrs = _attrs(
        *rng.integers(1, 7, rng.integers(1, 4)).tolist(),
        separator=pick(rng, [b"", b" ", b"\xff\0"]),
        pad_width=pick(rng, [-1, 0, 0, 1, 2]),
        preserve_short_sequences=bool(rng.integers(2)),
    )
    return Case(
        "random", STRING_NGRAMS, [_drawing.random_values(rng, [splits[-1]], object), splits], attrs
    )


NGRAMS = Suite(STRING_NGRAMS, tensorflow_oracle(STRING_NGRAMS), _cases, _draw)
