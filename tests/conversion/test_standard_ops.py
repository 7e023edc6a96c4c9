"""Ordinary TensorFlow ops, on ordinary values, on awkward ones, and on empty batches."""

import numpy as np
import pytest
import tensorflow as tf

from tests.tensorflow_models import assert_converts

RNG = np.random.default_rng(0)
AWKWARD = [[np.nan, np.inf, -np.inf, -0.0], [0.5, -1.5, 2.5, 1e-9], [0, 30, -30, -1]]
FLOATS = [RNG.normal(size=(5, 4)) * 3, AWKWARD, np.zeros((0, 4)), RNG.normal(size=(1, 4))]
FINITE = [FLOATS[0], AWKWARD[1:], *FLOATS[2:]]
INTEGERS = [RNG.integers(-9, 9, (5, 4)), [[-4, 0, 3, 1]], np.zeros((0, 4)), [[0, 1, 2, 3]] * 4]
HUGE = [[2**53 + 1, 1, -(2**60) - 1, 3], [2**62 + 1, 2**31, -(2**33), 2**40 + 1]]
STRINGS = [[[b"a", b"\xff\0", b"", b"d"]] * 3, np.zeros((0, 4), object), [[b"x"] * 4]]
W = RNG.normal(size=(4, 4)).astype(np.float32)
m = tf.math

UNARY = [
    *(m.abs, m.negative, m.sign, m.square, m.sqrt, m.rsqrt, m.reciprocal, m.exp, m.expm1, m.log),
    *(m.log1p, m.floor, m.ceil, m.round, m.rint, m.sin, m.cos, m.tan, m.asin, m.acos, m.atan),
    *(m.sinh, m.cosh, m.tanh, m.asinh, m.acosh, m.atanh, m.erf, m.erfc, m.sigmoid, m.softplus),
    *(m.softsign, m.log_sigmoid, m.is_nan, m.is_inf, m.is_finite, tf.nn.relu, tf.nn.relu6),
    *(tf.nn.elu, tf.nn.selu, tf.nn.leaky_relu, tf.nn.gelu, tf.nn.silu, m.reciprocal_no_nan),
]
BINARY = [
    *(m.add, m.subtract, m.multiply, m.maximum, m.minimum, m.floormod, m.floordiv, m.less),
    *(m.equal, m.not_equal, m.greater_equal, m.squared_difference, tf.truncatediv, tf.truncatemod),
]
FLOAT_BINARY = [m.divide, m.pow, m.divide_no_nan, m.multiply_no_nan, m.xlogy, m.xdivy, m.atan2]
REDUCTIONS = [m.reduce_sum, m.reduce_prod, m.reduce_max, m.reduce_min, m.reduce_mean]

