import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.schemas.indexing.non_zero import (
    NON_ZERO_WITH_VALUE,
    NON_ZERO_WITH_VALUE_SHAPE,
    NON_ZERO_WITH_VALUE_SHAPE_V2,
)

from ._limits import check_indexable


@implements(NON_ZERO_WITH_VALUE)
def non_zero_with_value(
    x: Array, *, transpose: bool, output_type: str, padded: bool
) -> tuple[Array, Array, list[int]]:
    check_indexable("x", x)
    positions = np.flatnonzero(x != 0)
    count = len(positions)
    length = x.size if padded else count
    check_output_size(output_type, [2 * length])
    value, index = np.zeros(length, x.dtype), np.zeros(2 * length, output_type)
    value[:count] = x.ravel()[positions]
    index[:count], index[count : 2 * count] = np.divmod(positions, x.shape[1])
    return value, index, [count]


@implements(NON_ZERO_WITH_VALUE_SHAPE)
@implements(NON_ZERO_WITH_VALUE_SHAPE_V2)
def non_zero_with_value_shape(value: Array, index: Array, count: Array) -> tuple[Array, Array]:
    require(count.size, "count must not be empty")
    found, most = count.item(0), min(value.size, index.size // 2)
    require(
        0 <= found <= most,
        f"count must be in [0, {most}] for {value.size} values and {index.size} indices, "
        f"got {found}",
    )
    return value.ravel()[:found], index.ravel()[: 2 * found].reshape(2, found)
