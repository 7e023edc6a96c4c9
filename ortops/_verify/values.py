"""Random values for one tensor of a model, drawn from what the nodes that read it look for."""

import base64
import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import tensorflow as tf

from ortops._batch.contents import Contents, decoders, readers
from ortops._batch.parsed_features import constants_of, parsed_features
from ortops.schemas import Info, nodes, tables
from ortops.schemas.features.encode_features import ENCODE_FEATURES, columns_of
from ortops.schemas.graphs import all_graphs

from .examples import Draw, Range, make_example

_UNKNOWN_WORDS = ["", "unseen", "Never seen!", "naïve", "ΟΔΟΣ", "東京", "😀", "42", "a\0b", " "]
_TOKENIZERS = ("StringSplit", "UnicodeDecode", "UnicodeScript")


class ModelValues:
    """Looks at the nodes behind a model's tensors."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self._model = model
        self._constants = constants_of(model)
        self._infos: Mapping[str, Info] = {
            value.name: nodes.to_info(value.type)
            for graph in all_graphs(model.graph)
            for value in (*graph.input, *graph.value_info, *graph.output)
        }
        self._table_keys = functools.cache(self._read_keys)

    def _read_keys(self, name: str) -> list[bytes]:
        return list(tables.read_table(nodes.to_array(self._constants[name])))

    def _vocabulary(self, dtype: str, keys: str, table: str) -> Sequence[Any]:
        entries = self._table_keys(table) if table in self._constants else []
        if self._infos.get(keys, Info("string")).dtype == "string":
            return entries if dtype == "string" else []
        return np.frombuffer(b"".join(entries), "<i8").tolist() if "int" in dtype else []

    def _known(
        self, name: str, dtype: str, reading: Sequence[onnx.NodeProto]
    ) -> Iterator[Sequence[Any]]:
        """Each vocabulary, list of boundaries, or set of strings that the values are held to."""
        derived = {name, *(output for node in reading for output in node.output)}
        for node in reading:
            constants = [self._constants[name] for name in node.input if name in self._constants]
            if node.op_type == "LookupTableFind":
                yield self._vocabulary(dtype, *node.input)
            elif node.op_type == "EncodeFeatures":
                attrs = nodes.read_attrs(ENCODE_FEATURES, node.attribute)
                columns = (inputs for _, inputs in columns_of(attrs, node.input))
                for inputs in (each for each in columns if each["values"] in derived):
                    yield self._vocabulary(dtype, inputs["values"], inputs.get("table", ""))
                    if dtype != "string" and inputs.get("boundaries") in self._constants:
                        yield nodes.to_array(self._constants[inputs["boundaries"]]).tolist()
            elif node.op_type == "Equal" and dtype == "string":
                yield from (list(constant.string_data) for constant in constants)
            elif dtype != "string":
                yield from (list(a.floats) for a in node.attribute if a.name == "boundaries")

    def _raw_size(self, node: onnx.NodeProto) -> int:
        """How many bytes a DecodeRaw wants, going by the shape that its result is given."""
        width = nodes.numpy_type(self._infos[node.output[0]].dtype).itemsize
        for reader in readers(self._model, node.output[0]):
            if reader.op_type == "Reshape" and reader.input[1] in self._constants:
                shape = nodes.to_array(self._constants[reader.input[1]]).tolist()
                return width * int(math.prod(size for size in shape if size > 0))
        return width * 16

    def _encoded(self, contents: Contents, node: onnx.NodeProto) -> Draw:
        if contents is Contents.IMAGES:
            return _image
        if contents is Contents.BYTES:
            size = self._raw_size(node)
            # Bytes below 64 make a small finite float, whatever its width.
            return lambda rng, _: rng.integers(64, size=size, dtype=np.uint8).tobytes()
        if node.op_type == "DecodeBase64":
            inner = self.draw(node.output[0], "string")
            return lambda rng, spread: base64.urlsafe_b64encode(inner(rng, spread))
        reading = readers(self._model, node.input[0])
        features = [
            (parsed, self.draw(parsed.values, parsed.feature.dtype))
            for parsed in parsed_features(reading, self._constants)
        ]
        return functools.partial(make_example, features, contents is Contents.JSON)

    def draw(self, name: str, dtype: str) -> Draw:
        """Draws one element of the tensor `name`."""
        reading = readers(self._model, name)
        known = [values for values in self._known(name, dtype, reading) if values]
        if dtype != "string":
            return functools.partial(_number, dtype, known)
        op_types = {node.op_type for node in reading}
        if decoding := decoders(reading):
            return self._encoded(*decoding[0])
        if "StringToNumber" in op_types:
            return lambda rng, spread: b"%d" % rng.integers(spread.value)
        if any(op_type.startswith(_TOKENIZERS) for op_type in op_types):
            return lambda rng, _: b" ".join(_word(known, rng) for _ in range(rng.integers(12)))
        return lambda rng, _: _word(known, rng)


def _pick(items: Sequence[Any], rng: np.random.Generator) -> Any:
    return items[int(rng.integers(len(items)))]


def _word(known: Sequence[Sequence[bytes]], rng: np.random.Generator) -> bytes:
    chance = rng.random()
    if chance < 0.15:
        return bytes(_pick(_UNKNOWN_WORDS, rng).encode())
    if known and chance < 0.9:
        return bytes(_pick(_pick(known, rng), rng))
    return b"word%d" % rng.integers(10_000)


def _number(
    dtype: str, known: Sequence[Sequence[float]], rng: np.random.Generator, spread: Range
) -> float:
    if dtype == "bool":
        return rng.random() < 0.5
    if known and spread is not Range.TINY and rng.random() < 0.6:
        number = _pick(_pick(known, rng), rng)
    else:
        number = rng.uniform(-100 if spread is Range.WIDE else 0, spread.value)
    if "float" in dtype:
        return float(number)
    limits = np.iinfo(dtype)
    return int(min(max(number, limits.min), limits.max))


def _image(rng: np.random.Generator, _: Range) -> bytes:
    smooth = tf.image.resize(rng.uniform(0, 255, (4, 4, 3)), rng.integers(24, 97, 2).tolist())
    return bytes(tf.io.encode_jpeg(tf.cast(smooth, tf.uint8)).numpy())
