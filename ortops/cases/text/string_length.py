import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.cases.ragged._drawing import pick
from ortops.schemas.text.string_length import STRING_LENGTH

from . import _texts


def _cases() -> list[Case]:
    op, characters = STRING_LENGTH, {"unit": "UTF8_CHAR"}
    return [
        Case("bytes", op, [strings(["né", "", b"\0"])], outputs=[np.array([3, 0, 1], np.int32)]),
        *(Case(name, op, [texts], characters) for name, texts in _texts.BATCHES.items()),
        Case("unknown_unit", op, [strings("a")], {"unit": "WORD"}, error="got 'WORD'"),
    ]


def _draw(rng: np.random.Generator) -> Case:
    unit = pick(rng, ["BYTE", "UTF8_CHAR"])
    return Case("random", STRING_LENGTH, [_texts.random_tensor(rng)], {"unit": unit})


LENGTH = Suite(STRING_LENGTH, tensorflow_oracle(STRING_LENGTH), _cases, _draw)
