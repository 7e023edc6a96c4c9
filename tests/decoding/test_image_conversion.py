"""TensorFlow's decoders and resizes convert, and the usual batch loop becomes one node."""

import numpy as np
import pytest
import tensorflow as tf

import ortops
from ortops.cases.decoding._writers import photograph, with_pillow
from tests.tensorflow_models import assert_converts, op_types

RNG = np.random.default_rng(0)
JPEG, PNG, GIF, BMP, WEBP = (
    with_pillow(photograph(RNG, 20 + 3 * i, 31 - i), name)
    for i, name in enumerate(["JPEG", "PNG", "GIF", "BMP", "WEBP"])
)
FILM = with_pillow(np.stack([photograph(RNG, 8, 9) for _ in range(3)]), "GIF")
FILE, FILES = tf.TensorSpec([], tf.string), tf.TensorSpec([None], tf.string)


def with_stated_rank(data):
    image = tf.io.decode_image(data, channels=3)
    image.set_shape([None, None, 3])
    return image


@pytest.mark.parametrize(
    ("decode", "files"),
    [
        (tf.io.decode_image, [JPEG, PNG, GIF, FILM, BMP, WEBP, b"text"]),
        (lambda x: tf.io.decode_image(x, 3, tf.float32, expand_animations=False), [PNG, FILM]),
        (lambda x: tf.io.decode_image(x, dtype=tf.float16), [JPEG]),
        (with_stated_rank, [JPEG]),
        (tf.io.decode_jpeg, [JPEG, PNG, GIF, FILM, JPEG[:-40]]),
        (lambda x: tf.io.decode_jpeg(x, 1, ratio=2, dct_method="INTEGER_ACCURATE"), [JPEG, PNG]),
        (lambda x: tf.io.decode_png(x, 4, tf.uint16), [PNG, JPEG]),
        (tf.io.decode_gif, [FILM, JPEG, PNG]),
        (tf.io.decode_bmp, [BMP]),
        (lambda x: tf.raw_ops.DecodeWebP(contents=x), [WEBP]),
    ],
)
def test_decoders(decode, files):
    assert_converts(decode, [FILE], *([data] for data in files))


def test_cropping_decoder_is_refused_by_name():
    crop = tf.function(
        lambda x: tf.io.decode_and_crop_jpeg(x, [0, 0, 2, 2]), input_signature=[FILE]
    )
    with pytest.raises(ValueError, match=r"(?s)DecodeAndCropJpeg.*then a slice"):
        ortops.convert(crop)


@pytest.mark.parametrize("method", ["bilinear", "nearest", "bicubic", "area", "mitchellcubic"])
@pytest.mark.parametrize("dtype", [tf.uint8, tf.bfloat16])
def test_resizes(method, dtype):
    def resize(images, size):
        images = tf.cast(images, dtype)
        results = [tf.image.resize(images, size, method, antialias=a) for a in (False, True)]
        return [tf.cast(result, tf.float32) for result in results]

    specs = [tf.TensorSpec([None, None, None, 3], tf.uint8), tf.TensorSpec([2], tf.int32)]
    images = photograph(RNG, 20, 30)[None]
    assert_converts(resize, specs, [images, [7, 41]], [images, [0, 1]])


def rgb(data):
    return tf.io.decode_jpeg(data, channels=3)


def in_first_generation(data):
    image = tf.image.convert_image_dtype(rgb(data), tf.float32)
    return tf.compat.v1.image.resize_bilinear(image[None], [9, 7], align_corners=True)[0] * 2 - 1


def any_format(data):
    image = tf.io.decode_image(data, 3, tf.float32, expand_animations=False)
    return tf.image.resize(image, [9, 7], "area")


FUSED = {
    "plain": lambda x: tf.image.resize(rgb(x), [9, 7]),
    "nearest": lambda x: tf.image.resize(rgb(x), [9, 7], "nearest"),
    "antialiased": lambda x: tf.image.resize(rgb(x), [9, 7], antialias=True),
    "scaled_before": lambda x: tf.image.resize(1 - tf.cast(rgb(x), tf.float32) / 128, [9, 7]),
    "scaled_after": lambda x: (tf.image.resize(rgb(x), [9, 7], "bicubic") - [1, 2, 3]) / 64,
    "rounded": lambda x: tf.cast(tf.round(tf.image.resize(rgb(x), [9, 7])), tf.uint8),
    "first_generation": in_first_generation,
    "any_format": any_format,
}
NOT_FUSED = {
    "cropped": lambda x: tf.image.resize(tf.image.central_crop(rgb(x), 0.5), [9, 7]),
    "flipped": lambda x: tf.image.resize(rgb(x)[::-1], [9, 7]),
    "reordered": lambda x: tf.image.resize(rgb(x), [9, 7])[..., ::-1],
    "by_channel": lambda x: tf.image.resize(tf.cast(rgb(x), tf.float32) * [1, 2, 3], [9, 7]),
    "own_channels": lambda x: tf.image.resize(tf.io.decode_jpeg(x), [9, 7]),
    "padded": lambda x: tf.image.resize_with_pad(rgb(x), 9, 7),
}


@pytest.mark.parametrize("name", [*FUSED, *NOT_FUSED])
def test_batch(name):
    prepare = (FUSED | NOT_FUSED)[name]
    dtype = prepare(tf.constant(JPEG)).dtype
    batches = [[[JPEG, PNG, GIF]], [[JPEG]], [[JPEG, b"text"]], *[[[]]] * (name in FUSED)]
    model = assert_converts(
        lambda files: tf.map_fn(prepare, files, fn_output_signature=dtype),
        [FILES],
        *batches,
        backends=("native", "python") if name in ("plain", "cropped") else ("native",),
    )
    assert ("DecodeAndResizeImages" in op_types(model)) == (name in FUSED)
    assert ("Loop" in op_types(model)) == (name in NOT_FUSED)


def test_loop_over_some_files_stays_a_loop():
    def first_two(files):
        return tf.map_fn(
            lambda i: FUSED["plain"](files[i]), tf.range(2), fn_output_signature=tf.float32
        )

    assert_converts(first_two, [FILES], [[JPEG, PNG, b"never read"]])
