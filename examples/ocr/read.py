"""Prints the text in an image. Usage: python -m examples.ocr.read ocr.onnx IMAGE [--draw OUT]"""

import argparse
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument, InvalidProtobuf

import ortops


def load(model: bytes) -> onnxruntime.InferenceSession:
    """A stock session. All that it needs of ortops is the shared library."""
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(ortops.get_library_path())
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def read(session: onnxruntime.InferenceSession, image: bytes) -> list[np.ndarray]:
    """The lines' text, boxes and confidences."""
    return session.run(None, {"image": np.frombuffer(image, np.uint8)})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.ocr.read", description=__doc__)
    parser.add_argument("model", type=Path, help="the file that examples.ocr.build wrote")
    parser.add_argument("image", type=Path, help="a JPEG, PNG, GIF, BMP or WebP file")
    parser.add_argument(
        "--draw", type=Path, metavar="OUT", help="also draw the result, with Pillow"
    )
    parser.add_argument("--font", default="DejaVuSans.ttf", help="the font to draw the text in")
    arguments = parser.parse_args()
    try:
        text, boxes, confidences = read(
            load(arguments.model.read_bytes()), arguments.image.read_bytes()
        )
    except (OSError, InvalidArgument, InvalidProtobuf) as error:
        parser.exit(1, f"error: {error}\n")
    for line, box, confidence in zip(text, boxes, confidences, strict=True):
        print(f"{confidence:.2f}\t{box.tolist()}\t{line}")
    if arguments.draw:
        from .draw import draw

        draw(arguments.image, text, boxes, arguments.font).save(arguments.draw)


if __name__ == "__main__":
    main()
