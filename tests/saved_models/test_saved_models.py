"""Models that a release saved give the same results for ever. The archives must never change.

`opset1.tar.xz` holds the ops' small cases, from `ortops conformance --export`, and the
converted example with its records and TensorFlow's scores for them.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

import ortops
from ortops.cli import main
from tests.exported_cases import run_accepted_cases


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("*.tar.xz")))
def saved(request, tmp_path_factory):
    shutil.unpack_archive(request.param, folder := tmp_path_factory.mktemp("saved"))
    return folder


@pytest.mark.parametrize("backend", ["native", "python"])
def test_each_op(saved, backend):
    assert "ParseExampleV2" in run_accepted_cases(saved, backend)


def test_a_converted_model(saved, capfd):
    ortops.register_schemas()
    onnx.checker.check_model(saved / "clicks.onnx", full_check=True)
    assert main(["run", str(saved / "clicks.onnx"), str(saved / "clicks.tfrecord")]) == 0
    scores = [json.loads(line) for line in capfd.readouterr().out.splitlines()]
    expected = json.loads((saved / "clicks.json").read_text())
    assert [score["label"] for score in scores] == expected["label"]
    np.testing.assert_allclose([s["probability"] for s in scores], expected["probability"], 1e-5)
