import base64
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, strings
from ortops.cases.oracles import TENSORFLOW, from_tensorflow, to_tensorflow
from ortops.schemas.example.json_example import DECODE_JSON_EXAMPLE
from ortops.schemas.nodes import Array

from . import _wire

_LIST_NAMES = {"string": "bytes", "float32": "float", "int64": "int64"}


def _in_tensorflow(texts: Array) -> Array:
    """TensorFlow's messages, encoded as we encode them: in the text's order, numbers packed."""
    import tensorflow as tf

    def normalized(text: bytes, record: bytes) -> bytes:
        message = tf.train.Example.FromString(record)
        if not message.HasField("features"):
            return b""
        keys, found = json.loads(text)["features"].get("feature") or {}, message.features.feature
        assert set(keys) == set(found)
        return _wire.example(**{key: found[key].SerializeToString() for key in keys})

    (records,) = from_tensorflow(tf.raw_ops.DecodeJSONExample(json_examples=to_tensorflow(texts)))
    return strings(list(map(normalized, texts.flat, records.flat))).reshape(texts.shape)


def _case(name: str, texts: Any, **result: Any) -> Case:
    return Case(name, DECODE_JSON_EXAMPLE, [strings(texts)], **result)


def _map(members: str) -> str:
    return '{"features": {"feature": {' + members + "}}}"


def _list(kind: str, values: str) -> str:
    return _map(f'"x": {{"{kind}List": {{"value": {values}}}}}')


def _accepted() -> Iterator[Case]:
    one = strings([_wire.example(x=_wire.ints(1, 2))])
    yield _case("numbers_and_quoted_numbers", [_list("int64", '[1, "2"]')], outputs=[one])
    yield _case("scalar", _list("float", "[1.5]"))
    yield _case("matrix", [["{}", ' {"features": null}\r\n'], ['{"features": {}}', _map("")]])
    yield _case("empty", np.empty((0, 2), object))
    yield _case("snake_case", _map('"b": {"int64_list": {}}, "a": {"bytes_list": {"value": []}}'))
    yield _case("nulls", _map('"a": null, "b": {}, "c": {"int64List": null, "floatList": {}}'))
    yield _case("escapes", _map(r'"": {}, "é\u00e9\u20ac\ud83d\ude00\n\"\\\/\u0000": {}'))
    extremes = '9223372036854775807, "-9223372036854775808", 9007199254740993'
    yield _case("integers", _list("int64", f'[{extremes}, 1.0, 1e2, "1e2", "+1", "01", -0]'))
    edges = "-0, 1e-50, 1e-400, 3.4028235e38, 100000000000000000000000, 1.0000000596046447754"
    yield _case("floats", _list("float", f'[{edges}, ".5", "NaN", "Infinity", "-Infinity", "inf"]'))
    yield _case("base64", _list("bytes", '["", "YQ", "YQ==", "YWI", "YWI=", "-_+/", "YR==", null]'))
    yield _case("loose_lists", [_list("int64", x) for x in ("1", "null", "[[1], [[2]], null]")])
    yield _case("long_list", _list("int64", str(list(range(20_000)))))
    yield _case(
        "large_exponent",
        _list("int64", "[1e18]"),
        outputs=[strings(_wire.example(x=_wire.ints(10**18)))],
        differs="TensorFlow refuses exponents in integers above 2**53",
    )


