import numpy as np

from ortops.python_ops import Array, OpError, implements
from ortops.schemas.text.string_length import STRING_LENGTH

from ._elements import each

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


@implements(STRING_LENGTH)
def string_length(strings: Array, *, unit: str) -> Array:
    uncounted = b"" if unit == "BYTE" else _CONTINUATION_BYTES
    lengths = each(lambda string: len(string.translate(None, uncounted)), strings, np.int64)
    for i in np.flatnonzero(lengths >= 2**31)[:1]:
        raise OpError(f"string {i} is too long for int32")
    return lengths
