"""TensorFlow's resizes convert one to one, but for the type that ONNX Runtime hardly supports."""

from ...schemas.decoding.decode_and_resize import METHODS
from ..builder import Builder
from ..graph import Node, Value
from ..registry import simplifies


@simplifies(*METHODS, "ScaleAndTranslate")
def resize_bfloat16(builder: Builder, node: Node) -> Value | None:
    images, *others = node.inputs
    if images.dtype != "bfloat16":
        return None
    images = builder.add("Cast", images, DstT="float32")
    resized = builder.add(node.op, images, *others, **{**node.attrs, "T": "float32"})
    return builder.add("Cast", resized, DstT=node.outputs[0].dtype)
