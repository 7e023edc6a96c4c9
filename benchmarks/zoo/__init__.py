"""The models that `benchmarks.models` times. Each module here lists its own as `Model` values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Model:
    name: str
    #: Writes a SavedModel into this folder, which does not exist yet.
    save: Callable[[Path], None]
    #: Random inputs for a batch of this size: a dict with an array for each of the signature's
    #: keys, or the array alone if there is one key.
    draw: Callable[[np.random.Generator, int], Any]
    batches: Sequence[int] = (1, 256)
