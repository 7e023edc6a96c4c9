"""Runs Python ops inside ONNX Runtime, as onnxruntime-extensions PyOps."""

from .lowering import PythonNodes

__all__ = ["PythonNodes"]
