from typing import Any

import numpy as np

from ortops.schemas import Op


def feedable_types(op: Op) -> list[str]:
    """ONNX Runtime cannot be fed bfloat16 from NumPy, so that is tested inside converted graphs."""
    return [dtype for dtype in op.types["T"] if dtype != "bfloat16"]


def random_values(rng: np.random.Generator, shape: Any, dtype: str) -> Any:
    if np.dtype(dtype).kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    return rng.normal(0, 3, shape).astype(dtype)
