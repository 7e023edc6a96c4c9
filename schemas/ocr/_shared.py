"""The arguments, limits and shape rules that the OCR ops have in common."""

from .. import Attr, Call, Dim, Input, Limit, OpError, Output

COORDINATE = Limit("max_coordinate", 2**19, "Magnitude of a vertex's x or y.")
VERTICES = Limit(
    "max_vertices", 2**26, "Vertices of all polygons together, coming in or going out."
)
CROP_BYTES = Limit("max_crop_bytes", 2**30, "Bytes of all the images that one call returns.")

DATA_FORMAT = Attr(
    "data_format",
    "string",
    "`NHWC` for images of shape [height, width, 3], `NCHW` for [3, height, width].",
    default="NHWC",
    allowed=("NHWC", "NCHW"),
)

POLYGONS = (
    Input("polys_data", "int32", "The vertices, as x0, y0, x1, y1 and so on.", rank=1),
    Input("polys_offset", "int32", "Where each polygon starts in `polys_data`.", rank=1),
    Input("polys_size", "int32", "Each polygon's length there: twice its vertices.", rank=1),
)
IMAGES = (
    Input("imgs_data", "uint8", "The bytes of all images.", rank=1),
    Input("imgs_offset", "int32", "Where each image starts in `imgs_data`.", rank=1),
    Input("imgs_size", "int32", "Each image's shape in `data_format`: [N, 3].", rank=2),
)


def defined_here(doc: str) -> str:
    return f"""{doc}
    The interface is that of Ascend's op. Huawei publishes no kernel for it, so the results are
    defined here and may differ from Ascend's. [OCR](../ocr.md#conventions) gives the conventions
    for coordinates, packed polygons and packed images.
    """


def scalar_input(name: str, dtype: str, doc: str) -> Input:
    return Input(name, dtype, doc, rank=(0, 1))


def polygon_outputs(prefix: str = "") -> tuple[Output, ...]:
    return tuple(
        Output(prefix + part.name, part.type, part.doc.replace("`polys", f"`{prefix}polys"))
        for part in POLYGONS
    )


def image_shape(data_format: str, height: Dim, width: Dim) -> tuple[Dim, ...]:
    return (height, width, 3) if data_format == "NHWC" else (3, height, width)


def image_sides(call: Call) -> tuple[Dim, Dim]:
    """The height and width of the input `img`."""
    axes = (0, 1, 2) if call.attrs["data_format"] == "NHWC" else (1, 2, 0)
    height, width, channels = map(call["img"].dim, axes)
    if isinstance(channels, int) and channels != 3:
        raise OpError(f"img must have 3 channels, got {channels}")
    return height, width


def image_count(call: Call) -> Dim:
    """The number of packed images."""
    columns = call["imgs_size"].dim(1)
    if isinstance(columns, int) and columns != 3:
        raise OpError(f"imgs_size must have 3 columns, got {columns}")
    return call["imgs_offset"].dim(0)
