"""Image decoding against TensorFlow, OpenCV and Pillow, and TensorFlow's resizes."""

import functools
import io
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np
import tensorflow as tf
from PIL import Image

import ortops
from benchmarks.graph_callable import function_callables
from benchmarks.harness import Contender, Group, Workload, session_call
from ortops.cases import Case, strings
from ortops.cases.decoding._writers import photograph, with_pillow
from ortops.cases.running import assert_same
from ortops.schemas.decoding.decode_image import DECODE_IMAGE
from ortops.schemas.nodes import Array

THUMBNAIL, MEDIUM, LARGE = (128, 128), (512, 512), (1500, 2000)


@functools.cache
def _photo(size: tuple[int, int], channels: int = 3) -> Array:
    return photograph(np.random.default_rng(size), *size, channels)


def _screenshot(size: tuple[int, int]) -> Array:
    """Flat panels with lines of text."""
    rng = np.random.default_rng(0)
    canvas = np.full((*size, 3), 245, np.uint8)
    for top, left in rng.integers(0, size, (12, 2)):
        canvas[top : top + 200, left : left + 500] = rng.integers(150, 256, 3)
    for y in range(20, size[0], 24):
        text = rng.choice(list("etaoin shrdlu cmfw "), rng.integers(size[1] // 9))
        cv2.putText(canvas, "".join(text), (10, y), 0, 0.5, (20, 20, 20), 1, cv2.LINE_AA)
    return canvas


def _with_libpng(pixels: Array) -> bytes:
    return bytes(tf.io.encode_png(pixels).numpy())


def _decoding(name: str, data: bytes, dtype: str = "uint8", off_by: int = 0) -> Workload:
    """`off_by` is for the peers that have no fast JPEG transform. TensorFlow must be equal."""
    attrs = {"dtype": dtype, "expand_animations": False}
    ours = session_call(Case(name, DECODE_IMAGE, [strings(data)], attrs))
    peers = function_callables(
        lambda contents: tf.raw_ops.DecodeImage(contents=contents, **attrs), [strings(data)]
    )
    buffer, channels = np.frombuffer(data, np.uint8), ours()[0].shape[-1]
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH if channels == 3 else cv2.IMREAD_UNCHANGED
    peers["OpenCV"] = lambda: cv2.imdecode(buffer, flags)

    def pillow() -> Array:
        image = Image.open(io.BytesIO(data))
        return np.asarray(image.convert("RGB") if image.mode == "P" else image)

    if dtype == "uint8":
        peers["Pillow"] = pillow

    def check(results: list[Array], theirs: Any) -> None:
        if isinstance(theirs, list):
            return assert_same(results, theirs)
        # OpenCV gives four channels only in its own order.
        image, theirs = np.sort(results[0], -1), np.sort(np.atleast_3d(theirs), -1)
        return np.testing.assert_allclose(image, theirs.astype(np.int32), rtol=0, atol=off_by)

    return Workload(name, ours, peers, check)


def _named(kind: str, size: tuple[int, int]) -> str:
    return f"{kind}, {size[1]} x {size[0]}"


def _png() -> Iterator[Workload]:
    for size in (THUMBNAIL, MEDIUM, LARGE):
        yield _decoding(_named("RGB photograph", size), _with_libpng(_photo(size)))
    yield _decoding(_named("RGBA", MEDIUM), with_pillow(_photo(MEDIUM, 4), "PNG"))
    yield _decoding(_named("grey", (1024, 1024)), _with_libpng(_photo((1024, 1024), 1)))
    quick = cv2.imencode(".png", _photo(MEDIUM))[1].tobytes()
    yield _decoding(_named("written by OpenCV", MEDIUM), quick)
    yield _decoding(_named("screenshot", (1080, 1920)), _with_libpng(_screenshot((1080, 1920))))
    Image.fromarray(_photo(MEDIUM)).quantize().save(file := io.BytesIO(), "PNG")
    yield _decoding(_named("palette", MEDIUM), file.getvalue())
    deep = cv2.GaussianBlur(_photo(MEDIUM).astype(np.uint16) * 257, (3, 3), 0.6)
    yield _decoding(_named("16 bits", MEDIUM), _with_libpng(deep), "uint16")


def _shared_codecs() -> Iterator[Workload]:
    for size in (THUMBNAIL, MEDIUM, LARGE):
        yield _decoding(
            _named("JPEG", size), with_pillow(_photo(size), "JPEG", quality=85), off_by=8
        )
    data = with_pillow(_photo(MEDIUM), "JPEG", quality=85, progressive=True)
    yield _decoding(_named("progressive JPEG", MEDIUM), data, off_by=8)
    for size in (THUMBNAIL, MEDIUM, LARGE):
        yield _decoding(_named("WebP", size), with_pillow(_photo(size), "WEBP", method=2))
    data = with_pillow(_photo(MEDIUM), "WEBP", lossless=True, method=2)
    yield _decoding(_named("lossless WebP", MEDIUM), data)


def _simple_formats() -> Iterator[Workload]:
    yield _decoding(_named("GIF", MEDIUM), with_pillow(_photo(MEDIUM), "GIF"))
    for size in (MEDIUM, LARGE):
        yield _decoding(_named("BMP", size), with_pillow(_photo(size), "BMP"))


def _converted(name: str, function: Callable[[Any], Any], array: Array) -> Workload:
    spec = tf.TensorSpec(
        [None, *array.shape[1:]], tf.string if array.dtype == object else array.dtype
    )
    session = ortops.InferenceSession(ortops.convert(tf.function(function, input_signature=[spec])))
    ours: Contender = functools.partial(session.run, None, {session.get_inputs()[0].name: array})
    return Workload(name, ours, function_callables(function, [array]))


def _batches() -> Iterator[Workload]:
    def prepare(data: Any) -> Any:
        return tf.image.resize(tf.io.decode_jpeg(data, channels=3), [224, 224])

    def batch(files: Any) -> Any:
        return tf.map_fn(prepare, files, parallel_iterations=32, fn_output_signature=tf.float32)

    for count, kind, size in [
        (64, "JPEG", THUMBNAIL),
        (32, "JPEG", (375, 500)),
        (8, "JPEG", LARGE),
        (32, "PNG", (375, 500)),
    ]:
        variants = [np.roll(_photo(size), 37 * i, (0, 1)) for i in range(4)]
        files = [with_pillow(pixels, kind, quality=85) for pixels in variants] * (count // 4)
        yield _converted(_named(f"{count} {kind} files", size), batch, strings(files))


def _resizes() -> Iterator[Workload]:
    images = np.stack([_photo((375, 500))] * 8)
    for name, pixels, size, options in [
        ("bilinear, down", images, 224, {}),
        ("bilinear, up", images[:1], 1024, {}),
        ("bilinear, grey", images[..., :1].copy(), 224, {}),
        ("bilinear, 64 float channels", _photo(MEDIUM, 1).reshape(1, 64, 64, 64) / 2, 128, {}),
        ("nearest", images, 224, {"method": "nearest"}),
        ("bicubic", images, 224, {"method": "bicubic"}),
        ("area", images, 224, {"method": "area"}),
        ("antialiased", images, 224, {"antialias": True}),
    ]:
        pixels = pixels if pixels.dtype == np.uint8 else pixels.astype(np.float32)
        resize = functools.partial(tf.image.resize, size=[size, size], **options)
        yield _converted(name, lambda x, resize=resize: resize(x), pixels)


PNG = Group("Decoding PNG", _png, mean=2, floor=2)
SHARED_CODECS = Group("Decoding JPEG and WebP", _shared_codecs, mean=1, floor=1)
SIMPLE_FORMATS = Group("Decoding GIF and BMP", _simple_formats, mean=1, floor=1)
BATCHES = Group("Files to a batch of 224 x 224", _batches, mean=1.5, floor=1.5)
RESIZES = Group("TensorFlow's resizes", _resizes, mean=1, floor=1)
