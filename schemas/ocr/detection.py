from .. import Attr, Call, Dim, Input, Op, Output, Shape
from ..sampling._images import SIDE
from ._shared import (
    COORDINATE,
    CROP_BYTES,
    DATA_FORMAT,
    IMAGES,
    POLYGONS,
    VERTICES,
    defined_here,
    image_shape,
    image_sides,
)


def _resized_shapes(call: Call) -> list[Shape]:
    height, width = image_sides(call)
    side: Dim = None
    if isinstance(height, int) and isinstance(width, int) and not call.attrs["keep_aspect_ratio"]:
        side = 480 if max(height, width) <= 720 else 960 if max(height, width) <= 1440 else 1920
    return [image_shape(call.attrs["data_format"], side, side), (), ()]


def _crop_shapes(call: Call) -> list[Shape]:
    image_sides(call)
    count = call["polys_offset"].dim(0)
    return [(None,), (count,), (count, 3), (count, 4, 2)]


OCR_DETECTION_PRE_HANDLE = Op(
    name="OCRDetectionPreHandle",
    doc=defined_here("""Resizes an image for a text detector.

    With L the image's longer side, the result is S x S, where S is 480 for L up to 720, 960 for L
    up to 1440, and 1920 above. The whole image is stretched, by the bilinear resize of
    [ResizeV2](ResizeV2.md). The scales lead back to the original, and so feed
    [ResizeAndClipPolys](ResizeAndClipPolys.md).
    """),
    inputs=(Input("img", "uint8", "An image of 3 channels. Not empty.", rank=3),),
    outputs=(
        Output("resized_img", "uint8", "The resized image, in the same layout."),
        Output("h_scale", "float32", "The original height over the resized one, as a scalar."),
        Output("w_scale", "float32", "The same for the width."),
    ),
    attrs=(
        DATA_FORMAT,
        Attr(
            "keep_aspect_ratio",
            "int",
            "If 1, multiply both sides by S / L, rounded and at least 1, and then add zeros below "
            "and to the right up to multiples of 32. Ascend's op lacks this attribute.",
            default=0,
            allowed=(0, 1),
        ),
    ),
    shapes=_resized_shapes,
    limits=(SIDE,),
)

OCR_DETECTION_POST_HANDLE = Op(
    name="OCRDetectionPostHandle",
    doc=defined_here("""Cuts each polygon's minimum rectangle out of an image, and sets it upright.

    The rectangle's corners are rounded to P0, P1, P2 and P3. The crop is
    round(max(|P0 P1|, |P3 P2|)) + 1 wide and round(max(|P0 P3|, |P1 P2|)) + 1 high, and its corner
    pixels lie on those points. The positions of the others are interpolated between them. Each
    position is clamped to the image and sampled bilinearly, in double, and the value is rounded.

    An upright rectangle thus gives an exact copy, both ends included. Tilt of up to 45 degrees is
    removed; tall crops are not turned. No polygon is dropped, and one without vertices is an error.
    """),
    inputs=(
        Input("img", "uint8", "The original image, of 3 channels. Not empty.", rank=3),
        *POLYGONS,
    ),
    outputs=(
        *(Output(part.name, part.type, part.doc) for part in IMAGES),
        Output(
            "rect_points",
            "int32",
            "[N, 4, 2]: each rectangle's corners as (x, y), clockwise from the top left. "
            "They may lie outside the image.",
        ),
    ),
    attrs=(DATA_FORMAT,),
    shapes=_crop_shapes,
    limits=(SIDE, COORDINATE, VERTICES, CROP_BYTES),
)
