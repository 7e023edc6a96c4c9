from typing import Any

import numpy as np

from ortops.cases import Case, Suite, Tolerance, tensorflow_oracle
from ortops.cases.features._draws import random_values
from ortops.schemas import INDICES, Op
from ortops.schemas.nodes import Array
from ortops.schemas.sparse import segments as ops

_ROWS = np.array([[1, -2], [3, 4], [5, 0.5]], np.float32)
_ROUNDING = Tolerance("TensorFlow multiplies by a reciprocal where we divide", rtol=1e-6)


def _suite(op: Op) -> Suite:
    names = [argument.name for argument in op.inputs]
    is_unsorted = op.name.startswith("Unsorted")
    tolerance = _ROUNDING if "Mean" in op.name or "SqrtN" in op.name else None

    def case(
        name: str, data: Array, ids: Any, count: Any = 4, picks: Any = None, **rest: Any
    ) -> Case:
        ids = np.asarray(ids, getattr(ids, "dtype", np.int64))
        picks = np.arange(ids.size)[::-1] if picks is None else np.asarray(picks)
        given = {"data": data, "indices": picks, "segment_ids": ids, "num_segments": count}
        inputs = [np.asarray(given[name]) for name in names]
        return Case(name, op, inputs, oracle_tolerance=tolerance, **rest)

    def cases() -> list[Case]:
        rng = np.random.default_rng(0)
        found = [
            case("gap", _ROWS, [0, 0, 2]),
            case("no_rows", _ROWS[:0], []),
            case("no_columns", _ROWS[:, :0], [0, 1, 1]),
            case("threads", random_values(rng, "float32", (4000, 53)), np.arange(4000) // 2, 2000),
            case("too_few_ids", _ROWS, [0, 1], picks=[0, 1, 2], error="the shape "),
            case("huge", _ROWS, [0, 0, 2**40], 2**41, error="above the limit", differs="it tries"),
        ]
        if is_unsorted:
            found += [
                case("negative_id", _ROWS, [2, -1, 0]),
                case("matrix_of_ids", _ROWS, [[0, 1], [1, 1], [3, 0]]),
                case("scalar_id", _ROWS, 1),
            ]
        else:
            found += [
                case("negative_id", _ROWS, [-1, 0, 0], error="[0] must be in [0, "),
                case("unsorted", _ROWS, [0, 2, 1], error="must not decrease, got 1 after 2"),
            ]
        if "num_segments" in names:
            found += [
                case("id_too_large", _ROWS, [0, 1, 4], error="[2] must be in [0, 4), got 4"),
                case("negative_count", _ROWS, [0, 0, 0], -1, error="must not be negative"),
            ]
        if "indices" in names:
            message = "indices[1] must be in [0, 3), got 3"
            found.append(case("no_such_row", _ROWS, [0, 0], picks=[0, 3], error=message))
        return found

    def draw(rng: np.random.Generator) -> Case:
        rows, count = int(rng.integers(1, 9)), int(rng.integers(1, 7))
        shape = (rows, *[(), (1,), (5,), (2, 3), (37,)][rng.integers(5)])
        data = random_values(rng, rng.choice(op.types["T"]), shape)
        if "Prod" in op.name:
            data = np.trunc(data / 4).astype(data.dtype)  # Keeps the products exact.
        ids = rng.integers(-is_unsorted, count, rows).astype(rng.choice(INDICES))
        picks = rng.integers(rows, size=rows).astype(rng.choice(INDICES))
        return case("random", data, ids if is_unsorted else np.sort(ids), np.int32(count), picks)

    return Suite(op, tensorflow_oracle(op), cases, draw)


globals().update({name: _suite(op) for name, op in vars(ops).items() if isinstance(op, Op)})
