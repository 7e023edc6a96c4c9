"""Colour to grey as libpng does it. Gammas are in units of 0.00001, as in the file."""

import numpy as np

from ortops.python_ops import Array

_WEIGHTS = np.array([9797, 19234, 3737])


def _reciprocal(gamma: int) -> int:
    return int(1e10 / gamma + 0.5)


def _matters(gamma: int) -> bool:
    return not 95_000 <= gamma <= 105_000


def _power(levels: Array, top_in: int, top_out: int, gamma: int) -> Array:
    exponent = gamma * 1e-5 if _matters(gamma) else 1
    return np.asarray(np.floor(top_out * (levels / top_in) ** exponent + 0.5), np.int64)


def to_grey(rgb: Array, bits: int, gamma: int, significant_bits: int, *, wide: bool) -> Array:
    """`gamma` and `significant_bits` are 0 if the file does not state them."""
    if not (16 <= gamma <= 625_000_000 and (_matters(gamma) or _matters(_reciprocal(gamma)))):
        return np.asarray((rgb @ _WEIGHTS + 16384 * (bits == 16)) >> 15, np.uint16)[..., None]
    # libpng looks 16-bit samples up by their leading bits.
    kept = min(max(significant_bits or 16, 8), bits, 16 if wide else 11)
    dropped, top_in, top_out = bits - kept, (1 << kept) - 1, (1 << bits) - 1
    linear = _power(rgb >> dropped, top_in, top_out, _reciprocal(gamma))
    mixed = (linear @ _WEIGHTS + 16384) >> 15
    grey = _power(mixed >> dropped, top_in, top_out, _reciprocal(_reciprocal(gamma)))
    level = rgb[..., 0] >> dropped
    neutral = _power(level, top_in, top_out, 100_000)
    if bits == 16 and not wide:
        bounds = ((np.arange(255) * 257 + 128) * top_in + 32768) // 65535 + 1
        neutral = np.searchsorted(bounds, level, "right") * 257
    return np.where((rgb == rgb[..., :1]).all(-1), neutral, grey).astype(np.uint16)[..., None]
