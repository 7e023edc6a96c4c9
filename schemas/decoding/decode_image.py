from .. import Attr, Call, Input, Op, Output, Shape
from ._options import IMAGE_LIMITS, JPEG_ATTRS, SAMPLE_TYPES


def _shapes(call: Call) -> list[Shape]:
    attrs = call.attrs
    image = (None, None, attrs["channels"] or None)
    if attrs["rank"] == 4:
        return [(None if attrs["expand_animations"] else 1, *image)]
    # Neither of the formats that have frames can give one channel.
    is_still = attrs["rank"] == 3 or not attrs["expand_animations"] or attrs["channels"] == 1
    return [image if is_still else None]


DECODE_IMAGE = Op(
    name="DecodeImageV3",
    doc="""Decodes a JPEG, PNG, GIF, WebP or BMP file to grey, RGB or RGBA pixels.

    The leading bytes select the format. JPEG XL is refused by name. Orientation tags and colour
    profiles are ignored.

    | Format | `channels` = 0 gives | Other `channels` | As uint16 |
    | --- | --- | --- | --- |
    | JPEG | 1 for grey, else 3 | 3, and 1 except for CMYK | v * 256 |
    | PNG | 1 to 4 as stored; a palette gives 3, or 4 with transparency | 1, 3, 4 | v * 257 |
    | GIF | 3 | 3 | v * 256 |
    | WebP | 3, or 4 with alpha or animation | the same | refused, as is float32 |
    | BMP | 1 for a palette of greys, 4 for 32 bits or an alpha mask, else 3 | 3, 4 | v * 256 |

    float32 runs from 0 to 1. A 16-bit PNG keeps all its bits, except as uint8, which takes the high
    byte. Alpha is dropped without blending, and added alpha is opaque. A colour PNG becomes grey
    with the weights 0.299, 0.587 and 0.114, in linear light if it states its gamma.

    GIF frames are drawn on a black screen, which grows to hold the first frame. Disposal to the
    background restores that black.

    TensorFlow's defects are not copied: GIF disposal modes and screen sizes are honoured, alpha
    added to a PNG of under 8 bits is opaque, and recovering a JPEG does not decode its last bytes
    twice. Palettes, bit fields, run lengths and all header versions of BMP decode as in Pillow.
    A JPEG or GIF whose pixel data is damaged is refused.
    """,
    inputs=(Input("contents", "string", "The bytes of the file.", rank=0, binary=True),),
    outputs=(
        Output("image", "dtype", "`[height, width, channels]`, perhaps after an axis of frames."),
    ),
    types={"dtype": SAMPLE_TYPES},
    attrs=(
        Attr("channels", "int", "The channels wanted; 0 takes the file's.", 0, (0, 1, 3, 4)),
        Attr("dtype", "type", "The type of the samples.", default="uint8"),
        Attr("expand_animations", "bool", "Decode all frames, not only the first.", default=True),
        Attr(
            "rank",
            "int",
            """The rank of the result. With 3, several expanded frames are an error. 0 gives 4 for
            GIF and WebP under `expand_animations`, even with one frame, and otherwise 3.""",
            default=0,
            allowed=(0, 3, 4),
        ),
        *JPEG_ATTRS,
    ),
    shapes=_shapes,
    equals="TensorFlow 2.22's DecodeImage and DecodeJpeg",
    tensorflow=False,
    limits=IMAGE_LIMITS,
)
