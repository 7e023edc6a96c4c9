import math
from typing import Any

import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.schemas import INTEGERS
from ortops.schemas.features.as_string import AS_STRING, MAX_FORMAT_WIDTH
from ortops.schemas.nodes import type_of


@implements(AS_STRING)
def as_string(
    values: Array, *, precision: int, scientific: bool, shortest: bool, width: int, fill: str
) -> Array:
    dtype, most = type_of(values), max(width, precision, 0)
    require(
        most <= MAX_FORMAT_WIDTH.value,
        f"width and precision may be at most {MAX_FORMAT_WIDTH.value}, got {most}",
    )
    require(not (scientific and shortest), "scientific and shortest exclude each other")
    require(
        dtype not in (*INTEGERS, "bool") or not (scientific or shortest or precision >= 0),
        f"precision, scientific and shortest do not apply to {dtype}",
    )
    check_output_size(np.uint8, [values.size * most])
    flags = "%" + ("" if dtype.startswith("u") and fill in "+ " else fill)
    flags += str(width) if width > 0 else ""

    def pad(text: bytes) -> bytes:
        return text.ljust(width) if fill == "-" else text.rjust(width)

    def format_one(value: Any) -> bytes:
        if isinstance(value, bytes):
            return pad(value)
        if isinstance(value, bool):
            return b"true" if value else b"false"
        if isinstance(value, int):
            return f"{flags}d".encode() % value
        if not math.isfinite(value):
            sign = "-" if math.copysign(1, value) < 0 else fill if fill in "+ " else ""
            return pad(f"{sign}{abs(value)}".encode())
        style = "g" if shortest else "e" if scientific else "f"
        return f"{flags}.{6 if precision < 0 else precision}{style}".encode() % float(value)

    items = (values.astype(float) if "float" in dtype else values).ravel().tolist()
    return np.array([format_one(item) for item in items], object).reshape(values.shape)
