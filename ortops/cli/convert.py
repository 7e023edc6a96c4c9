"""`ortops convert`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from onnx import ModelProto, TensorProto, external_data_helper

import ortops
from ortops._batch.contents import contents_of, model_inputs, readers
from ortops._batch.parsed_features import ParsedFeature, constants_of, parsed_features
from ortops._batch.record_input import spelled
from ortops.schemas import Info, nodes
from ortops.schemas.packed_edges import packed_inputs

from .terminal import print_table, tensorflow_log
from .writing import replacing, require_distinct

# Protobuf stops at 2 GiB, and the graph needs some of that.
_MOST_INLINE_BYTES = 2**31 - 2**27
_LEAST_EXTERNAL_BYTES = 1024
# At such offsets the runtime can map weights instead of reading them.
_PAGE_BYTES = 4096
_LONGEST_DEFAULT = 40


def _move_weights(tensors: Sequence[TensorProto], file: IO[bytes], location: str) -> None:
    for tensor in tensors:
        if len(data := tensor.raw_data) >= _LEAST_EXTERNAL_BYTES:
            file.write(bytes(-file.tell() % _PAGE_BYTES))
            external_data_helper.set_external_data(tensor, location, file.tell(), len(data))
            file.write(data)
            tensor.ClearField("raw_data")


def _save(model: ModelProto, file: IO[bytes], path: Path, external: bool, stack: ExitStack) -> None:
    tensors = list(constants_of(model).values())
    if external or sum(len(tensor.raw_data) for tensor in tensors) > _MOST_INLINE_BYTES:
        weights = path.with_name(f"{path.name}.data")
        _move_weights(tensors, stack.enter_context(replacing(weights)), weights.name)
    file.write(model.SerializeToString())
    file.flush()


def _if_missing(parsed: ParsedFeature) -> str:
    if parsed.required:
        return "required"
    if parsed.feature.layout != "dense" or parsed.default is None:
        return "optional"
    values = nodes.to_array(parsed.default).ravel()[:_LONGEST_DEFAULT]
    text = ", ".join(repr(v)[1:] if isinstance(v, bytes) else str(v) for v in values)
    return f"default {text[:_LONGEST_DEFAULT]}{'...' * (len(text) > _LONGEST_DEFAULT)}"


def _feature_row(parsed: ParsedFeature) -> tuple[str, ...]:
    feature = parsed.feature
    sizes = feature.shape if feature.layout in ("dense", "varlen") else (-1,)
    shape = ("steps",) * feature.is_list + tuple(None if size == -1 else size for size in sizes)
    layout = {"varlen": "padded"}.get(feature.layout, feature.layout) + " list" * feature.is_list
    key = feature.key.decode(errors="backslashreplace")
    return key, spelled(Info(feature.dtype, shape)), layout, _if_missing(parsed)


def _sections(model: ModelProto) -> dict[str, list[tuple[str, ...]]]:
    packed = {strings.name: strings.parts for strings in packed_inputs(model)}
    constants = constants_of(model)
    sections: dict[str, list[tuple[str, ...]]] = {"Inputs": []}
    for name, info in model_inputs(model).items():
        note = ""
        if info.dtype == "string":
            reading = readers(model, name)
            note = contents_of(reading).value
            note += f", packed as {' and '.join(packed[name])}" if name in packed else ""
            if features := parsed_features(reading, constants):
                sections[f"Features of {name}"] = list(dict.fromkeys(map(_feature_row, features)))
        sections["Inputs"].append((name, spelled(info), note))
    sections["Outputs"] = [(y.name, spelled(nodes.to_info(y.type))) for y in model.graph.output]
    return sections


def main(
    model: Path,
    output: Path,
    signature: str | None,
    inputs: Sequence[str] | None,
    outputs: Sequence[str] | None,
    plain_strings: bool,
    external_data: bool,
    verbose: bool,
) -> int:
    model.stat()  # Better now than after TensorFlow has started.
    require_distinct(output, model)
    with ExitStack() as stack:
        file = stack.enter_context(replacing(output))
        with tensorflow_log(verbose):
            converted = ortops.convert(
                model,
                signature=signature,
                inputs=inputs,
                outputs=outputs,
                plain_strings=plain_strings,
            )
        sections = _sections(converted)
        _save(converted, file, output, external_data, stack)
    for title, rows in sections.items():
        print(title)
        print_table(rows, indent="  ")
    external = any(tensor.external_data for tensor in constants_of(converted).values())
    print(f"Wrote {output}" + f" and {output}.data, which must stay beside it" * external)
    return 0
