import numpy as np

from ortops.python_ops import Array, implements
from ortops.schemas.packing.packed_strings import PACK_STRINGS, UNPACK_STRINGS


@implements(PACK_STRINGS)
def pack_strings(strings: Array, *, terminated: bool) -> tuple[Array, Array, Array]:
    items = [item + b"\0" * terminated for item in strings.flat]
    offsets = np.cumsum([0, *map(len, items)])
    return np.frombuffer(b"".join(items), np.uint8), offsets, np.array(strings.shape)


@implements(UNPACK_STRINGS)
def unpack_strings(data: Array) -> Array:
    return data  # Every binary input arrives unpacked.
