from functools import partial
from typing import Any

import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.cases.ragged._drawing import index_type, ints, pick
from ortops.schemas import Op
from ortops.schemas.text.unicode_coding import (
    UNICODE_DECODE,
    UNICODE_DECODE_WITH_OFFSETS,
    UNICODE_ENCODE,
)

from . import _texts

_IN, _OUT = {"input_encoding": "UTF-8"}, {"output_encoding": "UTF-8"}
_ONLY_UTF8 = "TensorFlow has other encodings"


def _repair(rng: np.random.Generator) -> dict[str, Any]:
    return {
        "errors": pick(rng, ["replace", "replace", "ignore", "strict"]),
        "replacement_char": pick(rng, [0xFFFD, 0, 63, 0x1F600]),
    }


def _decode_cases(op: Op) -> list[Case]:
    def case(name: str, texts: Any, error: str | None = None, **attrs: Any) -> Case:
        return Case(name, op, [texts], _IN | attrs, error=error)

    decoded = [ints(0, 3, 3), np.array([233, 0xFFFD, 97], np.int32), ints(0, 2, 4)]
    with_offsets = op is UNICODE_DECODE_WITH_OFFSETS
    return [
        Case("rows", op, [strings([b"\xc3\xa9\xe2\x82a", ""])], _IN, decoded[: len(op.outputs)]),
        *(case(name, texts) for name, texts in _texts.BATCHES.items()),
        case("matrix", _texts.SPACES.reshape(3, 2)),
        case("ignored", _texts.INVALID, errors="ignore"),
        case("own_replacement", _texts.INVALID, replacement_char=0),
        case("controls", _texts.NULS, replace_control_characters=True, errors="strict"),
        case("controls_ignored", _texts.NULS, replace_control_characters=True, errors="ignore"),
        Case(
            "int32_splits",
            op,
            [strings(["ab"])],
            _IN | {"Tsplits": "int32"},
            [np.array([0, 2], np.int32), np.array([97, 98], np.int32), ints(0, 1)][
                : len(op.outputs)
            ],
            differs="TensorFlow crashes" if with_offsets else None,
        ),
        case("strict", strings(["", b"ab\xff"]), "1 is not valid UTF-8 at byte 2", errors="strict"),
        case("wild_replacement", _texts.MIXED, "at most 1114111", replacement_char=0x110000),
        Case(
            "utf16",
            op,
            [_texts.MIXED],
            {"input_encoding": "UTF-16-BE"},
            error="got 'UTF-16-BE'",
            differs=_ONLY_UTF8,
        ),
    ]


def _draw_decode(op: Op, rng: np.random.Generator) -> Case:
    attrs = _IN | _repair(rng) | {"replace_control_characters": bool(rng.random() < 0.3)}
    attrs |= {"Tsplits": index_type(rng)} if op is UNICODE_DECODE else {}
    return Case("random", op, [_texts.random_tensor(rng)], attrs)


def _encode_cases() -> list[Case]:
    op = UNICODE_ENCODE
    odd = [np.array([97, 0xD800, -1, 0x110000, 0xFFFF, 0x10FFFF], np.int32), ints(0, 2, 6)]
    return [
        Case("rows", op, _texts.code_points(strings(["né", ""])), _OUT, [strings(["né", ""])]),
        *(
            Case(name, op, _texts.code_points(texts), _OUT)
            for name, texts in _texts.BATCHES.items()
        ),
        Case("replaced", op, odd, _OUT),
        Case("ignored", op, odd, _OUT | {"errors": "ignore"}),
        Case(
            "surrogate_as_replacement",
            op,
            [odd[0][2:3], ints(0, 1)],
            _OUT | {"replacement_char": 0xD800},
        ),
        Case(
            "strict", op, odd, _OUT | {"errors": "strict"}, error="input_values[1] must be a code"
        ),
        Case("short_splits", op, [odd[0], ints(0, 2)], _OUT, error="must end with 6, got 2"),
    ]


DECODE, DECODE_WITH_OFFSETS = (
    Suite(op, tensorflow_oracle(op), partial(_decode_cases, op), partial(_draw_decode, op))
    for op in (UNICODE_DECODE, UNICODE_DECODE_WITH_OFFSETS)
)
ENCODE = Suite(
    UNICODE_ENCODE,
    tensorflow_oracle(UNICODE_ENCODE),
    _encode_cases,
    lambda rng: Case("random", UNICODE_ENCODE, _texts.random_code_points(rng), _OUT | _repair(rng)),
)
