import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ortops.python_ops import Array, OpError, check_output_size, implements, quoted, require
from ortops.python_ops.packing.packed_strings import pack_strings
from ortops.schemas import builtin_ops
from ortops.schemas.example.features import (
    PARSERS,
    SEQUENCE_PARSERS,
    Feature,
    features_of,
    packed_outputs_of,
)
from ortops.schemas.nodes import numpy_type, type_of

from ._records import Steps, read_record


def _check_defaults(features: Sequence[Feature], defaults: Sequence[Array]) -> None:
    defaulted = [feature for feature in features if feature.default is not None]
    require(
        len(defaults) == len(defaulted),
        f"expected {len(defaulted)} dense_defaults, got {len(defaults)}",
    )
    for feature, default in zip(defaulted, defaults, strict=True):
        must, shape = f"the default of {feature.label} must", list(default.shape)
        dtype = type_of(default)
        require(dtype == feature.dtype, f"{must} be {feature.dtype}, got {dtype}")
        if feature.layout == "varlen":
            require(default.size == 1, f"{must} be one padding value, got the shape {shape}")
        elif default.size and default.shape != feature.shape:
            raise OpError(f"{must} be empty or have the shape {list(feature.shape)}, got {shape}")


def _flat_values(feature: Feature, rows: Sequence[Steps]) -> Array:
    values = [value for steps in rows for step in steps for value in step]
    return np.array(values, numpy_type(feature.dtype))


def _sparse(feature: Feature, rows: Sequence[Steps], batched: bool) -> dict[str, Array]:
    indices = [
        (row, step, position)
        for row, steps in enumerate(rows)
        for step, values in enumerate(steps)
        for position in range(len(values))
    ]
    longest = max((len(values) for steps in rows for values in steps), default=0)
    shape = [len(rows), max(map(len, rows), default=0), longest]
    axes = [batched, feature.is_list, True]
    return {
        "indices": np.array(indices, np.int64).reshape(-1, 3)[:, axes],
        "values": _flat_values(feature, rows),
        "shape": np.array(shape, np.int64)[axes],
    }


def _ragged(feature: Feature, rows: Sequence[Steps], unbatched: Any) -> dict[str, Array]:
    inner = np.cumsum([0, *(len(values) for steps in rows for values in steps)])
    outer = np.cumsum([0, *map(len, rows)]) if feature.is_list else inner
    return {
        "values": _flat_values(feature, rows),
        "splits": np.array(outer if unbatched is None else unbatched, feature.split_type),
        "inner_splits": inner.astype(feature.split_type),
    }


def _dense(
    feature: Feature, rows: Sequence[Steps], batch: tuple[int, ...], defaults: Sequence[Array]
) -> dict[str, Array]:
    shape, dtype = feature.shape, numpy_type(feature.dtype)
    padding: Any = b"" if feature.dtype == "string" else 0
    if feature.is_list:
        shape = (max(map(len, rows), default=0), *shape)
    elif feature.layout == "varlen" and feature.default is not None:
        longest = max((len(values) for (values,) in rows), default=0)
        shape = (longest // math.prod(shape[1:]), *shape[1:])
        padding = defaults[feature.default].item()
    check_output_size(dtype, (*batch, *shape))
    padded = np.empty((len(rows), math.prod(shape)), dtype)
    padded.fill(padding)
    for row, steps in zip(padded, rows, strict=True):
        values = _flat_values(feature, [steps])
        row[: values.size] = values
    return {
        "values": padded.reshape((*batch, *shape)),
        "lengths": np.array([len(steps) for steps in rows], np.int64).reshape(batch),
    }


def parse(
    op_name: str, serialized: Array, names: Array, /, *defaults: Array, **attrs: Any
) -> list[Array]:
    features, batch = features_of(op_name, attrs), serialized.shape
    _check_defaults(features, defaults)
    packed_outputs = packed_outputs_of(features, attrs)
    require(
        names.size in (0, serialized.size),
        f"names must be empty or one for each of the {serialized.size} records, got {names.size}",
    )
    for feature in features:
        if feature.layout == "dense" and not feature.is_list:
            check_output_size(numpy_type(feature.dtype), (*batch, *feature.shape))

    records = []
    for index, record in enumerate(serialized.flat):
        try:
            records.append(read_record(op_name, record, features, defaults))
        except OpError as error:
            name = names.item(index) if names.size else b""
            raise OpError(f"record {index}{f' ({quoted(name)})' * bool(name)}: {error}") from None

    unbatched_splits = None if batch else 0 if op_name in SEQUENCE_PARSERS else ()
    results: dict[int, Array] = {}
    for column, feature in enumerate(features):
        rows = [record[column] for record in records]
        if feature.layout == "sparse":
            parts = _sparse(feature, rows, bool(batch))
        elif feature.layout == "ragged":
            parts = _ragged(feature, rows, unbatched_splits)
        else:
            parts = _dense(feature, rows, batch, defaults)
        results |= {index: parts[part] for part, index in feature.outputs.items()}
    outputs = [results[index] for index in range(len(results))]
    for index in packed_outputs:
        outputs[index], offsets, shape = pack_strings(outputs[index], terminated=True)
        outputs += [offsets, shape.astype(np.int64)]
    return outputs


for _name in PARSERS:
    implements(builtin_ops()[_name])(partial(parse, _name))
