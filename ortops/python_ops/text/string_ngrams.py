from collections.abc import Sequence
from itertools import pairwise

from ortops.python_ops import Array, implements, require
from ortops.python_ops.ragged._splits import checked_splits, to_splits
from ortops.schemas.text.string_ngrams import NGRAM_WIDTH, STRING_NGRAMS

from ._elements import joined


@implements(STRING_NGRAMS)
def string_ngrams(
    data: Array,
    splits: Array,
    *,
    separator: bytes,
    ngram_widths: Sequence[int],
    left_pad: bytes,
    right_pad: bytes,
    pad_width: int,
    preserve_short_sequences: bool,
) -> list[Array]:
    widest, limit = max([pad_width, *ngram_widths]), NGRAM_WIDTH.value
    require(widest <= limit, f"widths must be at most {limit}, got {widest}")
    require(
        ngram_widths or pad_width >= 0,
        f"pad_width must be at least 0 without ngram_widths, got {pad_width}",
    )

    def padded(row: list[bytes], pads: int) -> list[bytes]:
        return [left_pad] * pads + row + [right_pad] * pads

    def ngrams(row: list[bytes]) -> list[list[bytes]]:
        found = []
        for width in ngram_widths:
            tokens = padded(row, width - 1 if pad_width < 0 else min(pad_width, width - 1))
            found += [tokens[i : i + width] for i in range(len(tokens) - width + 1)]
        return [padded(row, pad_width)] if preserve_short_sequences and row and not found else found

    bounds = checked_splits("data_splits", splits, len(data))
    rows = [ngrams(list(data[start:end])) if len(data) else [] for start, end in pairwise(bounds)]
    values = joined([ngram for row in rows for ngram in row], separator, [-1])
    return [values, to_splits(map(len, rows), splits.dtype.name)]
