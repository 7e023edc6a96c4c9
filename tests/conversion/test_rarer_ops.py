"""The rest of the ops that tf2onnx's handlers convert."""

import numpy as np
import pytest
import tensorflow as tf

import ortops
from tests.tensorflow_models import assert_converts

RNG = np.random.default_rng(0)
raw = tf.raw_ops
VOLUME_KERNEL = RNG.normal(size=(2, 2, 2, 3, 3)).astype(np.float32)
BOXES = np.array([[0.1, 0.2, 0.8, 0.9], [-0.2, 0.5, 0.6, 1.3], [0.9, 0.9, 0.2, 0.1]], np.float32)


def integers(x, dtype=tf.int32):
    return tf.cast(x * 20 - 10, dtype)


def boxes_and_scores(x):
    corners = tf.reshape(x, [-1, 4])
    return tf.concat([corners[:, :2], corners[:, :2] + corners[:, 2:]], 1), corners[:, 0]


def partitions(x):
    flat = tf.reshape(x, [-1])
    parts = tf.cast(flat * 3, tf.int32)
    places = tf.dynamic_partition(tf.range(tf.size(flat)), parts, 3)
    values = tf.dynamic_partition(flat, parts, 3)
    return values, tf.dynamic_stitch(places, values)


#: Each takes a batch of images of 4 by 6 pixels, with values from 0 to 1.
FUNCTIONS = {
    "contrast": lambda x: tf.image.adjust_contrast(x, 1.7),
    "hue": lambda x: tf.image.adjust_hue(x, 0.3),
    "pool3d": lambda x: [
        f(x[:, None], [1, 2, 3], 2, "SAME") for f in (tf.nn.max_pool3d, tf.nn.avg_pool3d)
    ],
    "pool_v2": lambda x: raw.MaxPoolV2(
        input=x, ksize=[1, 2, 2, 1], strides=[1, 1, 2, 1], padding="VALID"
    ),
    "pool_argmax": lambda x: tf.nn.max_pool_with_argmax(x, 2, 2, "VALID"),
    "conv3d": lambda x: tf.nn.conv3d(tf.stack([x, x], 1), VOLUME_KERNEL, [1] * 5, "SAME"),
    "conv3d_transposed": lambda x: tf.nn.conv3d_transpose(
        x[:, None], VOLUME_KERNEL, [tf.shape(x)[0], 2, 8, 12, 3], 2
    ),
    "grouped_conv": lambda x: tf.nn.conv2d(x, VOLUME_KERNEL[0, :, :, :1], 1, "SAME"),
    "lrn": lambda x: tf.nn.local_response_normalization(x, 1, 1.5, 0.3, 0.75),
    "space_to_batch": lambda x: tf.space_to_batch(x, [2, 2], [[0, 0], [1, 1]]),
    "batch_to_space": lambda x: tf.batch_to_space(tf.concat([x, -x], 0), [2, 1], [[1, 0], [0, 0]]),
    "crop_and_resize": lambda x: tf.image.crop_and_resize(x, BOXES, [0, 0, 0], [3, 2]),
    "suppression": lambda x: tf.image.non_max_suppression(*boxes_and_scores(x), 5, 0.3, 0.2),
    "suppression_with_scores": lambda x: tf.image.non_max_suppression_with_scores(
        *boxes_and_scores(x), 5, 0.3
    ),
    "suppression_padded": lambda x: raw.NonMaxSuppressionV4(
        boxes=boxes_and_scores(x)[0],
        scores=boxes_and_scores(x)[1],
        max_output_size=30,
        iou_threshold=0.2,
        score_threshold=0.1,
        pad_to_max_output_size=True,
    ),
    "suppression_combined": lambda x: tf.image.combined_non_max_suppression(
        tf.reshape(boxes_and_scores(x)[0], [-1, 18, 1, 4]), tf.reshape(x, [-1, 18, 4]), 3, 8
    ),
    "partitions": partitions,
    "fake_quant": lambda x: (
        tf.quantization.fake_quant_with_min_max_args(x, -0.2, 0.9),
        tf.quantization.fake_quant_with_min_max_vars(x, 0.0, 0.7),
    ),
    "bit_ops": lambda x: (tf.bitwise.invert(integers(x)), tf.bitwise.bitwise_or(integers(x), 5)),
    "shifts": lambda x: [
        f(integers(x), 2) for f in (tf.bitwise.left_shift, tf.bitwise.right_shift)
    ],
    "determinant": lambda x: tf.linalg.det(x[:, :, :3]),
    "diagonals": lambda x: (
        tf.linalg.diag(x),
        tf.linalg.diag_part(x),
        tf.linalg.set_diag(x, x[:, :, 0]),
    ),
    "off_diagonals": lambda x: (tf.linalg.diag(x, k=1), tf.linalg.diag_part(x, k=-1)),
    "logic": lambda x: ((x > 0.3) & ~(x >= 0.6) | (x <= 0.1), tf.ones_like(x)),
    "batched_products": lambda x: (
        tf.matmul(x, x, adjoint_b=True),
        raw.BatchMatMul(x=x, y=x, adj_x=True),
        tf.tensordot(x, x[0, 0, 0], 1),
    ),
    "first_generation": lambda x: (
        raw.Concat(concat_dim=1, values=[x, x]),
        raw.Add(x=x, y=x),
        raw.BiasAddV1(value=x, bias=x[0, 0, 0]),
        raw.ClipByValue(t=x, clip_value_min=0.2, clip_value_max=0.5),
    ),
    "channels_first_bias": lambda x: tf.nn.bias_add(x, [1.0, 2, 3, 4], "NCHW"),
    "narrow_integers": lambda x: [
        f(integers(x + 1, t), integers(x[::-1] + 1, t))
        for t in (tf.uint8, tf.int8)
        for f in (tf.add, tf.multiply, tf.maximum, tf.less, tf.equal)
    ],
    "doubles": lambda x: [
        f(tf.cast(x, tf.float64) + 1e-12)
        for f in (tf.exp, tf.math.log1p, tf.sigmoid, tf.sqrt, tf.nn.relu, tf.reduce_mean)
    ],
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_rarer_op(name):
    batches = [[np.random.default_rng(n).random((n, 4, 6, 3))] for n in (2, 1)]
    assert_converts(lambda x: FUNCTIONS[name](x), [tf.TensorSpec([None, 4, 6, 3])], *batches)


def test_random_ops_are_not_folded_or_merged():
    @tf.function(input_signature=[])
    def draw():
        return (
            tf.random.uniform([4000], 2, 4),
            tf.random.uniform([4000], 2, 4),
            tf.random.normal([4000], 3),
            tf.random.uniform([4000], 1, 6, tf.int32),
            tf.random.categorical([[-99.0, -99, 0, 0, 0]], 4000),
            tf.random.shuffle(tf.range(4000) % 7),
        )

    session = ortops.InferenceSession(ortops.convert(draw))
    first, second = session.run(None, {}), session.run(None, {})
    assert (first[0] != first[1]).any()
    for a, b in zip(first, second, strict=True):
        assert (a != b).any()
        assert abs(a.mean() - 3) < 0.15
