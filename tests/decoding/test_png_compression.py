"""Every kind of deflate stream that zlib writes, at sizes that are split among threads."""

import zlib

import numpy as np
import pytest

from ortops.cases import Case, strings
from ortops.cases.decoding._writers import photograph, png_filtered, png_from_stream
from ortops.cases.running import build_model, run_model
from ortops.schemas.decoding.decode_image import DECODE_IMAGE

RNG = np.random.default_rng(0)
PHOTOGRAPH = photograph(RNG, 600, 700).reshape(600, -1)
# Unfiltered and stored, these bytes hold what looks like the start of a block, and is not.
DECOY = np.resize(np.frombuffer(zlib.compress(PHOTOGRAPH[:40].tobytes(), 1), np.uint8), (8, 60_000))
IMAGES = {
    "photograph": PHOTOGRAPH,
    "rare_values": RNG.geometric(0.3, (500, 1500)).astype(np.uint8),
    "short_periods": np.stack([np.resize(RNG.integers(0, 256, n), 900) for n in range(1, 70)]),
    "noise_then_flat": np.vstack([RNG.integers(0, 256, (200, 900)), np.zeros((500, 900))]),
    "decoy": DECOY,
}
#: zlib's level, memory level and strategy.
SETTINGS = [
    (0, 8, zlib.Z_DEFAULT_STRATEGY),
    (1, 1, zlib.Z_DEFAULT_STRATEGY),
    (6, 8, zlib.Z_DEFAULT_STRATEGY),
    (6, 9, zlib.Z_FILTERED),
    (6, 8, zlib.Z_HUFFMAN_ONLY),
    (6, 8, zlib.Z_RLE),
    (3, 8, zlib.Z_FIXED),
]


def decode(rows, stream):
    data = png_from_stream((rows.shape[1] // 3, len(rows), 8, 2, 0), stream)
    (pixels,) = run_model(build_model(Case("", DECODE_IMAGE, [strings(data)])))
    return pixels.reshape(rows.shape)


@pytest.mark.parametrize("name", IMAGES)
def test_streams(name):
    rows = IMAGES[name].astype(np.uint8)
    filtered = png_filtered(rows, 3, [4, 3] if name == "photograph" else [0])
    for level, memory, strategy in SETTINGS:
        writer = zlib.compressobj(level, memLevel=memory, strategy=strategy)
        stream = writer.compress(filtered[:999]) + writer.flush(zlib.Z_SYNC_FLUSH)
        stream += writer.compress(filtered[999:]) + writer.flush()
        np.testing.assert_array_equal(decode(rows, stream), rows)


@pytest.mark.parametrize("fraction", [0.1, 0.45, 0.55, 0.9, 1])
def test_damage_is_found_in_any_share(fraction):
    stream = bytearray(zlib.compress(png_filtered(PHOTOGRAPH, 3, [1]), 1))
    stream[int(fraction * (len(stream) - 1))] ^= 16
    with pytest.raises(Exception, match="pixel data is damaged"):
        decode(PHOTOGRAPH, bytes(stream))
