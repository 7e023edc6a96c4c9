from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, strings
from ortops.cases.oracles import from_tensorflow, to_tensorflow
from ortops.cases.ragged._drawing import ints
from ortops.schemas.nodes import Array
from ortops.schemas.text.unicode_script import (
    UNICODE_SCRIPT_TOKENIZE_STRINGS,
    UNICODE_SCRIPT_TOKENIZE_WITH_OFFSETS,
)

from . import _texts

_MODES = {"": {"keep_whitespace": False}, "_with_whitespace": {"keep_whitespace": True}}


def _code_points_oracle(values: Array, splits: Array, **attrs: Any) -> list[Array]:
    from tensorflow_text.python.ops.unicode_script_tokenizer import gen_unicode_script_tokenizer

    tokenize = gen_unicode_script_tokenizer.unicode_script_tokenize_with_offsets
    return from_tensorflow(tokenize(to_tensorflow(values), to_tensorflow(splits), **attrs))


def _strings_oracle(texts: Array, **attrs: Any) -> list[Array]:
    import tensorflow_text

    tokenizer = tensorflow_text.UnicodeScriptTokenizer(**attrs)
    results = tokenizer.tokenize_with_offsets(to_tensorflow(texts.ravel()))
    return from_tensorflow([*(result.values for result in results), results[0].row_splits])


def _code_point_cases() -> list[Case]:
    op, letters = UNICODE_SCRIPT_TOKENIZE_WITH_OFFSETS, np.array([97, 32, 98], np.int32)
    out_of_range = np.array([97, -1, 0x110000, 0x378, 0xD800, 32, -(2**31)], np.int32)
    return [
        Case(
            "gap_in_a_token",
            op,
            _texts.code_points(strings(["a$ 5", "b"])),
            outputs=[
                np.array([97, 36, 53, 98], np.int32),
                ints(0, 1, 3, 4),
                ints(0, 1, 0),
                ints(1, 4, 1),
                ints(0, 2, 3),
            ],
        ),
        *(
            Case(name + mode, op, _texts.code_points(texts), attrs)
            for name, texts in _texts.BATCHES.items()
            for mode, attrs in _MODES.items()
        ),
        Case("int32_splits", op, _texts.code_points(_texts.MIXED, "int32")),
        Case("out_of_range", op, [out_of_range, ints(0, 1, 7)]),
        Case("splits_cover_a_part", op, [letters, ints(1, 2, 3)]),
        Case("empty_splits", op, [letters, ints()], error="input_splits must not be empty"),
        Case("negative_splits", op, [letters, ints(-1, 3)], error="start with 0 or more, got -1"),
        Case("decreasing_splits", op, [letters, ints(0, 9, 3)], error="row 1 runs from 9 to 3"),
        Case("splits_too_far", op, [letters, ints(0, 4)], error="end with 3 or less, got 4"),
    ]


def _string_cases() -> list[Case]:
    op = UNICODE_SCRIPT_TOKENIZE_STRINGS
    return [
        Case(
            "bytes_as_offsets",
            op,
            [strings(["né $ 5", ""])],
            outputs=[strings(["né", "$5"]), ints(0, 4), ints(3, 7), ints(0, 2, 2)],
        ),
        *(
            Case(name + mode, op, [texts], attrs)
            for name, texts in _texts.BATCHES.items()
            for mode, attrs in _MODES.items()
        ),
        Case("matrix", op, [_texts.SPACES.reshape(2, 3)]),
    ]


def _mode(rng: np.random.Generator) -> dict[str, bool]:
    return {"keep_whitespace": bool(rng.random() < 0.3)}


CODE_POINTS = Suite(
    UNICODE_SCRIPT_TOKENIZE_WITH_OFFSETS,
    Oracle("tensorflow-text", _code_points_oracle),
    _code_point_cases,
    lambda rng: Case(
        "random", UNICODE_SCRIPT_TOKENIZE_WITH_OFFSETS, _texts.random_code_points(rng), _mode(rng)
    ),
)
STRINGS = Suite(
    UNICODE_SCRIPT_TOKENIZE_STRINGS,
    Oracle("tensorflow-text", _strings_oracle),
    _string_cases,
    lambda rng: Case(
        "random", UNICODE_SCRIPT_TOKENIZE_STRINGS, [_texts.random_tensor(rng)], _mode(rng)
    ),
)
