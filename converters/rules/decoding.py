"""TensorFlow's image decoders, which are all forms of DecodeImageV3."""

from typing import Any

from ...schemas.decoding.decode_image import DECODE_IMAGE
from .. import op_defs
from ..emitter import Emitter
from ..graph import Node, Unsupported, Value
from ..registry import lowers

DECODERS = ("DecodeImage", "DecodeJpeg", "DecodePng", "DecodeBmp", "DecodeGif", "DecodeWebP")


def decoder_attrs(node: Node) -> dict[str, Any]:
    attrs = op_defs.declared_attrs(DECODE_IMAGE, node.attrs)
    if node.op == "DecodeGif":
        attrs["channels"] = 3
    # The op settles the rank, or else the model states it, usually through `set_shape`.
    rank = node.outputs[0].rank
    return {**attrs, "rank": rank if rank in (3, 4) else 0}


@lowers(*DECODERS)
def decode(out: Emitter, node: Node) -> list[Value]:
    return out.op(DECODE_IMAGE, *node.inputs, **decoder_attrs(node))


@lowers("DecodeAndCropJpeg")
def decode_and_crop(out: Emitter, node: Node) -> None:
    raise Unsupported("its edge columns differ from the image's; use decode_jpeg, then a slice")
