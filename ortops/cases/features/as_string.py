from typing import Any

import numpy as np

from ortops.cases import Case, Suite, strings, tensorflow_oracle
from ortops.schemas import FLOATS, INTEGERS
from ortops.schemas.features.as_string import AS_STRING

from ._draws import random_shape, random_values

_FILLS = ("", " ", "+", "-", "0", "#")
_FLOATS = np.array([0.5, -0.0, 2.5, 1e-5, 123456.789, np.inf, -np.nan, np.nan, -1.797e308, 3e-308])


def _case(name: str, values: Any, error: str | None = None, **attrs: Any) -> Case:
    return Case(name, AS_STRING, [values], attrs, error=error)


def _cases() -> list[Case]:
    integers = np.array([-(2**63), -3, 0, 2**63 - 1])
    return [
        _case("zero_filled", np.array([7, -42]), width=4, fill="0"),
        _case("integers", integers),
        _case("unsigned", np.array([2**64 - 1, 1], np.uint64), fill="+", width=3),
        _case("floats", _FLOATS),
        _case("bools", np.array([True, False]), width=9),
        _case("strings", strings([b"a\0", b"\xff" * 5]), width=4, fill="0"),
        _case("threads", np.arange(2000, dtype=np.float32) / 7),
        *(_case(f"flag_{i}", _FLOATS, fill=f, width=9, precision=0) for i, f in enumerate(_FILLS)),
        _case("alternate_shortest", _FLOATS, fill="#", shortest=True, precision=3),
        _case("integer_precision", integers, "do not apply to int64", precision=2),
        _case("two_styles", _FLOATS, "exclude each other", scientific=True, shortest=True),
        _case("other_fill", integers, "attribute fill must be", fill="x"),
        Case(
            "too_wide",
            AS_STRING,
            [integers],
            {"width": 5000},
            error="at most 4096, got 5000",
            differs="TensorFlow has no limit",
        ),
    ]


def _draw(rng: np.random.Generator) -> Case:
    dtype = rng.choice([*INTEGERS, *FLOATS * 3, "bool", "string"])
    values = random_values(rng, dtype, random_shape(rng))
    attrs: dict[str, Any] = {"width": int(rng.integers(-4, 14)), "fill": str(rng.choice(_FILLS))}
    if "float" in dtype:
        exponents = rng.uniform(-7, 3 if dtype == "float16" else 12, values.shape)
        values = np.asarray(values.astype(float) * 10**exponents).astype(values.dtype)
        attrs["precision"] = int(rng.integers(-3, 12))
        attrs[str(rng.choice(["scientific", "shortest"]))] = bool(rng.integers(3))
    return _case("random", values, **attrs)


SUITE = Suite(AS_STRING, tensorflow_oracle(AS_STRING), _cases, _draw)
