"""Random features and records, in the encodings that TensorFlow reads as protobuf does."""

import math
from collections.abc import Iterator

import numpy as np

from ortops.cases import Case
from ortops.schemas import Op
from ortops.schemas.example.features import SEQUENCE_PARSERS

from . import _wire
from ._specs import Spec, parser_case

_TYPES = ("float32", "int64", "string")
_SHAPES = ((), (), (1,), (3,), (2, 2), (-1,), (-1, 2))


def _key(rng: np.random.Generator, number: int) -> str:
    return f"{'k' * rng.choice([0, 3, 8, 20])}{number}{'_' * rng.choice([0, 0, 7, 9, 130])}"


def random_specs(rng: np.random.Generator, op: Op) -> Iterator[Spec]:
    is_sequence = op.name in SEQUENCE_PARSERS
    layouts = ["sparse", "dense", "dense", "ragged"][: 3 + op.name.endswith("V2")]
    for number in range(rng.integers(1, 9)):
        layout, dtype = str(rng.choice(layouts)), str(rng.choice(_TYPES))
        is_list = is_sequence and bool(rng.integers(2))
        shape = _SHAPES[rng.integers(len(_SHAPES) - 2 * is_sequence)] if layout == "dense" else ()
        default_shape = () if -1 in shape else shape if rng.integers(4) else (0,)
        default = _wire.random_values(rng, dtype, math.prod(default_shape))
        yield Spec(
            _key(rng, number),
            layout,
            dtype,
            shape,
            np.array(default, object).reshape(default_shape),
            is_list,
            str(rng.choice(["int32", "int64"])),
            is_list and layout == "dense" and bool(rng.integers(2)),
        )


def _feature(rng: np.random.Generator, spec: Spec, fault_rate: float) -> bytes:
    count = abs(math.prod(spec.shape))
    if spec.layout != "dense" or -1 in spec.shape:
        count *= int(rng.choice([0, 1, 1, 2, 3, 9, 70]))
    count += rng.random() < fault_rate
    dtype = str(rng.choice(_TYPES)) if rng.random() < fault_rate else spec.dtype
    return _wire.feature(dtype, _wire.random_values(rng, dtype, count), rng.random() < 0.8)


def random_record(rng: np.random.Generator, specs: list[Spec], fault_rate: float) -> bytes:
    maps: list[dict[str, bytes]] = [{}, {}]
    for index in rng.permutation(len(specs)):
        spec = specs[index]
        optional = spec.allow_missing if spec.is_list else np.size(spec.default) > 0
        if rng.random() < (0.25 if optional or spec.layout != "dense" else fault_rate):
            continue
        features = [
            _feature(rng, spec, fault_rate) for _ in range(rng.integers(4) if spec.is_list else 1)
        ]
        maps[spec.is_list][spec.key] = _wire.steps(*features) if spec.is_list else features[0]
        if rng.random() < 0.2:
            maps[0][_key(rng, 99)] = _wire.ints(1)
    return _wire.example(**maps[0]) + (_wire.feature_lists(**maps[1]) if maps[1] else b"")


def draw(op: Op, rng: np.random.Generator) -> Case:
    specs = list(random_specs(rng, op))
    batched = bool(rng.choice(op.inputs[0].ranks))
    count = int(rng.choice([1, 2, 5, 19])) if batched else 1
    fault_rate = 0.1 / count if rng.random() < 0.3 else 0
    records = [random_record(rng, specs, fault_rate) for _ in range(count)]
    return parser_case("random", op, records if batched else records[0], specs)
