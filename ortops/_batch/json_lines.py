"""Writes outputs as JSON Lines, a column at a time, so that no Python code runs per number.

What JSON lacks is written as TensorFlow Serving and protobuf write it: bytes that are not UTF-8 as
`{"b64": "..."}`, and floats that are not finite as `"NaN"`, `"Infinity"` and `"-Infinity"`.
"""

import base64
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray


def _string(item: bytes) -> bytes:
    try:
        return orjson.dumps(item.decode())
    except UnicodeDecodeError:
        return b'{"b64":"%b"}' % base64.b64encode(item)


def _string_cells(items: list[bytes]) -> list[bytes]:
    """Escapes all strings in one call if they are text, parted by NULs that none of them holds."""
    joined = _string(b"\0".join(items))
    cells = joined.replace(rb"\u0000", b'"\n"').split(b"\n")
    return cells if joined[:1] == b'"' and len(cells) == len(items) else list(map(_string, items))


def _numbers(array: NDArray[Any]) -> bytes:
    return orjson.dumps(np.ascontiguousarray(array), option=orjson.OPT_SERIALIZE_NUMPY)


def _float_cells(flat: NDArray[Any]) -> list[bytes]:
    cells = np.array(_numbers(flat)[1:-1].split(b","), object)
    cells[np.isnan(flat)] = b'"NaN"'
    cells[flat == np.inf] = b'"Infinity"'
    cells[flat == -np.inf] = b'"-Infinity"'
    return list(cells)


def _column(array: NDArray[Any]) -> list[bytes]:
    """The JSON of each row, without its outer `array.ndim - 1` brackets on either side."""
    depth = array.ndim - 1
    if array.dtype == object:
        cells = _string_cells(array.ravel().tolist())
    elif array.dtype.kind == "f" and not np.isfinite(array).all():
        cells = _float_cells(array.ravel())
    else:
        return _numbers(array)[depth + 1 : -depth - 1].split(b"]" * depth + b"," + b"[" * depth)
    if len(cells) == len(array):
        return cells
    row = b"%b"
    for size in reversed(array.shape[1:]):
        row = b"[" + b",".join([row] * size) + b"]"
    return (b"\n".join([row[depth:-depth]] * len(array)) % tuple(cells)).split(b"\n")


def json_lines(outputs: Mapping[str, NDArray[Any]]) -> bytes:
    """A line for each row of the outputs, which all have the same number of rows, one or more."""
    count = len(next(iter(outputs.values())))
    line: list[bytes] = []
    columns = []
    between = b"{"
    for name, array in outputs.items():
        between += orjson.dumps(name) + b":"
        if array.size == 0:
            between += orjson.dumps(array[0].tolist()) + b","
            continue
        line += [between + b"[" * (array.ndim - 1), b""]
        columns.append(_column(array))
        between = b"]" * (array.ndim - 1) + b","
    line.append(between[:-1] + b"}\n")
    pieces = line * count
    for index, column in enumerate(columns):
        pieces[2 * index + 1 :: len(line)] = column
    return b"".join(pieces)
