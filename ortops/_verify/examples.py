"""Makes a random record for a feature specification."""

import math
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import numpy as np
from google.protobuf import json_format
from tensorflow.core.example import example_pb2

from ortops._batch.parsed_features import ParsedFeature
from ortops.schemas.example.features import Feature

_LISTS = {"float32": "float_list", "int64": "int64_list", "string": "bytes_list"}


class Range(Enum):
    """How far numbers stray. A model may refuse the wider ones, such as an id past its table."""

    TINY = 2
    SMALL = 10
    WIDE = 1000


#: Draws one value.
Draw = Callable[[np.random.Generator, Range], Any]


def _count(feature: Feature, rng: np.random.Generator, spread: Range) -> int:
    if feature.layout == "dense":
        return math.prod(feature.shape)
    # Many models parse a single value as a list, and refuse longer ones.
    items = 1 if spread is Range.TINY else int(rng.integers(4))
    return items * math.prod(feature.shape[1:])


def make_example(
    features: Sequence[tuple[ParsedFeature, Draw]],
    as_json: bool,
    rng: np.random.Generator,
    spread: Range,
) -> bytes:
    """A SequenceExample, which is also an Example if it has no feature lists."""
    record = example_pb2.SequenceExample()
    missing_share = rng.choice([0, 0.2, 1], p=[0.45, 0.5, 0.05])
    steps = int(rng.integers(1, 5))
    # Lists that belong together, such as ids and their weights, must be equally long.
    lengths = rng.integers(2**32) if spread is Range.SMALL else None
    required = {(p.feature.is_list, p.feature.key) for p, _ in features if p.required}
    for parsed, draw in features:
        feature, key = parsed.feature, parsed.feature.key.decode(errors="replace")
        if (feature.is_list, feature.key) not in required and rng.random() < missing_share:
            continue
        if feature.is_list:
            entries = record.feature_lists.feature_list[key].feature
            del entries[:]
            targets = [entries.add() for _ in range(steps)]
        else:
            targets = [record.context.feature[key]]
        counter = rng if lengths is None else np.random.default_rng(lengths)
        for target in targets:
            values = [draw(rng, spread) for _ in range(_count(feature, counter, spread))]
            getattr(target, _LISTS[feature.dtype]).value[:] = values
    if as_json:
        example = example_pb2.Example(features=record.context)
        return json_format.MessageToJson(example, indent=None, sort_keys=True).encode()
    return bytes(record.SerializeToString(deterministic=True))
