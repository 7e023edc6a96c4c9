"""Coverage-guided fuzzing of each parser, starting from the ops' cases."""

import os
import re
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from ortops.cases import all_suites
from ortops.conformance.trials import random_case

TARGETS = sorted(path.stem for path in Path(__file__).with_name("fuzz").glob("*.cc"))
PROGRAMS = Path(__file__).parents[2] / "build/address/tests/hardening/fuzz"
RUNS = int(os.environ.get("ORTOPS_FUZZ_RUNS", 30_000))
SEEDING_OPS = {
    "example": "ParseExampleV2",
    "sequence_example": "ParseSequenceExampleV2",
    "json": "DecodeJSONExample",
    "utf8": "UnicodeDecodeWithOffsets",
    "bmp": "DecodeImageV3",
    "png_and_gif": "DecodeImageV3",
}
LONGEST = {"bmp": 1200, "png_and_gif": 1200, "png_filters": 400}


def seeds(target):
    features = {
        "b": {"bytes_list": {"value": [b"one", b""]}},
        "f": {"float_list": {"value": [1.5, 2]}},
        "a key of more than sixteen bytes": {"int64_list": {"value": [1, -1, *range(120, 160)]}},
    }
    for key, feature in features.items():
        steps = {"feature_list": {key: {"feature": [feature, {}, feature]}}}
        yield tf.train.Example(features={"feature": {key: feature}}).SerializeToString()
        yield tf.train.SequenceExample(feature_lists=steps).SerializeToString()
    for level in range(10) if target == "inflate" else ():
        packer, rng = zlib.compressobj(level, wbits=-15), np.random.default_rng(level)
        parts = (bytes(rng.geometric(0.4, 150).astype(np.uint8)) for _ in range(3))
        blocks = (packer.compress(part) + packer.flush(zlib.Z_BLOCK) for part in parts)
        yield b"".join(blocks) + packer.flush()
    if target == "packed_strings":
        yield from (case.inputs[0].tobytes() for case in all_suites()["SplitTFRecords"].cases())
    if suite := all_suites().get(SEEDING_OPS.get(target)):
        for case in (*suite.cases(), *(random_case(suite, seed) for seed in range(100))):
            if not isinstance(case.inputs[0], tuple):
                yield from np.asarray(case.inputs[0], object).ravel()[:8]


@pytest.mark.parametrize("target", TARGETS)
def test_fuzzing(target, tmp_path):
    longest = LONGEST.get(target, 256)
    for number, seed in enumerate(seeds(target)):
        if isinstance(seed, bytes) and len(seed) <= longest:
            (tmp_path / f"seed{number}").write_bytes(seed)
    options = [f"-runs={RUNS}", "-seed=1", f"-max_len={longest}", "-len_control=0", "-reload=0"]
    command = [PROGRAMS / f"fuzz_{target}", *options, f"-artifact_prefix={PROGRAMS}/", tmp_path]
    # Recording each allocation's stack, and the frames that an exception leaves, would take most of
    # the time.
    quick = "malloc_context_size=0:detect_stack_use_after_return=0:quarantine_size_mb=4"
    environment = os.environ | {"ASAN_OPTIONS": quick}
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stderr[-6000:]
    assert f"Done {RUNS} runs" in done.stderr
    print(*re.findall(r"#\d+\sDONE.*|Done .*", done.stderr))
