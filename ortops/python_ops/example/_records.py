"""Reads the values of the wanted features from one record."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from google.protobuf.message import DecodeError

from ortops import _example_messages as messages
from ortops.python_ops import Array, OpError, require
from ortops.schemas.example.features import SEQUENCE_PARSERS, Feature
from ortops.schemas.example.parsers import RECORD_BYTES

#: One feature of one record: the values of each step. Only a feature list can have other than one.
Steps: TypeAlias = list[list[Any]]

_TYPES = {field: dtype for dtype, field in messages.LIST_FIELDS.items()}
_REPR_HINT = (
    "; it looks like the repr of a bytes object, which is what onnxruntime makes of bytes in a "
    "string input: use ortops.InferenceSession or a packed input"
)


def _maps(op_name: str, record: bytes) -> list[dict[bytes, Sequence[bytes]]]:
    """The pieces of each feature by its key, and for a SequenceExample those of each list."""
    require(
        len(record) <= RECORD_BYTES.value,
        f"its {len(record)} bytes are above the limit of {RECORD_BYTES.value}",
    )
    is_sequence = op_name in SEQUENCE_PARSERS
    try:
        if op_name == "ParseSingleSequenceExample":
            messages.SequenceExample.FromString(record)
        if is_sequence:
            outline = messages.SequenceOutline.FromString(record)
            maps = [outline.features, outline.feature_lists]
        else:
            maps = [messages.ExampleOutline.FromString(record).features]
    except DecodeError:
        hint = _REPR_HINT if record.startswith((b"b'", b'b"')) else ""
        raise OpError(
            f"the {'Sequence' * is_sequence}Example is truncated or corrupt{hint}"
        ) from None
    return [{entry.key: entry.value for entry in entries.entry} for entries in maps]


def _merged(message: Any, pieces: Sequence[bytes], feature: Feature) -> Any:
    try:
        for piece in pieces:
            message.MergeFromString(piece)
    except DecodeError:
        raise OpError(f"{feature.label} is truncated or corrupt") from None
    return message


def _values(message: Any, feature: Feature, label: str) -> list[Any]:
    field = message.WhichOneof("kind")
    if field and _TYPES[field] != feature.dtype:
        raise OpError(f"{label} must hold {feature.dtype} values, got {_TYPES[field]}")
    values = list(getattr(message, field).value) if field else []
    if feature.layout == "dense" and len(values) != (size := math.prod(feature.shape)):
        raise OpError(f"{label} must hold {size} value{'s' * (size != 1)}, got {len(values)}")
    if feature.layout == "varlen" and len(values) % (size := math.prod(feature.shape[1:])):
        raise OpError(f"{label} must hold a multiple of {size} values, got {len(values)}")
    return values


def _list_steps(feature: Feature, pieces: Sequence[bytes] | None) -> Steps:
    required = feature.layout == "dense" and not feature.allow_missing
    require(pieces is not None or not required, f"{feature.label} is required but missing")
    steps = _merged(messages.FeatureList(), pieces or (), feature).feature
    return [_values(step, feature, f"step {i} of {feature.label}") for i, step in enumerate(steps)]


def read_record(
    op_name: str, record: bytes, features: Sequence[Feature], defaults: Sequence[Array]
) -> list[Steps]:
    maps = _maps(op_name, record)

    def read(feature: Feature) -> Steps:
        pieces = maps[feature.is_list].get(feature.key)
        if feature.is_list:
            return _list_steps(feature, pieces)
        message = _merged(messages.Feature(), pieces or (), feature)
        present = pieces is not None if op_name in SEQUENCE_PARSERS else message.WhichOneof("kind")
        if present or feature.layout != "dense" or feature.default is None:
            return [_values(message, feature, feature.label)]
        require(defaults[feature.default].size, f"{feature.label} is required but missing")
        return [defaults[feature.default].ravel().tolist()]

    return [read(feature) for feature in features]
