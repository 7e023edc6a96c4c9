"""TensorFlow to ONNX."""

from typing import Any

import onnx


def convert(*arguments: Any) -> onnx.ModelProto:
    raise NotImplementedError