MOVES = {
    "slices": lambda x: (x[1:], x[:-1, ::2], x[::-1], x[..., 1], x[None, :, -3:-1], x[:, 3:0:-2]),
    "row": lambda x: x[0],
    "last_row": lambda x: x[-1, None],
    "computed_slices": lambda x: (x[: tf.shape(x)[0] // 2], x[tf.shape(x)[0] - 3 :: -1]),
    "computed_row": lambda x: x[tf.shape(x)[0] - 2],
    "slice": lambda x: tf.slice(x, [0, 1], [-1, 2]),
    "slice_out_of_range": lambda x: tf.slice(x, [1, 0], [2, -1]),
    "reshapes": lambda x: (tf.reshape(x, [-1]), tf.reshape(x, [tf.shape(x)[0], -1, 2])),
    "reshape_to_computed": lambda x: tf.reshape(x, [2, tf.shape(x)[0] * 2]),
    "expand_squeeze": lambda x: (tf.expand_dims(x, -1), tf.squeeze(x[:, :1], 1)),
    "stacks": lambda x: (tf.stack([x, x], -1), tf.concat([x, x], 0), tf.unstack(x, axis=1)),
    "splits": lambda x: (tf.split(x, 2, 1), tf.split(x, [1, -1, 0], 1)),
    "transpose_reverse": lambda x: (tf.transpose(x), tf.reverse(x, [0, -1]), tf.roll(x, 1, 1)),
    "tile": lambda x: (tf.tile(x, [2, 3]), tf.tile(x, [0, 1])),
    "broadcast": lambda x: tf.broadcast_to(x[:, :1], tf.shape(x)),
    "like": lambda x: (tf.zeros_like(x), tf.shape(x), tf.size(x), tf.rank(x)),
    "fill": lambda x: tf.fill(tf.shape(x), tf.zeros([], x.dtype)),
    "gather": lambda x: (tf.gather(x, [[3, 0]], axis=1), tf.gather(x, tf.range(tf.shape(x)[0]))),
    "gather_blocks": lambda x: tf.gather(tf.reshape(x, [-1, 2, 2]), [[1, 0, 1]], axis=1),
    "gather_checked": lambda x: tf.gather(x, [tf.shape(x)[0] - 2]),
    "gather_batched": lambda x: tf.gather(x, tf.ones_like(x[:, :2], tf.int32), batch_dims=1),
    "gather_nd": lambda x: tf.gather_nd(x, [[tf.shape(x)[0] - 2, 1]]),
    "mask": lambda x: tf.boolean_mask(x, tf.range(tf.shape(x)[0]) > 0),
    "where": lambda x: tf.where([True, False, True, False], x, x[:, :1]),
    "select_rows": lambda x: tf.compat.v1.where(tf.range(tf.shape(x)[0]) > 0, x, x[::-1]),
    "pad": lambda x: tf.pad(x, [[1, 0], [0, 2]], constant_values=tf.zeros([], x.dtype)),
}
NUMERIC = {
    "sums": lambda x: (tf.add_n([x, x, x]), tf.nn.bias_add(x, tf.ones([4], x.dtype))),
    "cumsum": lambda x: (tf.cumsum(x, 1), tf.cumsum(x, 0, exclusive=True, reverse=True)),
    "arg": lambda x: (tf.argmax(x, 1), tf.argmin(x, -1, tf.int32)),
    "top_k": lambda x: (tf.math.top_k(x, 2), tf.sort(x), tf.argsort(x, stable=True)),
    "clip": lambda x: (tf.clip_by_value(x, -1, 2), tf.abs(x), tf.sign(x), -x, tf.square(x)),
    "nonzero": lambda x: (tf.where(x > 0), tf.where(x), tf.math.count_nonzero(x, 1)),
    "any_all": lambda x: (tf.reduce_any(x > 0, 0), tf.reduce_all(x > 0), tf.reduce_all(x > 0, 1)),
    "casts": lambda x: [tf.cast(x, t) for t in (tf.bool, tf.int64, tf.float64)],
    "matmul": lambda x: (tf.matmul(x, x, transpose_a=True), tf.matmul(x, x, transpose_b=True)),
    "mirror_pad": lambda x: tf.pad(x, [[0, 0], [1, 2]], "SYMMETRIC"),
    "band_part": lambda x: tf.linalg.band_part(x, -1, 0),
    "reverse_sequence": lambda x: tf.reverse_sequence(x, tf.fill(tf.shape(x)[:1], 3), 1),
}
NETWORK = {
    "softmax": lambda x: (tf.nn.softmax(x), tf.nn.log_softmax(x), tf.nn.softmax(x, 0)),
    "norms": lambda x: (tf.nn.l2_normalize(x, 1), tf.norm(x, axis=1), m.reduce_logsumexp(x, 1)),
    "moments": lambda x: tf.nn.moments(x, [1], keepdims=True),
    "products": lambda x: (x @ W, tf.einsum("bi,ij->bj", x, W), x[:, None] @ W),
    "cumprod": lambda x: m.cumprod(x, 1),
}
INDEXED = {
    "one_hot": lambda x: (tf.one_hot(x, 4), tf.one_hot(x, 3, 7, -1, axis=0)),
    "one_hot_bool": lambda x: tf.one_hot(x, tf.shape(x)[0], True, False, axis=1),
    "scatter_nd": lambda x: tf.scatter_nd(tf.reshape(x, [-1, 1]), tf.ones(tf.size(x)), [4]),
    "scatter_into": lambda x: [
        scatter(tf.ones([4, 2]), x[:, 1:2], tf.cast(x[:, 2:], tf.float32))
        for scatter in (
            *(tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_sub),
            *(tf.tensor_scatter_nd_max, tf.tensor_scatter_nd_min),
        )
    ],
    "scatter_update": lambda x: tf.tensor_scatter_nd_update(
        tf.ones([4]), x[:1, :1], tf.cast(x[:1, 0], tf.float32)
    ),
    "embedding": lambda x: tf.nn.embedding_lookup(W, x),
    "ranges": lambda x: (tf.range(tf.reduce_sum(x)), tf.range(9, tf.reduce_sum(x[:, 0]), -2)),
    "sequence_mask": lambda x: tf.sequence_mask(x[:, 0]),
    "repeat": lambda x: tf.repeat(x[:, 0], tf.abs(x[:, 1])),
    "bits": lambda x: [f(x, x[::-1]) for f in (tf.bitwise.bitwise_and, tf.bitwise.bitwise_xor)],
    "power": lambda x: x ** tf.abs(x),
}
KERNEL = RNG.normal(size=(3, 3, 2, 4)).astype(np.float32)
IMAGES = {
    "conv": lambda x: [tf.nn.conv2d(x, KERNEL, s, p) for s in (1, 2) for p in ("SAME", "VALID")],
    "dilated": lambda x: tf.nn.convolution(x, KERNEL, padding="SAME", dilations=2),
    "depthwise": lambda x: tf.nn.depthwise_conv2d(x, KERNEL, [1, 2, 2, 1], "SAME"),
    "transposed": lambda x: tf.nn.conv2d_transpose(
        x, KERNEL.transpose(0, 1, 3, 2), [tf.shape(x)[0], 12, 16, 4], 2
    ),
    "pools": lambda x: [f(x, 3, 2, "SAME") for f in (tf.nn.max_pool2d, tf.nn.avg_pool2d)],
    "batch_norm": lambda x: tf.compat.v1.nn.fused_batch_norm(
        x, *np.abs(W[:, :2]), is_training=False
    )[0],
    "blocks": lambda x: tf.nn.depth_to_space(tf.nn.space_to_depth(x, 2), 2),
    "conv1d": lambda x: tf.nn.conv1d(x[:, 0], KERNEL[0], 1, "SAME"),
}


def check(function, dtype, batches, shape=(None, 4)):
    assert_converts(lambda x: function(x), [tf.TensorSpec(shape, dtype)], *([b] for b in batches))


@pytest.mark.parametrize("function", UNARY, ids=lambda f: f.__name__)
def test_unary(function):
    check(function, tf.float32, FLOATS)


@pytest.mark.parametrize("function", BINARY + FLOAT_BINARY, ids=lambda f: f.__name__)
def test_binary_on_floats(function):
    check(lambda x: function(x[:, :, None], tf.reshape(x, [-1])), tf.float32, FLOATS)


@pytest.mark.parametrize("dtype", [tf.int32, tf.int64], ids=["int32", "int64"])
@pytest.mark.parametrize("function", BINARY, ids=lambda f: f.__name__)
def test_binary_on_integers(function, dtype):
    batches = [*INTEGERS, [[-7, 2, 7, -2]], *[HUGE] * (dtype == tf.int64)]
    check(lambda x: (function(x, 3), function(x, x[:, ::-1])), dtype, batches)


@pytest.mark.parametrize("function", REDUCTIONS, ids=lambda f: f.__name__)
def test_reductions(function):
    def reduce(x):
        return function(x), function(x, 0), function(x, -1, keepdims=True), function(x, [])

    check(reduce, tf.float32, FLOATS)
    check(reduce, tf.int32, INTEGERS)
    check(reduce, tf.int64, [*INTEGERS, *[HUGE] * (function is not m.reduce_prod)])


@pytest.mark.parametrize("name", MOVES)
def test_moving_elements(name):
    check(MOVES[name], tf.float32, FLOATS)
    check(MOVES[name], tf.int64, [*INTEGERS, HUGE])
    check(MOVES[name], tf.bool, INTEGERS)
    if name != "pad":
        check(MOVES[name], tf.string, STRINGS)


@pytest.mark.parametrize("name", NUMERIC)
def test_numeric(name):
    check(NUMERIC[name], tf.float32, FINITE)
    check(NUMERIC[name], tf.int32, INTEGERS)
    check(NUMERIC[name], tf.int64, [*INTEGERS, HUGE])


@pytest.mark.parametrize("name", NETWORK)
def test_network(name):
    check(NETWORK[name], tf.float32, FINITE)


@pytest.mark.parametrize("name", INDEXED)
def test_indexed(name):
    check(INDEXED[name], tf.int32, INTEGERS)
    check(INDEXED[name], tf.int64, INTEGERS)


@pytest.mark.parametrize("name", IMAGES)
def test_images(name):
    batches = [RNG.normal(size=(n, 6, 8, 2)) for n in (2, 1, 0)]
    check(IMAGES[name], tf.float32, batches, (None, 6, 8, 2))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_division_by_a_constant_has_tensorflows_last_bit(dtype):
    def whole_parts(x):
        return [tf.cast(x / dtype(divisor), tf.int32) for divisor in (41, 47, 49, 55, 61)]

    assert_converts(whole_parts, [tf.TensorSpec([None], dtype)], [np.arange(2000)])
