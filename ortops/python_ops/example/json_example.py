import base64
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ortops import _example_messages as messages
from ortops.python_ops import Array, OpError, implements, quoted, require
from ortops.schemas.example.json_example import DECODE_JSON_EXAMPLE

from ._json_text import Members, Number, describe, load

_LISTS = {
    name: field
    for field in messages.LIST_FIELDS.values()
    for name in (field, field.replace("_list", "List"))
}
_INTEGER = re.compile(rb"([+-]?)0*(\d{1,19})")
_DECIMAL = re.compile(rb"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_NOT_FINITE = re.compile(rb"[+-]?(nan|inf|infinity)", re.IGNORECASE)
_BASE64 = re.compile(rb"([\w+/-]{4})*([\w+/-]{2}(==)?|[\w+/-]{3}=?)?")


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _members(value: Any, what: str) -> Members:
    require(isinstance(value, Members), f"{what} must be an object, got {describe(value)}")
    return Members(value)


def _fields(value: Any, what: str, names: Iterable[str]) -> Iterator[tuple[str, Any]]:
    for name, item in _members(value, what):
        require(name in names, f"{what} has no field {quoted(_utf8(name))}")
        if item is not None:
            yield name, item


def _int64(text: bytes) -> int:
    number: float = 0.5
    if match := _INTEGER.fullmatch(text):
        number = int(match[1] + match[2])
    elif _DECIMAL.fullmatch(text):
        number = float(text)
    require(number % 1 == 0 and -(2**63) <= number < 2**63, f"{quoted(text)} is not an int64")
    return int(number)


def _float32(text: bytes) -> float:
    finite = _DECIMAL.fullmatch(text) and np.isfinite(np.float32(float(text)))
    require(finite or _NOT_FINITE.fullmatch(text), f"{quoted(text)} is not a float32")
    return float(np.float32(float(text)))


def _bytes(text: bytes) -> bytes:
    require(_BASE64.fullmatch(text), f"{quoted(text)} is not base64")
    return base64.urlsafe_b64decode(text + b"==")


def _values(value: Any, field: str) -> Iterator[Any]:
    is_bytes = field == "bytes_list"
    if isinstance(value, list):
        for item in value:
            yield from _values(item, field)
    elif value is None:
        yield b"" if is_bytes else 0
    elif type(value) is str or (type(value) is Number and not is_bytes):
        yield (_bytes if is_bytes else _float32 if field == "float_list" else _int64)(_utf8(value))
    else:
        expected = "a string" if is_bytes else "a number"
        raise OpError(f"a value must be {expected}, got {describe(value)}")


def _feature(value: Any) -> Any:
    feature = messages.Feature()
    for name, item in _fields(Members() if value is None else value, "a Feature", _LISTS):
        require(not feature.WhichOneof("kind"), "a Feature may hold only one list")
        target = getattr(feature, _LISTS[name])
        target.SetInParent()
        for _, values in _fields(item, "a list", ["value"]):
            target.value.extend(_values(values, _LISTS[name]))
    return feature


def _entries(features: Any) -> Iterator[tuple[str, Any]]:
    for _, members in _fields(features, "features", ["feature"]):
        seen = set()
        for key, value in _members(members, "feature"):
            try:
                require(not re.search("[\ud800-\udfff]", key), "the key is not valid Unicode")
                require(key not in seen, "the key comes twice")
                seen.add(key)
                yield key, _feature(value)
            except OpError as error:
                raise OpError(f"feature {quoted(_utf8(key))}: {error}") from None


def _example(text: bytes) -> bytes:
    maps = [list(_entries(item)) for _, item in _fields(load(text), "an Example", ["features"])]
    return messages.serialize_example(pair for pairs in maps for pair in pairs) if maps else b""


@implements(DECODE_JSON_EXAMPLE)
def decode_json_example(json_examples: Array) -> Array:
    results = np.empty(json_examples.size, object)
    for index, text in enumerate(json_examples.flat):
        try:
            results[index] = _example(text)
        except OpError as error:
            raise OpError(f"record {index}: {error}") from None
    return results.reshape(json_examples.shape)
