import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.cases.ragged._drawing import ints, pick
from ortops.schemas.text.string_split import STRING_SPLIT, STRING_SPLIT_V2, STRING_STRIP

from . import _texts

_NONE, _LISTS = strings(""), strings(["a,,b;c", "", ",", "<><>x<"])
_SEPARATORS = ["", "", " ", ",", "  ", "a ", " ,.", b"\0", b"\xff\x80", "ü"]


def _split_cases() -> list[Case]:
    op = STRING_SPLIT_V2
    pieces = [np.array([[0, 0], [0, 1], [2, 0]]), strings(["a", "b", "c"]), ints(3, 2)]
    return [
        Case("words", op, [strings([" a\tb", "", "c"]), _NONE], outputs=pieces),
        *(Case(name, op, [texts, _NONE]) for name, texts in _texts.BATCHES.items()),
        Case("separator", op, [_LISTS, strings(",")]),
        Case("long_separator", op, [_LISTS, strings("<>")]),
        Case("one_split", op, [_LISTS, strings(",")], {"maxsplit": 1}),
        Case("one_split_at_space", op, [strings([" a  b c ", "a ", " "]), _NONE], {"maxsplit": 1}),
        Case("no_split", op, [_texts.SPACES, _NONE], {"maxsplit": 0}),
        Case("scalar", op, [strings("a b"), _NONE], error="input must have rank 1, got 0"),
    ]


def _old_split_cases() -> list[Case]:
    op = STRING_SPLIT
    return [
        Case("any_of_two", op, [_LISTS, strings(",;")]),
        Case("empty_pieces", op, [_LISTS, strings(",;")], {"skip_empty": False}),
        *(Case(name, op, [texts, _NONE]) for name, texts in _texts.BATCHES.items()),
    ]


def _strip_cases() -> list[Case]:
    return [
        Case("ends", STRING_STRIP, [strings([" a b\n", "\t"])], outputs=[strings(["a b", ""])]),
        *(Case(name, STRING_STRIP, [texts]) for name, texts in _texts.BATCHES.items()),
    ]


def _draw_inputs(rng: np.random.Generator) -> list[object]:
    return [_texts.random_vector(rng), strings(pick(rng, _SEPARATORS))]


SPLIT_V2 = Suite(
    STRING_SPLIT_V2,
    tensorflow_oracle(STRING_SPLIT_V2),
    _split_cases,
    lambda rng: Case(
        "random", STRING_SPLIT_V2, _draw_inputs(rng), {"maxsplit": pick(rng, [-1, -1, -2, 0, 1, 3])}
    ),
)
SPLIT = Suite(
    STRING_SPLIT,
    tensorflow_oracle(STRING_SPLIT),
    _old_split_cases,
    lambda rng: Case(
        "random", STRING_SPLIT, _draw_inputs(rng), {"skip_empty": bool(rng.integers(2))}
    ),
)
STRIP = Suite(
    STRING_STRIP,
    tensorflow_oracle(STRING_STRIP),
    _strip_cases,
    lambda rng: Case("random", STRING_STRIP, [_texts.random_tensor(rng)]),
)
