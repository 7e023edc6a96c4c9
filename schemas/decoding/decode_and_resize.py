from .. import Attr, Input, Op, Output
from ..resizing import resize_images as resizing
from ._options import IMAGE_LIMITS, JPEG_ATTRS, SAMPLE_TYPES

#: The methods other than ScaleAndTranslate's kernels, by the op that each equals.
METHODS = {
    "ResizeBilinear": "bilinear",
    "ResizeNearestNeighbor": "nearest",
    "ResizeBicubic": "bicubic",
    "ResizeArea": "area",
}

DECODE_AND_RESIZE = Op(
    name="DecodeAndResizeImages",
    doc="""Decodes a batch of image files in parallel, and resizes them all to one size.

    Each file is decoded as by [DecodeImageV3](DecodeImageV3.md) with `rank` 3, and resized as by
    ResizeBilinear, ResizeNearestNeighbor, ResizeBicubic, ResizeArea or ScaleAndTranslate. An error
    names the first file that fails. The converter writes this op for a `map_fn` that decodes and
    resizes.
    """,
    inputs=(Input("contents", "string", "The bytes of each file.", 1, binary=True), resizing.SIZE),
    outputs=(Output("images", "float32", "`[batch, height, width, channels]`."),),
    attrs=(
        Attr("channels", "int", "The channels wanted.", default=3, allowed=(1, 3, 4)),
        Attr("dtype", "type", "The type that files decode to.", "uint8", allowed=SAMPLE_TYPES),
        Attr(
            "expand_animations",
            "bool",
            "Refuse a file of several frames, instead of taking the first.",
            default=True,
        ),
        *JPEG_ATTRS,
        Attr(
            "levels",
            "floats",
            "For uint8: what each of the 256 samples becomes before the resize. Empty keeps them.",
            default=(),
        ),
        Attr(
            "method",
            "string",
            "How to resize. ScaleAndTranslate's kernels fit the whole image to `size`.",
            default="bilinear",
            allowed=(*METHODS.values(), *resizing.KERNELS),
        ),
        resizing.ALIGN_CORNERS,
        resizing.HALF_PIXEL_CENTERS,
        resizing.ANTIALIAS,
    ),
    shapes=lambda call: [
        (call["contents"].dim(0), *resizing.new_size(call), call.attrs["channels"])
    ],
    equals="TensorFlow 2.22's decoders followed by its resizes",
    tensorflow=False,
    limits=(*IMAGE_LIMITS, resizing.MAX_SIDE),
)
