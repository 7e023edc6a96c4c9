from itertools import chain, pairwise

import numpy as np

from ortops.python_ops import Array, implements
from ortops.python_ops.ragged._splits import checked_splits, to_splits
from ortops.schemas.text.unicode_script import (
    UNICODE_SCRIPT_TOKENIZE_STRINGS,
    UNICODE_SCRIPT_TOKENIZE_WITH_OFFSETS,
)

from ._elements import string_tensor
from ._unicode import REPLACEMENT, scripts_of, sequences


@implements(UNICODE_SCRIPT_TOKENIZE_WITH_OFFSETS)
def tokenize_code_points(values: Array, splits: Array, *, keep_whitespace: bool) -> list[Array]:
    bounds = np.array(checked_splits("input_splits", splits, len(values), whole=False))
    values, bounds = values[bounds[0] : bounds[-1]], bounds - bounds[0]
    rows = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    scripts, is_space = scripts_of(values)
    kinds = np.stack([rows, scripts, is_space & keep_whitespace])
    runs = np.diff(kinds, prepend=-2).any(0).cumsum()
    kept = np.flatnonzero(~is_space | keep_whitespace)
    token_splits = np.append(np.flatnonzero(np.diff(runs[kept], prepend=0)), len(kept))
    firsts, lasts = kept[token_splits[:-1]], kept[token_splits[1:] - 1]
    row_starts, row_splits = bounds[rows[firsts]], firsts.searchsorted(bounds)
    return [values[kept], token_splits, firsts - row_starts, lasts + 1 - row_starts, row_splits]


@implements(UNICODE_SCRIPT_TOKENIZE_STRINGS)
def tokenize_strings(strings: Array, *, keep_whitespace: bool) -> list[Array]:
    rows = [list(sequences(string)) for string in strings.flat]
    points = np.array([REPLACEMENT if p is None else p for row in rows for _, p in row], np.int32)
    splits = to_splits(map(len, rows))
    kept, token_splits, starts, limits, row_splits = tokenize_code_points(
        points, splits, keep_whitespace=keep_whitespace
    )
    text = kept.astype("<u4").tobytes().decode("utf-32-le")
    tokens = [text[start:end].encode() for start, end in pairwise(token_splits.tolist())]
    # Where each code point starts in its string, and then where the string ends.
    places = (
        [*(position for position, _ in row), len(string)]
        for row, string in zip(rows, strings.flat, strict=True)
    )
    positions = np.fromiter(chain.from_iterable(places), np.int64)
    firsts = np.repeat(splits[:-1] + np.arange(len(rows)), np.diff(row_splits))
    return [
        string_tensor(tokens),
        positions[firsts + starts],
        positions[firsts + limits],
        row_splits,
    ]
