from .. import Attr, Input, Op
from ._images import DST_SIZE, IMAGE, INTERPOLATION, PIXELS, RESULT, SIDE, TYPES, result_shapes

WARP_AFFINE_V2 = Op(
    name="WarpAffineV2",
    doc="""Applies an affine map to an image as OpenCV 5's `warpAffine` does.

    `matrix` is inverted, and each result pixel reads the source at the position that the inverse
    gives it, in float64. Pixel centres are at integers. A singular matrix reads pixel (0, 0)
    everywhere. Pixels outside the source have the value `border_value`, so edges blend into it.

    | `interpolation` | Value |
    | --- | --- |
    | `nearest` | The nearest pixel; halfway between two, the later one |
    | `bilinear`, `area` | The 2 by 2 pixels around the position |
    | `cubic` | The 4 by 4 pixels around it, by Keys' kernel with `a = -0.75` |

    uint8 results are rounded to nearest even and saturated. OpenCV 5 finds positions in float32,
    so its uint8 results can differ by 1, and `nearest` can take the other of two pixels that are
    almost equally near. OpenCV 4 rounds positions to 1/32 of a pixel, and differs by more.

    Ascend's kernel is not public. That it follows OpenCV is inferred, as is `dst_size`'s order.
    """,
    inputs=(
        IMAGE,
        Input(
            "matrix",
            "float32",
            "`[2, 3]` and finite. It maps `(x, y, 1)` in the source to `(x, y)` in the result.",
            rank=2,
        ),
        DST_SIZE,
    ),
    outputs=(RESULT,),
    types=TYPES,
    attrs=(
        INTERPOLATION,
        Attr(
            "border_type",
            "string",
            "What lies outside the source. Both names mean `border_value`.",
            allowed=("constant", "BORDER_CONSTANT"),
        ),
        Attr("border_value", "int", "Every channel of the border; saturated for uint8.", default=0),
    ),
    shapes=result_shapes,
    equals="OpenCV 5",
    limits=(SIDE, PIXELS),
)
