"""What `ortops run` writes, read back by Python's own JSON parser."""

import base64
import json

import numpy as np
import pytest

from ortops._batch.json_lines import json_lines
from ortops.cases import strings

TEXTS = [b"", b"plain", b'",', b'a","b', b"],[", b"\\u0000", b"\\", b"%b\n", "é😀".encode()]
SHAPES = [(1,), (5,), (5, 1), (4, 3), (3, 1, 2), (2, 3, 2, 2), (3, 0), (2, 2, 0), (2, 0, 2)]


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def read_back(lines, name, like):
    def restore(value):
        if isinstance(value, list):
            return [restore(item) for item in value]
        if like.dtype != object:
            return float(value) if isinstance(value, str) else value
        return base64.b64decode(value["b64"]) if isinstance(value, dict) else value.encode()

    rows = [json.loads(line, parse_constant=refuse)[name] for line in lines.split(b"\n")[:-1]]
    return np.array(restore(rows), like.dtype)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_value_survives(shape):
    rng = np.random.default_rng(len(shape))

    def any_bits(dtype):
        return np.frombuffer(rng.bytes(np.prod(shape) * np.dtype(dtype).itemsize), dtype)

    dtypes = ["int8", "uint16", "int32", "int64", "uint64", "float16", "float32", "float64"]
    for _ in range(20):
        outputs = {dtype: any_bits(dtype).reshape(shape) for dtype in dtypes} | {
            "bool": rng.random(shape) < 0.5,
            "odd floats": rng.choice(np.float32([np.nan, np.inf, -np.inf, -0.0, 1e-45]), shape),
            "transposed": rng.random(shape[::-1]).T,
            '"text"': rng.choice(strings(TEXTS), shape),
            "binary": rng.choice(strings([*TEXTS, b"\0", b"\xff", b"\xc3", b"\xa9"]), shape),
        }
        lines = json_lines(outputs)
        for name, array in outputs.items():
            np.testing.assert_equal(read_back(lines, name, array).tolist(), array.tolist())


def test_spelling():
    outputs = {
        "f": np.float32([[0.1, np.nan], [-np.inf, 2]]),
        "i": np.array([2**63 - 1, -(2**63)]),
        "s": strings(["é", b"\xff"]),
    }
    assert json_lines(outputs).decode().splitlines() == [
        '{"f":[0.1,"NaN"],"i":9223372036854775807,"s":"é"}',
        '{"f":["-Infinity",2.0],"i":-9223372036854775808,"s":{"b64":"/w=="}}',
    ]
