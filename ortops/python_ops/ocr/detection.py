import numpy as np

from ortops.python_ops import Array, implements, require
from ortops.python_ops.sampling.resize_v2 import resize_bilinear
from ortops.schemas.ocr.detection import OCR_DETECTION_POST_HANDLE, OCR_DETECTION_PRE_HANDLE

from ._images import check_result_pixels, in_layout, read_image
from ._polygons import (
    Polygon,
    convex_hull,
    distance,
    minimum_rectangle,
    round_half_up,
    unpack_polygons,
)


@implements(OCR_DETECTION_PRE_HANDLE)
def detection_pre_handle(
    img: Array, *, data_format: str, keep_aspect_ratio: int
) -> tuple[Array, float, float]:
    image = read_image(img, data_format)
    longer = max(image.shape[:2])
    side = 480 if longer <= 720 else 960 if longer <= 1440 else 1920
    height, width = (
        max(1, round_half_up(length * side / longer)) if keep_aspect_ratio else side
        for length in image.shape[:2]
    )
    padding = (0, -height % 32), (0, -width % 32), (0, 0)
    resized = np.pad(resize_bilinear(image, height, width), padding)
    return in_layout(resized, data_format), image.shape[0] / height, image.shape[1] / width


def _crop_size(corners: Polygon) -> tuple[int, int]:
    p0, p1, p2, p3 = corners
    height, width = max(distance(p0, p3), distance(p1, p2)), max(distance(p0, p1), distance(p3, p2))
    return round_half_up(height) + 1, round_half_up(width) + 1


def _crop(image: Array, corners: Polygon) -> Array:
    p0, p1, p2, p3 = np.array(corners, np.float64)
    height, width = _crop_size(corners)
    u = np.arange(width)[:, None] / max(width - 1, 1)
    v = np.arange(height)[:, None, None] / max(height - 1, 1)
    last = image.shape[1] - 1, image.shape[0] - 1
    positions = ((1 - v) * ((1 - u) * p0 + u * p1) + v * ((1 - u) * p3 + u * p2)).clip(0, last)

    before = positions.astype(np.int64)
    (x0, y0), (x1, y1) = np.moveaxis(np.stack([before, np.minimum(before + 1, last)]), -1, 1)
    fx, fy = np.split(positions - before, 2, axis=-1)

    def blend(a: Array, b: Array, share_of_b: Array) -> Array:
        return np.asarray(a + share_of_b * (b.astype(np.float64) - a))

    top, bottom = (blend(image[y, x0], image[y, x1], fx) for y in (y0, y1))
    return np.asarray(np.floor(blend(top, bottom, fy) + 0.5), np.uint8)


@implements(OCR_DETECTION_POST_HANDLE)
def detection_post_handle(
    img: Array, polys_data: Array, polys_offset: Array, polys_size: Array, *, data_format: str
) -> tuple[Array, Array, Array, Array]:
    image = read_image(img, data_format)
    rectangles = []
    for i, polygon in enumerate(unpack_polygons(polys_data, polys_offset, polys_size)):
        require(polygon, f"polygon {i} must have a vertex")
        rectangles.append(minimum_rectangle(convex_hull(polygon)).corners)
    check_result_pixels(sum(height * width for height, width in map(_crop_size, rectangles)))
    crops = [in_layout(_crop(image, corners), data_format) for corners in rectangles]
    return (
        np.concatenate([np.zeros(0, np.uint8), *crops], axis=None),
        np.cumsum([0, *(crop.size for crop in crops)])[:-1],
        np.reshape([crop.shape for crop in crops], (-1, 3)),
        np.reshape(rectangles, (-1, 4, 2)),
    )
