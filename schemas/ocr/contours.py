from .. import Attr, Input, Limit, Op
from ._shared import COORDINATE, VERTICES, defined_here, polygon_outputs

MASK_PIXELS = Limit(
    "max_mask_pixels", 2**28, "Pixels of the mask. Neither side may exceed `max_coordinate`."
)

OCR_FIND_CONTOURS = Op(
    name="OCRFindContours",
    doc=defined_here("""Traces the outer border of each 8-connected region of a mask.

    Any pixel that is not 0 is foreground, and everything outside the mask is background. A hole
    gives no polygon; an island in a hole does. Polygons come in the row-major order of their
    regions' first pixels. Each starts at that pixel, runs anticlockwise as displayed, and has a
    vertex wherever the border turns. A lone pixel gives one vertex.

    The vertices equal those of the parentless contours of OpenCV's `findContours` with
    `RETR_CCOMP` and `CHAIN_APPROX_SIMPLE`.
    """),
    inputs=(Input("img", "uint8", "The mask, which may be blank but not empty.", rank=2),),
    outputs=polygon_outputs(),
    attrs=(
        Attr(
            "value_mode",
            "int",
            "0 if the foreground is 1, and 1 if it is 255. Both give the same result.",
            default=0,
            allowed=(0, 1),
        ),
    ),
    shapes=lambda call: [(None,)] * 3,
    limits=(MASK_PIXELS, COORDINATE, VERTICES),
)
