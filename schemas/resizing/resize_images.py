from .. import Attr, Call, Dim, Input, Op, Output, Shape
from ..declaration import FLOATS, Limit

PIXEL_TYPES = ("int8", "int16", "int32", "int64", "uint8", "uint16", *FLOATS)
KERNELS = (
    *("lanczos1", "lanczos3", "lanczos5", "gaussian"),
    *("box", "triangle", "keyscubic", "mitchellcubic"),
)

MAX_SIDE = Limit("max_resize_side", 2**24, "Height or width, before or after a resize.")
MAX_WEIGHTS = Limit("max_resize_weights", 2**28, "Weights along one axis of a resize.")

SIZE = Input("size", "int32", "The new height and width.", rank=1)
ALIGN_CORNERS = Attr(
    "align_corners", "bool", "Keep the centres of the corner pixels in place.", default=False
)
HALF_PIXEL_CENTERS = Attr(
    "half_pixel_centers",
    "bool",
    "Place each pixel at its centre, as `tf.image.resize` does. Excludes `align_corners`.",
    default=False,
)
ANTIALIAS = Attr("antialias", "bool", "Widen the kernel along an axis that shrinks.", default=True)


def new_size(call: Call) -> tuple[Dim, ...]:
    size = call["size"].value or ()
    is_valid = len(size) == 2 and all(not isinstance(side, int) or side > 0 for side in size)
    return size if is_valid else (None, None)


def _shapes(call: Call) -> list[Shape]:
    return [(call["images"].dim(0), *new_size(call), call["images"].dim(3))]


def _resize(
    name: str,
    doc: str,
    *attrs: Attr,
    inputs: tuple[Input, ...] = (),
    result: str = "float32",
    limits: tuple[Limit, ...] = (),
) -> Op:
    images = Input("images", "T", "`[batch, height, width, channels]`.", rank=4)
    return Op(
        name=name,
        doc=doc,
        inputs=(images, SIZE, *inputs),
        outputs=(Output("resized_images", result, "The images at their new size."),),
        types={"T": PIXEL_TYPES},
        attrs=attrs,
        shapes=_shapes,
        equals="TensorFlow 2.22",
        limits=(MAX_SIDE, *limits),
    )


RESIZE_BILINEAR = _resize(
    "ResizeBilinear",
    "Resizes images by linear interpolation, along each row and then between rows.",
    ALIGN_CORNERS,
    HALF_PIXEL_CENTERS,
)

RESIZE_NEAREST = _resize(
    "ResizeNearestNeighbor",
    "Resizes images by copying the nearest pixel.",
    ALIGN_CORNERS,
    HALF_PIXEL_CENTERS,
    result="T",
)

RESIZE_BICUBIC = _resize(
    "ResizeBicubic",
    """Resizes images by cubic convolution, at positions rounded to 1/1024 of a pixel.

    With `half_pixel_centers`, the kernel's parameter is -0.5 and pixels outside the image are left
    out. Otherwise it is -0.75, and the edge is repeated.
    """,
    ALIGN_CORNERS,
    HALF_PIXEL_CENTERS,
)

RESIZE_AREA = _resize(
    "ResizeArea", "Resizes images by averaging over the area of each new pixel.", ALIGN_CORNERS
)

SCALE_AND_TRANSLATE = _resize(
    "ScaleAndTranslate",
    """Resamples images with a separable kernel. It is the antialiased `tf.image.resize`.

    The position `p` of the input moves to `p * scale + translation`. A pixel whose centre comes
    from outside the input is 0.
    """,
    Attr("kernel_type", "string", "The kernel.", default="lanczos3", allowed=KERNELS),
    ANTIALIAS,
    inputs=(
        Input("scale", "float32", "Down, then across. Both must be positive and finite.", rank=1),
        Input("translation", "float32", "Down, then across. Both must be finite.", rank=1),
    ),
    limits=(MAX_WEIGHTS,),
)
