from .. import Attr, Call, Input, Op, OpError, Output, Shape
from ..sampling._images import SIDE
from ._shared import CROP_BYTES, DATA_FORMAT, IMAGES, defined_here, image_count, image_shape


def _stretched_shapes(call: Call) -> list[Shape]:
    size = call.attrs["size"]
    if len(size) != 2:
        raise OpError(f"attribute size must hold a height and a width, got {len(size)} values")
    return [(image_count(call), *image_shape(call.attrs["data_format"], *size))]


def _piece_shapes(call: Call) -> list[Shape]:
    image_count(call)
    attrs = call.attrs
    piece = image_shape(attrs["data_format"], attrs["piece_height"], attrs["piece_width"] or None)
    return [(None, *piece), (None,), (None,), (None,)]


OCR_IDENTIFY_PRE_HANDLE = Op(
    name="OCRIdentifyPreHandle",
    doc=defined_here("""Stretches packed images to one size, for a classifier of text lines.

    The images keep their order. The resize is the bilinear one of [ResizeV2](ResizeV2.md).
    """),
    inputs=IMAGES,
    outputs=(Output("resized_imgs", "uint8", "[N, height, width, 3] or [N, 3, height, width]."),),
    attrs=(Attr("size", "ints", "The height and the width.", minimum=1), DATA_FORMAT),
    shapes=_stretched_shapes,
    limits=(SIDE, CROP_BYTES),
)

OCR_RECOGNITION_PRE_HANDLE = Op(
    name="OCRRecognitionPreHandle",
    doc=defined_here("""Scales text lines to one height, cuts them into pieces and batches those.

    An image of h x w is resized to `piece_height` x max(1, round(w * `piece_height` / h)), by the
    bilinear resize of [ResizeV2](ResizeV2.md). Piece k starts at the column
    k * (`piece_width` - `piece_overlap`), and the last piece is the first to reach the line's end.

    Each piece is a row of `imgs`. Rows are grouped by language, ascending; within a language,
    images keep their order and pieces run from left to right. Each language is padded to whole
    batches. Ascend's op lacks the three `piece_` attributes.
    """),
    inputs=(
        *IMAGES,
        Input("langs", "int32", "Each image's language, as any number.", rank=1),
        Input("langs_score", "T", "One value for each image. The values are not used.", rank=1),
    ),
    outputs=(
        Output("imgs", "uint8", "The M pieces: [M, height, width, 3] or [M, 3, height, width]."),
        Output("imgs_relation", "int32", "The image that each row is from, or -1 for padding."),
        Output("imgs_lang", "int32", "The language of each batch: [M / `batch_size`]."),
        Output(
            "imgs_piece_fillers",
            "int32",
            "How many columns at the right of each row are filler. For padding, all of them.",
        ),
    ),
    types={"T": ("float16", "float32")},
    attrs=(
        Attr("batch_size", "int", "Rows in a batch.", default=8, minimum=1),
        DATA_FORMAT,
        Attr(
            "pad_mode",
            "string",
            "`REPLICATE` fills a short piece with its last column, and a short batch with its last "
            "row. `ZERO` fills both with zeros.",
            default="REPLICATE",
            allowed=("REPLICATE", "ZERO"),
        ),
        Attr("piece_height", "int", "The height of a piece.", default=64, minimum=1),
        Attr(
            "piece_width",
            "int",
            "The width of a piece. With 0, lines are not cut: the width is that of the longest, "
            "rounded up to a multiple of 8, or 8 if there is none.",
            default=512,
            minimum=0,
        ),
        Attr(
            "piece_overlap",
            "int",
            "Columns that neighbouring pieces share: 0, or less than `piece_width`.",
            default=0,
            minimum=0,
        ),
    ),
    shapes=_piece_shapes,
    limits=(SIDE, CROP_BYTES),
)
