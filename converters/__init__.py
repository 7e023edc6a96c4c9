"""TensorFlow to ONNX, in three steps.

1. `sources` opens the model, and `state` reads its variables and tables.
2. `importer` walks its nodes into a `graph.Block`, through `builder.Builder`. Functions are
   inlined, constants folded, equal nodes merged, and every value gets a type and a shape whose
   unknown sizes are symbols. `Identity` is gone, variables are constants, a table's handle carries
   its contents, and TF1 and TF2 control flow are the same `If` and `Loop` nodes.
3. `emitter.Emitter` writes ONNX, starting from the outputs and the nodes that have effects. A node
   is converted only when something asks for its value, by the first of these that applies: a
   fusion, the op's rule, its declaration in `ai.ortops`, or tf2onnx's handler.

Rules live in `rules/`, and register themselves with the decorators of `registry`.
"""

import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import onnx

from .exporter import export
from .graph import ConversionError
from .importer import import_model
from .registry import load_rules
from .sources import open_model

__all__ = ["ConversionError", "convert"]

Result = TypeVar("Result")


def _with_deep_stack(function: Callable[[], Result]) -> Result:
    """Both walks recurse along the graph's longest path, which can be many thousands of nodes."""
    limit, size = sys.getrecursionlimit(), threading.stack_size(512 << 20)
    sys.setrecursionlimit(max(limit, 500_000))
    try:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(function).result()
    finally:
        threading.stack_size(size)
        sys.setrecursionlimit(limit)


def convert(
    model: Any,
    signature: str | None,
    inputs: Sequence[str] | None,
    outputs: Sequence[str] | None,
    plain_strings: bool,
) -> onnx.ModelProto:
    load_rules()
    source = open_model(model, signature, inputs, outputs)
    return _with_deep_stack(lambda: export(import_model(source), plain_strings))
