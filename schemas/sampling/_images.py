"""What the sampling ops declare alike."""

from .. import INDICES, Attr, Call, Input, Limit, Output, Shape

TYPES = {"T": ("uint8", "float32"), "dstT": INDICES}
IMAGE = Input("x", "T", "The image, `[H, W, C]`, with at least one value.", rank=3)
DST_SIZE = Input(
    "dst_size",
    "dstT",
    "The **height, then the width** of `y`, shaped `[2]` or `[1, 2]`. OpenCV's order is the other.",
    rank=(1, 2),
)
RESULT = Output("y", "T", "The new image, `[height, width, C]`.")
INTERPOLATION = Attr(
    "interpolation",
    "string",
    "How pixels are blended. `INTEL_BILINEAR` is another name for `bilinear`.",
    allowed=("nearest", "bilinear", "cubic", "area", "INTEL_BILINEAR"),
)
SIDE = Limit(
    "max_sampled_side",
    2**24,
    "Height or width of a sampled image, past which float32 cannot tell pixels apart.",
)
PIXELS = Limit("max_warped_pixels", 2**31 - 1, "Height times width of an image that is warped.")
REALS = ("float16", "float32")


def result_shapes(call: Call) -> list[Shape]:
    size = call["dst_size"].value
    if size is None or len(size) != 2 or any(isinstance(n, int) and n < 1 for n in size):
        size = (None, None)
    return [(*size, call["x"].dim(2))]
