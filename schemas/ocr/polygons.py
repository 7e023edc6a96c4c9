from .. import Input, Limit, Op, Output
from ._shared import COORDINATE, POLYGONS, VERTICES, defined_here, polygon_outputs, scalar_input

EDGE_ROWS = Limit(
    "max_edge_rows", 2**27, "Rows of `score` that edges cross, summed over all edges."
)

BATCH_DILATE_POLYS = Op(
    name="BatchDilatePolys",
    doc=defined_here("""Drops small and unlikely polygons and grows the rest, as DBNet does.

    A polygon is dropped if its hull has fewer than 3 vertices, if the shorter side of its minimum
    rectangle is below `min_border`, if its absolute shoelace area is below `min_area_thr`, or if
    its confidence is NaN or below `score_thr`. The confidence is the mean of `score` over the
    pixels whose centres are inside the polygon, by the even-odd rule, or on its border. A polygon
    that covers no pixel of `score` is dropped.

    The others keep their order and grow by r = `expand_scale` * hull area / hull perimeter. The
    result is the hull of every hull vertex moved by r in each of 16 evenly spaced directions, with
    each move rounded to whole pixels, halves away from zero. It is not clipped.
    """),
    inputs=(
        *POLYGONS,
        Input("score", "float32", "Each pixel's probability of being text. Not empty.", rank=2),
        scalar_input("min_border", "int32", "The least width that is kept."),
        scalar_input("min_area_thr", "int32", "The least area that is kept."),
        scalar_input("score_thr", "float32", "The least confidence that is kept. Not NaN."),
        scalar_input("expand_scale", "float32", "How much to grow. Finite and not negative."),
    ),
    outputs=polygon_outputs("dilated_"),
    shapes=lambda call: [(None,)] * 3,
    limits=(COORDINATE, VERTICES, EDGE_ROWS),
)

RESIZE_AND_CLIP_POLYS = Op(
    name="ResizeAndClipPolys",
    doc=defined_here("""Scales polygons back to the original image, and clamps them to it.

    x becomes floor((x + 0.5) * `w_scale`), clamped to [0, `img_w` - 1], and y likewise. Every
    vertex is kept, repeated ones too. A polygon whose vertices then lie on one line is dropped, and
    the others keep their order.
    """),
    inputs=(
        *POLYGONS,
        scalar_input("h_scale", "float32", "The factor for y. Finite and positive."),
        scalar_input("w_scale", "float32", "The factor for x. Finite and positive."),
        scalar_input("img_h", "int32", "The original image's height, at least 1."),
        scalar_input("img_w", "int32", "The original image's width, at least 1."),
    ),
    outputs=(
        *polygon_outputs("clipped_"),
        Output("clipped_polys_num", "int32", "The number of polygons left, as a scalar."),
    ),
    shapes=lambda call: [(None,), (None,), (None,), ()],
    limits=(COORDINATE, VERTICES),
)
