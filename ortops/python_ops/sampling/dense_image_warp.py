import numpy as np

from ortops.python_ops import Array, implements, require
from ortops.schemas.sampling.dense_image_warp import DENSE_IMAGE_WARP, DENSE_IMAGE_WARP_GRAD

from ._corners import Corners
from ._images import check_shape, check_sides, check_warped_pixels, lerp


def _check(image: Array, flow: Array) -> None:
    batch, height, width, _ = image.shape
    require(
        min(height, width) >= 2,
        f"image must be at least 2 high and 2 wide, got the shape {list(image.shape)}",
    )
    check_sides("image", height, width)
    check_warped_pixels("image", height, width)
    check_shape("flow", flow, (batch, height, width, 2))


def _locate(image: Array, flow: Array) -> tuple[Corners, Array]:
    """The pixels that are read, and the way from the first to each position before clamping."""
    n, rows, columns = np.ix_(*map(range, flow.shape[:3]))
    position = np.stack(np.broadcast_arrays(rows, columns), -1).astype(np.float32) - flow
    last = np.array(image.shape[1:3], np.float32) - 2
    first = np.clip(np.floor(np.nan_to_num(position)), 0, last)
    way = position - first
    top, left = np.moveaxis(first.astype(np.int64), -1, 0)
    ty, tx = np.split(np.clip(way, 0, 1), 2, -1)
    return Corners(image.astype(np.float32), n, top, left, ty, tx, ~np.isnan(way).any(-1)), way


@implements(DENSE_IMAGE_WARP)
def dense_image_warp(image: Array, flow: Array) -> Array:
    _check(image, flow)
    corners, _ = _locate(image, flow)
    a, b, c, d = corners.pixels()
    return lerp(lerp(a, b, corners.tx), lerp(c, d, corners.tx), corners.ty)


@implements(DENSE_IMAGE_WARP_GRAD)
def dense_image_warp_grad(grad: Array, image: Array, flow: Array) -> tuple[Array, Array]:
    _check(image, flow)
    check_shape("grad", grad, image.shape)
    corners, way = _locate(image, flow)
    slopes = np.stack(corners.slopes(grad)[:2], -1)
    return corners.spread(grad), np.where((way > 0) & (way <= 1), -slopes, 0)
