from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper
from onnx.reference import ReferenceEvaluator

from ortops.cases import Case, Oracle, Suite
from ortops.schemas import Info, Op, nodes
from ortops.schemas.indexing.scatter_elements import SCATTER_ELEMENTS, SCATTER_ELEMENTS_V2
from ortops.schemas.nodes import Array

from ._random import feedable_types, random_values

_REDUCTIONS = ("add", "mul", "max", "min")
_ROW = [[1, 2, 3, 4, 5]]


def standard_scatter(
    data: Array, indices: Array, axis: int, reduction: str = "none"
) -> Callable[..., Any]:
    """The `run` of a model with one standard ScatterElements, for inputs of these types."""
    types = {"data": data.dtype.name, "indices": indices.dtype.name, "updates": data.dtype.name}
    node = helper.make_node(
        "ScatterElements", list(types), ["y"], axis=axis, reduction=reduction.lower()
    )
    inputs = [nodes.to_value_info(name, Info(dtype)) for name, dtype in types.items()]
    output = nodes.to_value_info("y", Info(data.dtype.name))
    model = nodes.make_model(helper.make_graph([node], "scatter", inputs, [output]))
    if data.dtype == np.float16:  # ONNX Runtime would round once, at the end.
        return ReferenceEvaluator(model).run
    run: Callable[..., Any] = onnxruntime.InferenceSession(model.SerializeToString()).run
    return run


def _scatter_in_onnx(data: Array, indices: Array, updates: Array, **attrs: Any) -> Any:
    shape = data.shape
    data, indices, updates = np.atleast_1d(data, indices, updates)
    updates = np.ascontiguousarray(updates[tuple(map(slice, indices.shape))])
    feeds = {"data": data, "indices": indices, "updates": updates}
    with np.errstate(all="ignore"):
        return standard_scatter(data, indices, **attrs)(None, feeds)[0].reshape(shape)


def _case(
    op: Op,
    name: str,
    data: Any,
    indices: Any,
    updates: Any,
    y: Any = None,
    dtype: str = "float32",
    error: str | None = None,
    differs: str | None = None,
    **attrs: Any,
) -> Case:
    inputs = [np.array(data, dtype), np.array(indices, np.int64), np.array(updates, dtype)]
    outputs = None if y is None else [np.array(y, dtype)]
    return Case(name, op, inputs, attrs, outputs, error, differs=differs)


def _large(op: Op, name: str, shape: Any, reach: Any, axis: int, **attrs: Any) -> Case:
    rng = np.random.default_rng(0)
    indices = rng.integers(-shape[axis], shape[axis], reach)
    return _case(op, name, rng.random(shape), indices, rng.random(reach), axis=axis, **attrs)


def _common_cases(op: Op, **attrs: Any) -> list[Case]:
    case: Callable[..., Case] = partial(_case, op, **attrs)
    large: Callable[..., Case] = partial(_large, op, **attrs)
    cube, ones = np.arange(24).reshape(2, 3, 4), np.ones((2, 2))
    late_faults = np.zeros((300, 300))
    late_faults[200, 299], late_faults[201, 0] = 8, 9
    whole_rows = np.repeat(np.arange(-150, 150)[:, None] % 7 - 3, 300, axis=1)
    return [
        *(case(t, _ROW, [[1, 1, -1]], [[7, 8, 9]], dtype=t, axis=-1) for t in feedable_types(op)),
        case("scalars", 1, 0, 5),
        case("corner_of_the_data", cube, [[[2, 0], [1, 0]]], [[[7, 8], [9, 6]]], axis=1),
        case("larger_updates", cube, [[[3], [0]]], -cube, axis=2),
        case("no_indices", _ROW, np.zeros((1, 0)), [[1]], axis=1),
        case("no_updates", _ROW, [[9]], np.zeros((1, 0)), _ROW, differs="ONNX wants equal shapes"),
        large("many_rows", (300, 200), (300, 250), 1),
        large("many_columns", (50, 300), (250, 300), 0),
        large("middle_axis", (6, 40, 70), (6, 150, 70), 1),
        large("long_vector", (300_000,), (50_000,), 0),
        case("whole_rows", np.ones((5, 300)), whole_rows, late_faults + whole_rows),
        case("too_high", _ROW, [[1, 5]], [[1, 1]], axis=1, error="must be in [-5, 5), got 5"),
        case("too_low", _ROW, [[-6]], [[1]], axis=1, error="must be in [-5, 5), got -6"),
        case("lowest", _ROW, [[-(2**63)]], [[1]], error=f"must be in [-1, 1), got {-(2**63)}"),
        case("row_too_high", np.ones((3, 300)), whole_rows, whole_rows, error="[-3, 3), got 3"),
        case("first_fault", late_faults[:5], late_faults, late_faults, error="5), got 8"),
        case("empty_axis", np.zeros((0, 2)), ones, ones, error="must be in [0, 0), got 1"),
        case("bad_axis", _ROW, [[0]], [[1]], axis=2, error="axis must be in [-2, 2), got 2"),
        case("other_rank", _ROW, [0], [[1]], error="the rank of data, 2, got 1 and 2"),
        case("wide_indices", _ROW, ones, ones, axis=1, error="data [1, 5] off axis 1, got [2, 2]"),
        case("narrow_updates", ones, ones, np.ones((3, 1)), error="indices [2, 2], got [3, 1]"),
    ]


