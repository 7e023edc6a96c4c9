"""The convolution that completes DeformableOffsets is a matrix product over each cell's samples."""

from ...schemas.sampling.deformable_offsets import DEFORMABLE_OFFSETS
from .. import op_defs
from ..emitter import Emitter
from ..graph import Node, Value
from ..registry import fuses


@fuses("Conv2D")
def product_of_patches(out: Emitter, node: Node) -> Value | None:
    samples, weights = node.inputs
    sampling = samples.made_by(DEFORMABLE_OFFSETS.name)
    if not sampling or len(samples.consumers) > 1 or samples.dtype != "float32":
        return None
    attrs, conv = op_defs.declared_attrs(DEFORMABLE_OFFSETS, sampling.attrs), node.attrs
    ksize, channels, filters = attrs["ksize"], samples.info.dim(3), weights.info.dim(3)
    if not (
        (attrs["data_format"], conv["data_format"]) == ("NHWC", b"NHWC")
        and (conv["strides"], conv["dilations"]) == ((1, *ksize, 1), (1, 1, 1, 1))
        and conv["padding"] != b"EXPLICIT"
        and weights.shape == (*ksize, channels, filters)
        and isinstance(filters, int)
    ):
        return None
    (patches,) = out.op(DEFORMABLE_OFFSETS, *sampling.inputs, **attrs | {"patches": True})
    return out.onnx("MatMul", patches, out.onnx("Reshape", weights, [-1, filters]))
