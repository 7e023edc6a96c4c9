from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from ortops.python_ops import Array, implements
from ortops.python_ops.ragged._splits import checked_splits, to_splits
from ortops.schemas.text.unicode_script import (
    UNICODE_SCRIPT_TOKENIZE_STRINGS,
    UNICODE_SCRIPT_TOKENIZE_WITH_OFFSETS,
)

from ._elements import string_tensor
from ._unicode import REPLACEMENT, script_of, sequences


def _tokens(row: Sequence[int], keep_whitespace: bool) -> list[list[int]]:
    """Each token, as the positions of its code points."""
    kinds = [script_of(code_point) for code_point in row]
    runs = groupby(range(len(row)), lambda i: kinds[i] if keep_whitespace else kinds[i][0])
    tokens = ([i for i in run if keep_whitespace or not kinds[i][1]] for _, run in runs)
    return [token for token in tokens if token]


@implements(UNICODE_SCRIPT_TOKENIZE_WITH_OFFSETS)
def tokenize_code_points(values: Array, splits: Array, *, keep_whitespace: bool) -> list[Array]:
    bounds = checked_splits("input_splits", splits, len(values), whole=False)
    rows = [values[start:end].tolist() for start, end in pairwise(bounds)]
    by_row = [_tokens(row, keep_whitespace) for row in rows]
    tokens = [(row, token) for row, found in zip(rows, by_row, strict=True) for token in found]
    return [
        np.array([row[i] for row, token in tokens for i in token]),
        to_splits(len(token) for _, token in tokens),
        np.array([token[0] for _, token in tokens]),
        np.array([token[-1] + 1 for _, token in tokens]),
        to_splits(map(len, by_row)),
    ]


@implements(UNICODE_SCRIPT_TOKENIZE_STRINGS)
def tokenize_strings(strings: Array, *, keep_whitespace: bool) -> list[Array]:
    texts, starts, limits, counts = [], [], [], []
    for string in strings.flat:
        decoded = list(sequences(string))
        positions = [*(position for position, _ in decoded), len(string)]
        row = [REPLACEMENT if code_point is None else code_point for _, code_point in decoded]
        tokens = _tokens(row, keep_whitespace)
        texts += ["".join(chr(row[i]) for i in token).encode() for token in tokens]
        starts += [positions[token[0]] for token in tokens]
        limits += [positions[token[-1] + 1] for token in tokens]
        counts.append(len(tokens))
    return [string_tensor(texts), np.array(starts), np.array(limits), to_splits(counts)]
