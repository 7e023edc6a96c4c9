from collections.abc import Sequence

import numpy as np

from ortops.python_ops import Array, implements
from ortops.schemas.text.string_split import STRING_SPLIT, STRING_SPLIT_V2, STRING_STRIP

from ._elements import each, string_tensor


def _sparse(rows: Sequence[Sequence[bytes]]) -> list[Array]:
    indices = [(row, i) for row, pieces in enumerate(rows) for i in range(len(pieces))]
    return [
        np.array(indices).reshape(-1, 2),
        string_tensor(piece for pieces in rows for piece in pieces),
        np.array([len(rows), max(map(len, rows), default=0)]),
    ]


@implements(STRING_SPLIT_V2)
def string_split_v2(strings: Array, sep: Array, *, maxsplit: int) -> list[Array]:
    def split(string: bytes) -> list[bytes]:
        if maxsplit == 0:
            return [string]
        pieces = string.split(sep.item() or None, maxsplit)
        # Python leaves out a rest that is only white space.
        return [*pieces, b""] if not sep.item() and len(pieces) == maxsplit else pieces

    return _sparse([split(string) for string in strings])


@implements(STRING_SPLIT)
def string_split(strings: Array, delimiter: Array, *, skip_empty: bool) -> list[Array]:
    members = delimiter.item()
    to_first = bytes.maketrans(members, members[:1] * len(members))

    def split(string: bytes) -> list[bytes]:
        if not (members and string):
            return [bytes([byte]) for byte in string]
        pieces = string.translate(to_first).split(members[:1])
        return [piece for piece in pieces if piece or not skip_empty]

    return _sparse([split(string) for string in strings])


@implements(STRING_STRIP)
def string_strip(strings: Array) -> Array:
    return each(bytes.strip, strings)
