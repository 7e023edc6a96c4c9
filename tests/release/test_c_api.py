"""Our declaration of ONNX Runtime's C API, and the C example, against the official header."""

import re
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import ortops

ROOT = Path(__file__).parents[2]
HEADER = (ROOT / "cpp/runtime/ort_api.h").read_text()
OFFICIAL_NAMES = {"Api": "OrtApi", "ApiBase": "OrtApiBase", "CustomOp": "OrtCustomOp"}


def compile_comparison(header, include, folder):
    (folder / "ort_api.h").write_text(header)
    comparisons = []
    for ours, official in OFFICIAL_NAMES.items():
        body = re.search(rf"struct {ours} {{(.*?)}};", header, re.S)[1]
        members = [re.search(r"(\w+)(\)\(|\[|$)", line)[1] for line in body.split(";")[:-1]]
        comparisons += [
            f"SAME_MEMBER({ours}, {official}, {name});" for name in members if "unused" not in name
        ]
    assert len(comparisons) > 50
    (folder / "members.inc").write_text("\n".join(comparisons))
    folders = [f"-I{path}" for path in (folder, include, ROOT / "cpp")]
    source = Path(__file__).with_name("same_api.cc")
    command = ["g++", "-std=c++20", "-fsyntax-only", *folders, source]
    return subprocess.run(command, capture_output=True, text=True)


def test_offsets_and_signatures_are_the_official_ones(official_runtime, tmp_path):
    compiled = compile_comparison(HEADER, official_runtime[0], tmp_path)
    assert compiled.returncode == 0, compiled.stderr


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("unused_1[1]", "unused_1[2]", "GetErrorMessage is at another offset"),
        ("const char* name, float*)", "const char* name, double*)", "has another type"),
    ],
)
def test_a_wrong_declaration_is_caught(official_runtime, tmp_path, right, wrong, complaint):
    compiled = compile_comparison(HEADER.replace(right, wrong), official_runtime[0], tmp_path)
    assert complaint in compiled.stderr


def test_c_example_scores_without_python(official_runtime, wheel, quickstart, tmp_path):
    include, libraries = official_runtime
    warnings = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
    linking = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lonnxruntime"]
    command = ["gcc", *warnings, "-isystem", include, ROOT / "examples/score.c", *linking]
    subprocess.run([*command, "-o", tmp_path / "score"], check=True)
    zipfile.ZipFile(wheel).extractall(tmp_path)
    dataset = tf.data.TFRecordDataset(quickstart / "clicks.tfrecord")
    records = list(dataset.take(5).as_numpy_iterator())

    def score(records):
        files = [tmp_path / f"record{index}" for index in range(len(records))]
        for file, record in zip(files, records, strict=True):
            file.write_bytes(record)
        arguments = [tmp_path / "ortops/libortops.so", model, "examples", "probability", *files]
        return subprocess.run([tmp_path / "score", *arguments], capture_output=True, text=True)

    model = quickstart / "model.onnx"
    (expected,) = ortops.InferenceSession(model).run(["probability"], {"examples": records})
    scores = np.array(score(records).stdout.split(), np.float32)
    np.testing.assert_allclose(scores, expected, rtol=1e-5, strict=True)
    refused = score([records[0][:-3]])
    assert (refused.returncode, "ParseExample" in refused.stderr) == (1, True)
