"""TensorFlow's input ops and Ascend's ops for ONNX Runtime, and a converter that uses them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._extras import require_extra
from ._library import get_library_path
from ._model_file import SIGNATURE_KEY
from ._session import InferenceSession

if TYPE_CHECKING:
    import onnx

__all__ = ["InferenceSession", "convert", "get_library_path", "register_schemas"]

# onnx and TensorFlow are imported on demand: scoring a model needs neither, and both start slowly.
# For the same reason, what is imported here does without pathlib.


def convert(
    model: Any,
    *,
    signature: str | None = None,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    plain_strings: bool = False,
) -> onnx.ModelProto:
    """Converts a TensorFlow model whole, or raises a ValueError that lists what cannot be.

    Args:
        model: A SavedModel folder, a `.pb` or `.pbtxt` file, a `GraphDef`, or a `tf.function`
            with an input signature.
        signature: The SavedModel's signature. The default is `serving_default`, or the only one.
        inputs: The tensors of a graph to feed, such as `"x:0"`. The default is its placeholders.
        outputs: The tensors of a graph to compute.
        plain_strings: Keep binary inputs as string tensors instead of packing them. Only C, C++
            and C# hosts, and `InferenceSession`, can feed those without damage.
    """
    require_extra("tf", "Converting", "tensorflow", "tf2onnx")
    from ._trial import require_loadable
    from .converters import convert as convert_model

    converted = convert_model(model, signature, inputs, outputs, plain_strings)
    require_loadable(converted)
    if signature:
        converted.metadata_props.add(key=SIGNATURE_KEY, value=signature)
    return converted


def register_schemas() -> None:
    """Makes `onnx.checker` and `onnx.shape_inference` know the domain. It may be called again."""
    from .schemas import onnx_schema

    onnx_schema.register_schemas()
