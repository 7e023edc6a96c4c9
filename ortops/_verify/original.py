"""The SavedModel, running in TensorFlow."""

import importlib
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import config_pb2
from tensorflow.python.framework import op_def_registry

from ortops.converters.sources import open_model
from ortops.converters.state import complaint, open_session
from ortops.schemas.nodes import Array


class Original:
    """A signature that takes and gives tensors under the converted model's names."""

    def __init__(
        self, folder: Path, signature: str | None, inputs: Sequence[str], outputs: Sequence[str]
    ) -> None:
        source = open_model(folder, signature)
        fetched = {
            key if key in outputs else f"{key}.output": name for key, name in source.outputs.items()
        }
        if (set(source.inputs), set(fetched)) != (set(inputs), set(outputs)):
            raise ValueError(
                f"the signature takes {', '.join(source.inputs)} and gives "
                f"{', '.join(source.outputs)}, but the ONNX model takes {', '.join(inputs)} and "
                f"gives {', '.join(outputs)}. Name the right one with --signature"
            )
        functions = source.graph_def.library.function
        used = {
            n.op for body in (source.graph_def.node, *(f.node_def for f in functions)) for n in body
        }
        unknown = {op for op in used if not op_def_registry.get(op)}
        if unknown - {f.signature.name for f in functions} and find_spec("tensorflow_text"):
            importlib.import_module("tensorflow_text")
        try:
            self._session = open_session(source, [*source.inputs.values(), *fetched.values()])
            with self._session.graph.as_default() as graph:
                # A tensor cannot be both fed and fetched.
                results = [tf.identity(graph.get_tensor_by_name(fetched[key])) for key in outputs]
            options = config_pb2.CallableOptions(
                feed=[source.inputs[key] for key in inputs], fetch=[y.name for y in results]
            )
            # TensorFlow's fastest entry from Python, so that the speed ratio is fair to it.
            self._call = self._session._make_callable_from_options(options)
        except (tf.errors.OpError, ValueError) as error:
            hint = ". TF.Text's ops need: pip install tensorflow-text" * (
                bool(unknown) and not find_spec("tensorflow_text")
            )
            raise ValueError(f"TensorFlow cannot run {folder}: {complaint(error)}{hint}") from None
        self._inputs = inputs

    def run(self, feeds: Mapping[str, Array]) -> list[Array]:
        results = self._call(*(feeds[name] for name in self._inputs))
        return [np.asarray(y, object if isinstance(y, bytes) else None) for y in results]
