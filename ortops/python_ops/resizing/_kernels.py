"""ScaleAndTranslate's kernels, as functions of a float32 distance that is not negative."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ortops.python_ops import Array

_PI = np.float32(np.pi)


def _sine(x: Array) -> Array:
    return np.asarray(np.sin(x.astype(np.float64)), np.float32)


def _lanczos(radius: int, x: Array) -> Array:
    value = radius * _sine(_PI * x) * _sine(_PI * x / radius) / (_PI * _PI * x * x)
    return np.select([x > radius, x.astype(np.float64) <= 1e-3], [0, 1], value)


def _gaussian(x: Array) -> Array:
    return np.where(x < 1.5, np.exp((-x * x).astype(np.float64) / 0.5), 0)


def _keys(x: Array) -> Array:
    near, far = (1.5 * x - 2.5) * x * x + 1, ((-0.5 * x + 2.5) * x - 4) * x + 2
    return np.select([x < 1, x < 2], [near, far])


def _mitchell(x: Array) -> Array:
    near, far = (7 / 6 * x - 2) * x * x + 8 / 9, ((-7 / 18 * x + 2) * x - 10 / 3) * x + 16 / 9
    return np.select([x < 1, x < 2], [near, far])


#: Each kernel's radius, and its function.
KERNELS: dict[str, tuple[float, Callable[[Array], Array]]] = {
    **{f"lanczos{radius}": (radius, partial(_lanczos, radius)) for radius in (1, 3, 5)},
    "gaussian": (1.5, _gaussian),
    "box": (1, lambda x: np.select([x < 0.5, x == 0.5], [1, 0.5])),
    "triangle": (1, lambda x: np.maximum(1 - x, 0)),
    "keyscubic": (2, _keys),
    "mitchellcubic": (2, _mitchell),
}