def _plain_cases() -> list[Case]:
    case = partial(_case, SCATTER_ELEMENTS)
    return [
        case("last_write_wins", _ROW, [[1, -1, 1]], [[7, 8, 9]], [[1, 9, 3, 4, 8]], axis=1),
        *_common_cases(SCATTER_ELEMENTS),
    ]


def _reducing_cases() -> list[Case]:
    case = partial(_case, SCATTER_ELEMENTS_V2)
    results = {"add": 9, "mul": 24, "max": 4, "min": 2, "none": 4, "None": 4}
    nan = np.nan
    return [
        *(
            case(name, [1, 2], [1, 1], [3, 4], [1, result], reduction=name)
            for name, result in results.items()
        ),
        case("default_overwrites", [1, 2], [0], [7], [7, 2]),
        case("integers_wrap", [100, 3], [0, 0], [100, 1], [-55, 3], "int8", reduction="add"),
        case("product_wraps", [65535], [0], [65535], [1], "uint16", reduction="mul"),
        case("rounds_each_time", [2048], [0, 0], [1, 1], [2048], "float16", reduction="add"),
        *(
            case(
                f"nan_in_{name}",
                [nan, 1],
                [0, 1, 1],
                [1, nan, 1],
                [nan, nan],
                reduction=name,
                differs="ONNX Runtime keeps a NaN only on one side",
            )
            for name in ("max", "min")
        ),
        case("mean", [1], [0], [1], reduction="mean", error="'max' or 'min', got 'mean'"),
        *_common_cases(SCATTER_ELEMENTS_V2, reduction="add"),
    ]


def _draw(op: Op, rng: np.random.Generator) -> Case:
    dtype, rank = str(rng.choice(feedable_types(op))), int(rng.integers(1, 5))
    shape, axis = rng.integers(1, 5, rank), int(rng.integers(-rank, rank))
    shape[-1] *= rng.choice([1, 20])
    reach = rng.integers(1, shape + 1) if rng.integers(2) else shape.copy()
    reach[axis] = rng.integers(0, 9)
    size = shape[axis] + (rng.integers(10) == 0)
    indices = rng.integers(-size, size, reach, str(rng.choice(["int32", "int64"])))
    if rng.integers(3) == 0:
        indices[...] = indices[..., :1]
    updates = random_values(rng, reach + rng.integers(0, 2, rank) * rng.integers(2), dtype)
    attrs: dict[str, Any] = {"axis": axis}
    if op is SCATTER_ELEMENTS_V2:
        attrs["reduction"] = str(rng.choice(_REDUCTIONS))
    return Case("random", op, [random_values(rng, shape, dtype), indices, updates], attrs)


_ORACLE = Oracle("ONNX Runtime's ScatterElements", _scatter_in_onnx)
PLAIN = Suite(SCATTER_ELEMENTS, _ORACLE, _plain_cases, partial(_draw, SCATTER_ELEMENTS))
REDUCING = Suite(SCATTER_ELEMENTS_V2, _ORACLE, _reducing_cases, partial(_draw, SCATTER_ELEMENTS_V2))
