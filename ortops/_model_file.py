"""Reads a model without importing the onnx package, which takes longer than loading a model."""

from __future__ import annotations

import functools
import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, TypeAlias

from google.protobuf.message import DecodeError

if TYPE_CHECKING:
    from onnx import ModelProto

ModelSource: TypeAlias = "ModelProto | bytes | str | os.PathLike[str]"

#: In a model's metadata: the signature that it was converted from, unless that was the default.
SIGNATURE_KEY = "ai.ortops.signature"


@functools.cache
def model_class() -> type[ModelProto]:
    if not (protos := sys.modules.get("onnx")):
        package = find_spec("onnx")
        assert package and package.origin, "onnx is a dependency"
        protos = ModuleType("onnx_ml_pb2")
        path = os.path.join(os.path.dirname(package.origin), "onnx_ml_pb2.py")
        SourceFileLoader(protos.__name__, path).exec_module(protos)
    found: type[ModelProto] = protos.ModelProto
    return found


def read_model(source: ModelSource) -> ModelProto:
    """A copy of the model that the caller may change."""
    model = model_class()()
    if not isinstance(source, bytes | str | os.PathLike):
        model.CopyFrom(source)
        return model
    name = "the given bytes" if isinstance(source, bytes) else os.fspath(source)
    if not isinstance(source, bytes):
        with open(source, "rb") as file:
            source = file.read()
    try:
        model.ParseFromString(source)
    except DecodeError:
        model.Clear()
    if not model.HasField("graph"):
        raise ValueError(f"{name}: not an ONNX model, or not a whole one")
    return model
