"""Input layers: all the per-feature chains behind a concatenation or a sum become one node."""

from collections.abc import Sequence

import numpy as np

from ...schemas.features.encode_features import COUNTS, ENCODE_FEATURES, attrs_of
from ...schemas.nodes import Array
from ..columns import ENCODERS, Plan, column_of, encoded, is_private, row_size
from ..emitter import Emitter
from ..graph import Node, Value
from ..registry import fuses

#: A matrix product is spared its one-hot columns if that saves this many multiplications a row.
_WORTH_SPARING = 8192


def _emit(out: Emitter, plans: Sequence[Plan], combine: str = "concat") -> Value:
    inputs = [plan.inputs[name] for plan in plans for name in plan.column.inputs]
    attrs = attrs_of([plan.column for plan in plans])
    return out.op(ENCODE_FEATURES, *inputs, **attrs, combine=combine)[0]


def _is_matrix(value: Value) -> bool:
    return (value.dtype, value.rank) == ("float32", 2)


def _side_by_side(value: Value) -> list[Value] | None:
    """The matrices that were joined into this one, through nested concatenations."""
    node = value.made_by("ConcatV2")
    if not (
        node and _is_matrix(value) and (node.inputs[-1].equals(1) or node.inputs[-1].equals(-1))
    ):
        return None
    if not all(map(_is_matrix, node.inputs[:-1])):
        return None
    return [
        x for part in node.inputs[:-1] for x in (is_private(part) and _side_by_side(part)) or [part]
    ]


def _any_work(plans: Sequence[Plan]) -> bool:
    return any(plan.column.encoding != "copy" for plan in plans)


@fuses("ConcatV2")
def input_layer(out: Emitter, node: Node) -> Value | None:
    plans = [column_of(part) for part in _side_by_side(node.outputs[0]) or ()]
    return _emit(out, plans) if _any_work(plans) else None


@fuses("AddN")
def linear_model(out: Emitter, node: Node) -> Value | None:
    plans = [column_of(term) for term in node.inputs] if all(map(_is_matrix, node.inputs)) else []
    return _emit(out, plans, "add") if _any_work(plans) else None


@fuses(*ENCODERS)
def lone_column(out: Emitter, node: Node) -> Value | None:
    result, plan = node.outputs[0], encoded(node)
    if not plan or (node.op == "GatherV2" and plan.column.mapping == "none"):
        return None
    if result.rank == 2:
        return _emit(out, [plan])
    if not row_size(result) or not result.shape:
        return None
    return out.onnx("Reshape", _emit(out, [plan]), np.array([-1, *result.shape[1:]]))


def _as_embedding(plan: Plan, weights: Array) -> Plan | None:
    """Counts times a matrix are a sum of its rows."""
    is_single = plan.column.layout == "dense" and row_size(plan.inputs["values"]) == 1
    if plan.column.encoding not in COUNTS or (plan.column.encoding != "count" and not is_single):
        return None
    # A count of 0 times infinity is NaN.
    return plan.changed({"matrix": weights}, encoding="sum") if np.isfinite(weights).all() else None


@fuses("MatMul")
def product_of_one_hots(out: Emitter, node: Node) -> Value | None:
    features, matrix = node.inputs
    if matrix.constant is None or node.attrs["transpose_a"] or node.attrs["transpose_b"]:
        return None
    if not (_is_matrix(features) and is_private(features)):
        return None
    parts = _side_by_side(features) or [features]
    widths = [row_size(part) or 0 for part in parts]
    if 0 in widths:
        return None
    embedded, others = [], []
    for part, weights in zip(parts, np.split(matrix.constant, np.cumsum(widths)[:-1]), strict=True):
        plan = column_of(part)
        if embedding := _as_embedding(plan, weights):
            embedded.append(embedding)
        else:
            others.append((plan, weights))
    if sum(plan.inputs["matrix"].size for plan in embedded) < _WORTH_SPARING:
        return None
    total = _emit(out, embedded, "add")
    if not others:
        return total
    rest = _emit(out, [plan for plan, _ in others])
    return out.onnx("Gemm", rest, np.concatenate([weights for _, weights in others]), total)
