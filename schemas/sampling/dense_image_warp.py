from .. import Input, Op, Output
from ._images import PIXELS, REALS, SIDE

_TYPES = {"T": REALS, "S": REALS}
_INPUTS = (
    Input("image", "T", "`[N, H, W, C]`, with `H` and `W` at least 2.", rank=4),
    Input("flow", "S", "`[N, H, W, 2]`: each pixel's movement in rows, then in columns.", rank=4),
)

DENSE_IMAGE_WARP = Op(
    name="DenseImageWarp",
    doc="""Moves each pixel of a batch of images by a flow field, with bilinear interpolation.

    `y[n, r, c]` is `image[n]` at row `r - flow[n, r, c, 0]` and column `c - flow[n, r, c, 1]`. A
    position outside the image takes the nearest edge's value, and a NaN flow gives NaN.

    float16 is computed in float32 and rounded once. TensorFlow Addons computes in float16, where
    even a zero flow moves pixels past coordinate 2048, so only float32 results are bit-equal to it.
    Ascend's kernel is not public; that it is Addons' `dense_image_warp` is inferred.
    """,
    inputs=_INPUTS,
    outputs=(Output("y", "T", "The warped images, in the shape of `image`."),),
    types=_TYPES,
    shapes=lambda call: [call["image"].shape],
    equals="TensorFlow Addons 0.23",
    limits=(SIDE, PIXELS),
)

DENSE_IMAGE_WARP_GRAD = Op(
    name="DenseImageWarpGrad",
    doc="""The gradients of DenseImageWarp.

    They are what TensorFlow's automatic differentiation gives, up to rounding. Along each axis the
    flow has no gradient where its position is outside the image, or exactly on any pixel but the
    last. An all-zero flow therefore gets almost none. A pixel whose flow has a NaN adds nothing to
    `grad_image`; its own gradient is 0 along that axis, and NaN along the other if it has one.

    Sums are in float32, rounded to float16 once, and in an order that no thread count changes.
    """,
    inputs=(Input("grad", "T", "The gradient of `y`, in the shape of `image`.", rank=4), *_INPUTS),
    outputs=(
        Output("grad_image", "T", "The gradient of `image`."),
        Output("grad_flow", "S", "The gradient of `flow`."),
    ),
    types=_TYPES,
    shapes=lambda call: [call["image"].shape, call["flow"].shape],
    equals="TensorFlow Addons 0.23",
    limits=(SIDE, PIXELS),
)
