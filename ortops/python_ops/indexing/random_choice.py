import secrets
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from ortops.python_ops import Array, check_output_size, implements
from ortops.schemas.indexing.random_choice import RANDOM_CHOICE_WITH_MASK

from ._limits import check_indexable


def split_mix(state: int) -> Iterator[int]:
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        yield mixed ^ mixed >> 31


def _below(bound: int, outputs: Iterator[int]) -> int:
    while True:
        high, low = divmod((next(outputs) >> 32) * bound, 2**32)
        if low >= 2**32 % bound:
            return high


@implements(RANDOM_CHOICE_WITH_MASK)
class RandomChoiceWithMask:
    def __init__(self, session: dict[Any, Any], *, count: int, seed: int, seed2: int) -> None:
        self._count = count
        state = next(split_mix(seed)) ^ seed2 if seed or seed2 else secrets.randbits(64)
        self._call_states = split_mix(state)
        self._lock = threading.Lock()

    def __call__(self, x: Array) -> tuple[Array, Array]:
        check_indexable("x", x)
        positions = np.flatnonzero(x)
        rows = self._count or len(positions)
        check_output_size(np.int32, [rows, x.ndim])
        with self._lock:
            outputs = split_mix(next(self._call_states))
        chosen = min(rows, len(positions))
        for i in range(chosen):
            j = i + _below(len(positions) - i, outputs)
            positions[i], positions[j] = positions[j], positions[i]
        y = np.zeros((rows, x.ndim), np.int32)
        y[:chosen] = np.transpose(np.unravel_index(positions[:chosen], x.shape))
        return y, np.arange(rows) < chosen
