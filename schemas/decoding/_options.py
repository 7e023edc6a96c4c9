"""What the ops that decode images have in common."""

from .. import Attr, Limit

SAMPLE_TYPES = ("uint8", "uint16", "float32")

MAX_PIXELS = Limit("max_image_pixels", 2**28, "Pixels in the decoded frames of one file, together.")
MAX_FRAMES = Limit("max_image_frames", 2**16, "Decoded frames of one file.")
MAX_SCANS = Limit("max_jpeg_scans", 100, "Scans in one JPEG. Encoders write about ten.")
IMAGE_LIMITS = (MAX_PIXELS, MAX_FRAMES, MAX_SCANS)

JPEG_ATTRS = (
    Attr("ratio", "int", "JPEG: divides both sizes, rounding up.", 1, allowed=(1, 2, 4, 8)),
    Attr(
        "dct_method",
        "string",
        "JPEG: the inverse transform. Empty means the fast one.",
        default="",
        allowed=("", "INTEGER_FAST", "INTEGER_ACCURATE"),
    ),
    Attr("fancy_upscaling", "bool", "JPEG: interpolate the chroma, not repeat it.", default=True),
    Attr(
        "try_recover_truncated",
        "bool",
        "JPEG: accept pixel data that is cut short or damaged. What is missing comes out grey.",
        default=False,
    ),
    Attr(
        "acceptable_fraction",
        "float",
        """JPEG, without `try_recover_truncated`: accept a truncated file of one scan if it holds
        this fraction of the rows. The other rows come out black.""",
        default=1.0,
    ),
)
