from itertools import pairwise

import numpy as np

from ortops.python_ops import Array, OpError, check_output_size, implements, require
from ortops.schemas.ragged.row_partitions import (
    REPEAT_ROWS,
    ROW_SPLITS_TO_SEGMENT_IDS,
    SEGMENT_IDS_TO_ROW_SPLITS,
)

from ._splits import row_count, to_splits, within_limit


def _repeated(data: Array, repeats: list[int]) -> Array:
    counts = [max(count, 0) for count in repeats]
    total = min(sum(counts), 2**63 - 1)
    check_output_size(data.dtype, [total, *data.shape[1:]])
    if not data.size:  # NumPy would count through every empty row.
        return np.empty((total, *data.shape[1:]), data.dtype)
    return np.repeat(data, np.array(counts, np.int64), axis=0)


@implements(REPEAT_ROWS)
def repeat_rows(data: Array, repeats: Array) -> Array:
    rows = row_count("data", data)
    require(repeats.size in (1, rows), f"repeats must hold 1 or {rows} counts, got {repeats.size}")
    return within_limit(_repeated(data, np.broadcast_to(repeats, rows).tolist()))


@implements(ROW_SPLITS_TO_SEGMENT_IDS)
def row_splits_to_segment_ids(splits: Array) -> Array:
    require(splits.size, "splits must not be empty")
    lengths = [end - start for start, end in pairwise(splits.tolist())]
    return _repeated(np.arange(len(lengths), dtype=splits.dtype), lengths)


@implements(SEGMENT_IDS_TO_ROW_SPLITS)
def segment_ids_to_row_splits(segment_ids: Array, num_segments: Array, *, Tsplits: str) -> Array:
    rows = int(num_segments)
    require(0 <= rows < 2**31, f"num_segments must be in [0, {2**31}), got {rows}")
    check_output_size(Tsplits, [rows + 1])
    for negative in segment_ids[segment_ids < 0][:1]:
        raise OpError(f"segment_ids must be at least 0, got {negative}")
    counts = np.bincount(segment_ids[segment_ids < rows], minlength=rows)
    return to_splits(counts.tolist(), Tsplits)
