"""The dense warp and the deformable sampling in TensorFlow's ops, for it to differentiate."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ortops.cases import Tolerance
from ortops.cases.oracles import from_tensorflow, to_tensorflow
from ortops.schemas.nodes import Array

AUTODIFF = "TensorFlow's automatic differentiation"


def dense_warp(image: Any, flow: Any) -> Any:
    import tensorflow as tf

    _, height, width, channels = image.shape
    grid = np.moveaxis(np.indices((height, width), np.float32), 0, -1)
    position = grid - flow
    first = tf.clip_by_value(tf.floor(position), 0, np.array([height - 2, width - 2], np.float32))
    # A tie sends the gradient to the first argument: the constant at 0, and the position at 1.
    way = tf.minimum(tf.maximum(0.0, position - tf.stop_gradient(first)), 1.0)
    ty, tx = tf.split(way, 2, -1)
    top, left = tf.unstack(tf.cast(first, tf.int32), axis=-1)
    images = tf.range(tf.shape(image)[0])[:, None, None]
    index = (images * height + top) * width + left
    pixels = tf.reshape(image, [tf.shape(image)[0] * height * width, channels])
    a, b, c, d = (tf.gather(pixels, index + step) for step in (0, 1, width, width + 1))
    upper, lower = tx * (b - a) + a, tx * (d - c) + c
    return ty * (lower - upper) + upper


def deformable_sampling(x: Any, offsets: Any, **attrs: Any) -> Any:
    import tensorflow as tf

    layout, groups, (kh, kw) = attrs["data_format"], attrs["deformable_groups"], attrs["ksize"]
    if layout == "NCHW":
        x, offsets = (tf.transpose(tensor, [0, 2, 3, 1]) for tensor in (x, offsets))
    (_, height, width, channels), (_, ho, wo, _) = x.shape, offsets.shape
    batch, h = tf.shape(x)[0], layout.index("H")
    # Samples are indexed [n, oh, i, ow, j, g], which is the order of the result.
    fields = tf.reshape(offsets, [batch, ho, wo, 3, groups, kh, kw])
    dx, dy, mask = tf.unstack(tf.transpose(fields, [3, 0, 1, 5, 2, 6, 4]))
    oh, i, ow, j, g = np.indices((ho, kh, wo, kw, groups), np.int32, sparse=True)
    row = dy + (oh * attrs["strides"][h] - attrs["pads"][0] + i * attrs["dilations"][h])
    column = dx + (ow * attrs["strides"][h + 1] - attrs["pads"][2] + j * attrs["dilations"][h + 1])
    valid = (row > -1) & (row < height) & (column > -1) & (column < width)
    row, column = tf.where(valid, row, 0.0), tf.where(valid, column, 0.0)
    top, left = (tf.stop_gradient(tf.floor(position)) for position in (row, column))
    framed = tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]])
    pixels = tf.reshape(framed, [batch * (height + 2) * (width + 2) * groups, channels // groups])
    images = tf.reshape(tf.range(batch), [-1, 1, 1, 1, 1, 1])
    index = (images * (height + 2) + tf.cast(top, tf.int32) + 1) * (width + 2)
    index += tf.cast(left, tf.int32) + 1
    mask = tf.where(valid, mask, 0.0)
    y = tf.add_n(
        [
            tf.gather(pixels, (index + down + right) * groups + g) * (mask * wy * wx)[..., None]
            for down, wy in ((0, 1 - (row - top)), (width + 2, row - top))
            for right, wx in ((0, 1 - (column - left)), (1, column - left))
        ]
    )
    y = tf.reshape(y, [batch, ho * kh, wo * kw, channels])
    return tf.transpose(y, [0, 3, 1, 2]) if layout == "NCHW" else y


def gradients(formula: Callable[..., Any], grad: Any, *inputs: Any, **attrs: Any) -> list[Any]:
    import tensorflow as tf

    with tf.GradientTape() as tape:
        tape.watch(inputs)
        y = formula(*inputs, **attrs)
    return [tf.convert_to_tensor(gradient) for gradient in tape.gradient(y, inputs, grad)]


def in_float32(function: Callable[..., Any], arrays: Sequence[Array]) -> list[Array]:
    return from_tensorflow(function(*(to_tensorflow(array.astype(np.float32)) for array in arrays)))


def differentiated(formula: Callable[..., Any]) -> Callable[..., list[Array]]:
    """An oracle for the gradient op of `formula`."""

    def run(grad: Array, *inputs: Array, **attrs: Any) -> list[Array]:
        results = in_float32(lambda *t: gradients(formula, *t, **attrs), [grad, *inputs])
        return [result.astype(x.dtype) for result, x in zip(results, inputs, strict=True)]

    return run


def summation_tolerance(*arrays: Array) -> Tolerance:
    """For gradients of data of unit scale."""
    if any(array.dtype == np.float16 for array in arrays):
        return Tolerance("sums in another order can round to the next float16", 2**-10, 2e-5)
    return Tolerance("sums in another order", 1e-5, 2e-5)
