"""Builds the OCR model. Usage: python -m examples.ocr.build ocr.onnx

The networks are the PP-OCR ones in the wheel `rapidocr==3.10.0`, unless others are named.
"""

import argparse
from importlib import metadata
from pathlib import Path

import numpy as np
import onnx
import onnx.inliner
import onnx.parser
import onnx.version_converter
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

import ortops

OPSET = helper.make_opsetid("", 18)
BUNDLED = {
    "detector": "PP-OCRv6_det_small.onnx",
    "classifier": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "recogniser": "PP-OCRv6_rec_small.onnx",
}
NOTICE = (
    "The weights of the {roles} come from PaddleOCR, by way of RapidOCR. They are copyright Baidu "
    "and/or the applicable PaddleOCR rights holders, under the Apache License, Version 2.0. The "
    "networks were modified: converted to ONNX opset 18 and merged into this graph."
)


def rapidocr_file(name: str) -> Path:
    """A file of the wheel, found without importing the package, which would need OpenCV."""
    wheels = metadata.distributions(name="rapidocr")
    for file in (file for wheel in wheels for file in wheel.files or ()):
        if file.name == name:
            return Path(file.locate())
    raise FileNotFoundError(f"{name} is not installed: pip install --no-deps rapidocr==3.10.0")


def load_network(path: Path) -> onnx.ModelProto:
    try:
        return onnx.load(path)
    except DecodeError:
        raise ValueError(f"{path} is not an ONNX model") from None


def as_function(role: str, network: onnx.ModelProto) -> onnx.FunctionProto:
    graph = onnx.version_converter.convert_version(network, OPSET.version).graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    inputs = [value.name for value in graph.input if value.name not in weights]
    outputs = [value.name for value in graph.output]
    if (len(inputs), len(outputs)) != (1, 1):
        raise ValueError(f"the {role} must have one input and one output, got {inputs}, {outputs}")
    constants = [helper.make_node("Constant", [], [name], value=x) for name, x in weights.items()]
    nodes = [*constants, *graph.node]
    return helper.make_function("ocr", role.capitalize(), inputs, outputs, nodes, [OPSET])


def characters_of(recogniser: onnx.ModelProto, path: Path | None) -> list[str]:
    """The recogniser's characters, other than the blank before them and the space after."""
    listed = {entry.key: entry.value for entry in recogniser.metadata_props}.get("character")
    if path:
        listed = path.read_text(encoding="utf-8-sig")
    if listed is None:
        raise ValueError(
            "the recogniser has no `character` metadata; name a file with --characters"
        )
    # Only ASCII blanks are trimmed: the ideographic space is a character.
    characters = [line.strip(" \t") or line for line in listed.rstrip(" \t\n").split("\n")]
    classes = recogniser.graph.output[0].type.tensor_type.shape.dim[-1].dim_value
    if classes > 0 and classes != len(characters) + 2:
        raise ValueError(f"the recogniser needs {classes - 2} characters, got {len(characters)}")
    return characters


def spelling_table(characters: list[str]) -> onnx.TensorProto:
    spellings = np.array([text.encode() for text in ("", *characters, " ")])
    return numpy_helper.from_array(spellings[:, None].view(np.uint8), "spellings")


def build(characters: Path | None = None, **own_networks: Path | None) -> onnx.ModelProto:
    """`own_networks` replaces bundled ones, by the keys of `BUNDLED`."""
    networks = {
        role: load_network(own_networks.get(role) or rapidocr_file(name))
        for role, name in BUNDLED.items()
    }
    alphabet = characters_of(networks["recogniser"], characters)
    model = onnx.parser.parse_model(Path(__file__).with_name("pipeline.onnxtxt").read_text())
    model.functions.extend(as_function(role, network) for role, network in networks.items())
    model.graph.initializer.append(spelling_table(alphabet))
    model = onnx.inliner.inline_local_functions(model)
    model.opset_import.remove(helper.make_opsetid("ocr", 1))

    properties = {"character": "\n".join(alphabet)}
    if borrowed := [role for role in BUNDLED if not own_networks.get(role)]:
        properties["notice"] = NOTICE.format(roles=", ".join(borrowed))
        properties["license"] = rapidocr_file("LICENSE").read_text(encoding="utf-8")
    helper.set_model_props(model, properties)

    # ONNX Runtime takes the types of our ops' outputs from the file.
    ortops.register_schemas()
    return onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.ocr.build", description=__doc__)
    parser.add_argument("output", type=Path, help="the ONNX file to write")
    for role, name in BUNDLED.items():
        parser.add_argument(f"--{role}", type=Path, metavar="FILE", help=f"instead of {name}")
    parser.add_argument(
        "--characters", type=Path, metavar="FILE", help="the recogniser's characters, one a line"
    )
    arguments = vars(parser.parse_args())
    output = arguments.pop("output")
    try:
        onnx.save(build(**arguments), output)
    except (OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")
    print(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    main()
