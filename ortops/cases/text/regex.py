from typing import Any

import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.cases.ragged._drawing import pick
from ortops.schemas.nodes import Array
from ortops.schemas.text.regex import STATIC_REGEX_FULL_MATCH, STATIC_REGEX_REPLACE

from . import _texts

#: What Keras strips from text.
_PUNCTUATION = rb'[!"#$%&()\*\+,-\./:;<=>?@\[\\\]^_`{|}~\']'
#: Single classes of ASCII, near misses of such, and others.
_PATTERNS = [
    *(_PUNCTUATION, rb"[\s\d]", rb"[a-z]", b"[\0,]"),
    *(rb"[^a-z]", rb"[\S]", rb"[a][b]", rb"[]a]", rb"[a]|[ ]", "[aü]".encode(), rb"[\x{fc}]"),
    *(rb"", rb"a*", rb"\b", rb"^.|.$", rb"\p{Han}+", rb"(?i)(fox)|the", rb"(?s).*", rb"\s+"),
]


def _replace(
    name: str, texts: Array, pattern: bytes, rewrite: bytes, every: bool = True, **rest: Any
) -> Case:
    attrs = {"pattern": pattern, "rewrite": rewrite, "replace_global": every}
    return Case(name, STATIC_REGEX_REPLACE, [texts], attrs, **rest)


def _replace_cases() -> list[Case]:
    text, ignored = strings(["a-b c-d"]), "TensorFlow leaves out what it cannot rewrite"
    return [
        _replace("groups", text, rb"(\w)-(\w)", rb"\2\1", outputs=[strings(["ba dc"])]),
        *(_replace(name, texts, _PUNCTUATION, b"") for name, texts in _texts.BATCHES.items()),
        _replace("first_only", text, rb"[-]", b"+", every=False),
        _replace("backslash_and_whole_match", text, rb"[ac]", rb"\\\0"),
        _replace("group_without_a_match", text, rb"(a)|b", rb"<\1>"),
        _replace("empty_matches", _texts.INVALID, rb"a*", b"-"),
        _replace(
            "bad_pattern", text, b"(a", b"", error="'(a' is not a regular expression: 'missing )"
        ),
        _replace("missing_group", text, b"(a)", rb"\2", error="at most 1", differs=ignored),
        _replace("stray_backslash", text, b"a", rb"\n", error="a backslash only", differs=ignored),
        _replace(
            "too_much_text",
            *(strings([bytes(2**20)]), b"", bytes(2**12)),
            error="above the limit",
            differs="TensorFlow has no such limit",
        ),
    ]


def _draw_replace(rng: np.random.Generator) -> Case:
    rewrite = pick(rng, [b"", b" ", b"\xff\0", rb"(\0)"])
    return _replace(
        "random", _texts.random_tensor(rng), pick(rng, _PATTERNS), rewrite, rng.random() < 0.8
    )


def _match_cases() -> list[Case]:
    op, digits = STATIC_REGEX_FULL_MATCH, {"pattern": rb"\d+"}
    return [
        Case("digits", op, [strings(["42", "4x", ""])], digits, [np.array([True, False, False])]),
        *(Case(name, op, [texts], {"pattern": b".*"}) for name, texts in _texts.BATCHES.items()),
        Case(
            "bad_pattern", op, [strings("a")], {"pattern": b"a**"}, error="not a regular expression"
        ),
    ]


REPLACE = Suite(
    STATIC_REGEX_REPLACE, tensorflow_oracle(STATIC_REGEX_REPLACE), _replace_cases, _draw_replace
)
FULL_MATCH = Suite(
    STATIC_REGEX_FULL_MATCH,
    tensorflow_oracle(STATIC_REGEX_FULL_MATCH),
    _match_cases,
    lambda rng: Case(
        "random",
        STATIC_REGEX_FULL_MATCH,
        [_texts.random_tensor(rng)],
        {"pattern": pick(rng, _PATTERNS)},
    ),
)
