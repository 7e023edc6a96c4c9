from .. import Op
from ._images import DST_SIZE, IMAGE, INTERPOLATION, RESULT, SIDE, TYPES, result_shapes

RESIZE_V2 = Op(
    name="ResizeV2",
    doc="""Resizes an image as OpenCV's `resize` does.

    Along an axis of `S` source and `D` result pixels, let `scale = S / D`. Result pixel `d` is:

    | `interpolation` | Value | Against OpenCV, on data in 0 to 255 |
    | --- | --- | --- |
    | `nearest` | Source pixel `floor(d * scale)` | Equal |
    | `bilinear` | Two pixels around `(d + 0.5) * scale - 0.5` | uint8 equal, float32 to 1e-4 |
    | `cubic` | Four pixels around it, Keys' kernel, `a = -0.75` | uint8 to 1, float32 to 1e-3 |
    | `area` | The mean over `[d * scale, (d + 1) * scale)` | uint8 to 1, float32 to 1e-3 |

    Edge pixels repeat outside the image. Only `area` filters against aliasing, and only if neither
    axis grows; otherwise it blends two pixels on each axis by how much of the result pixel they
    cover. The figures are for OpenCV's own code, without Intel IPP.

    Ascend's kernel is not public. That it follows OpenCV is inferred, as is `dst_size`'s order.
    """,
    inputs=(IMAGE, DST_SIZE),
    outputs=(RESULT,),
    types=TYPES,
    attrs=(INTERPOLATION,),
    shapes=result_shapes,
    equals="OpenCV 5",
    limits=(SIDE,),
)
