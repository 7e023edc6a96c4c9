"""The four pixels around many positions in images that are zero outside."""

from dataclasses import dataclass

import numpy as np

from ortops.python_ops import Array

from ._images import lerp


@dataclass(frozen=True)
class Corners:
    #: float32 `[N, H, W, C]`.
    images: Array
    #: For each position, in arrays of one shape: its image, and the top left of its four pixels.
    n: Array
    top: Array
    left: Array
    #: The float32 way from there to the position, with one more axis of size 1.
    ty: Array
    tx: Array
    #: A position that is not valid has only zeros around it, and no gradient.
    valid: Array

    def _index(self) -> tuple[Array, Array, Array]:
        """Into the images in a frame of zeros, with a last axis for the four pixels."""
        valid = self.valid[..., None]
        rows = np.where(valid, self.top[..., None] + np.array([1, 1, 2, 2]), 0)
        columns = np.where(valid, self.left[..., None] + np.array([1, 2, 1, 2]), 0)
        return self.n[..., None], rows, columns

    def _framed(self) -> Array:
        return np.pad(self.images, ((0, 0), (1, 1), (1, 1), (0, 0)))

    def pixels(self) -> list[Array]:
        """Top left, top right, bottom left, bottom right."""
        return list(np.moveaxis(self._framed()[self._index()], -2, 0))

    def weights(self) -> list[Array]:
        return [y * x for y in (1 - self.ty, self.ty) for x in (1 - self.tx, self.tx)]

    def slopes(self, grad: Array) -> list[Array]:
        """Sums over channels of `grad` times: the derivative by row, by column, and the value."""
        a, b, c, d = self.pixels()
        top, bottom = lerp(a, b, self.tx), lerp(c, d, self.tx)
        terms = bottom - top, lerp(b - a, d - c, self.ty), lerp(top, bottom, self.ty)
        return [(np.where(self.valid[..., None], grad, 0) * term).sum(-1) for term in terms]

    def spread(self, grad: Array, scale: Array | float = 1) -> Array:
        """The gradient of the images, summed in the order of the positions."""
        sums = np.zeros_like(self._framed())
        terms = np.stack([grad * (scale * weight) for weight in self.weights()], -2)
        np.add.at(sums, self._index(), terms)
        return sums[:, 1:-1, 1:-1]
