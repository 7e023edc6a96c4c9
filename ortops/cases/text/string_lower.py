import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.schemas.text.string_lower import STRING_LOWER

from . import _texts

_UTF8 = {"encoding": "utf-8"}


def _cases() -> list[Case]:
    op = STRING_LOWER
    return [
        Case("ascii", op, [strings(["ÀB", "@AZ["])], outputs=[strings(["Àb", "@az["])]),
        *(Case(name, op, [texts]) for name, texts in _texts.BATCHES.items()),
        *(
            Case(f"{name}_as_utf8", op, [texts], _UTF8)
            for name, texts in _texts.BATCHES.items()
            if name != "nuls"
        ),
        Case("final_sigma", op, [strings(["ΔΣ ΔΣΔ Σ ΔΣ.Δ ʰΣ ΔʰΣʰ ΣΣ", b"A\xff\xce\xa3"])], _UTF8),
        Case("lengths_change", op, [strings("İȺẞ\u212a")], _UTF8),
        Case(
            "nuls_as_utf8",
            op,
            [strings("À\0B")],
            _UTF8,
            [strings("à\0b")],
            differs="TensorFlow drops all from the first NUL on",
        ),
        Case("other_encoding", op, [strings("a")], {"encoding": "latin-1"}, error="got 'latin-1'"),
    ]


def _draw(rng: np.random.Generator) -> Case:
    texts = _texts.random_tensor(rng)
    if rng.random() < 0.3:
        return Case("random", STRING_LOWER, [texts])
    without_nuls = strings([text.replace(b"\0", b"") for text in texts.flat]).reshape(texts.shape)
    return Case("random", STRING_LOWER, [without_nuls], _UTF8)


LOWER = Suite(STRING_LOWER, tensorflow_oracle(STRING_LOWER), _cases, _draw)