def _refused() -> Iterator[Case]:
    for name, text, error in [
        ("no_text", "", "unexpected end at byte 0"),
        ("cut_short", '{"features": {"feat', "unexpected end at byte 19"),
        ("more_text", "{} x", "unexpected 'x' at byte 3"),
        ("missing_colon", '{"é" 1}', "unexpected '1}' at byte 6"),
        ("bad_escape", r'{"\q": 1}', "unexpected '\\q\": 1}' at byte 2"),
        ("invalid_utf8", b'{"\xc3\xa9\xff": 1}', "invalid UTF-8 at byte 4"),
        ("leading_zero", _list("int64", "[01]"), "unexpected '1]}}}}}' at byte 57"),
    ]:
        yield _case(name, ["{}", text], error=f"record 1: not valid JSON: {error}")
    for name, text, error in [
        ("not_an_object", "[]", "an Example must be an object, got an array"),
        ("unknown_field", '{"context": null}', "an Example has no field 'context'"),
        ("unknown_list", _map('"x": {"intList": {}}'), "'x': a Feature has no field 'intList'"),
        ("bare_value", _map('"x": 1'), "feature 'x': a Feature must be an object, got a number"),
        ("two_lists", _map('"x": {"int64List": {}, "floatList": {}}'), "only one list"),
        ("key_twice", _map('"x": {}, "\\u0078": {}'), "feature 'x': the key comes twice"),
        ("lone_surrogate", _map('"\\ud800": {}'), "the key is not valid Unicode"),
        ("fraction", _list("int64", "[1.5]"), "feature 'x': '1.5' is not an int64"),
        ("too_large", _list("int64", "[9223372036854775808]"), "is not an int64"),
        ("too_small", _list("int64", "[-9223372036854775809]"), "is not an int64"),
        ("float_overflow", _list("float", "[1e39]"), "'1e39' is not a float32"),
        ("double_overflow", _list("float", "[1e400]"), "'1e400' is not a float32"),
        ("unquoted_nan", _list("float", "[NaN]"), "got NaN or Infinity without quotes"),
        ("boolean", _list("int64", "[true]"), "a value must be a number, got a boolean"),
        ("number_as_bytes", _list("bytes", "[1]"), "a value must be a string, got a number"),
        ("plain_text_as_bytes", _list("bytes", '["a b"]'), "'a b' is not base64"),
        ("half_padded", _list("bytes", '["YQ="]'), "'YQ=' is not base64"),
        ("one_character", _list("bytes", '["Y"]'), "'Y' is not base64"),
        ("deep", "[" * 100_000, "the JSON is nested more than 100 deep"),
    ]:
        yield _case(name, text, error=error)
    for name, text, error in [
        ("trailing_comma", '{"features": {},}', "unexpected '}' at byte 16"),
        ("single_quotes", "{'features': {}}", "not valid JSON"),
        ("hexadecimal", _list("int64", '["0x1"]'), "'0x1' is not an int64"),
    ]:
        yield _case(name, text, error=error, differs="TensorFlow accepts more than JSON")


def _random_feature(rng: np.random.Generator) -> dict[str, Any]:
    dtype = str(rng.choice(list(_LIST_NAMES)))
    values = _wire.random_values(rng, dtype, int(rng.choice([0, 1, 1, 3, 40])))
    if dtype == "string":
        encode = base64.b64encode if rng.integers(2) else base64.urlsafe_b64encode
        values = [encode(value).decode().rstrip("=" * rng.integers(2)) for value in values]
    elif rng.integers(2):
        values = list(map(str, values))
    return {_LIST_NAMES[dtype] + rng.choice(["List", "_list"]): {"value": values}}


def random_text(rng: np.random.Generator) -> str:
    keys = [f"{'é😀k'[i % 3] * rng.integers(50)}{i}" for i in range(rng.integers(6))]
    message = {"features": {"feature": {key: _random_feature(rng) for key in keys}}}
    return json.dumps(message, indent=[None, 2][rng.integers(2)], ensure_ascii=rng.random() < 0.5)


def _draw(rng: np.random.Generator) -> Case:
    texts = [random_text(rng) for _ in range(rng.integers(1, 5))]
    if rng.random() < 0.25:
        texts[-1] = texts[-1][: rng.integers(len(texts[-1]))]
    return _case("random", texts)


DECODE_JSON = Suite(
    DECODE_JSON_EXAMPLE,
    Oracle(TENSORFLOW, _in_tensorflow, refuses=True),
    lambda: [*_accepted(), *_refused()],
    _draw,
)
