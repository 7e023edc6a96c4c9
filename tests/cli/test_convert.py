"""`ortops convert`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import tensorflow as tf

import ortops
from ortops.cli import convert


def save(function, spec, name="serving_default"):
    module = tf.Module()
    module.function = tf.function(function, input_signature=[spec])
    tf.saved_model.save(module, "saved", signatures={name: module.function})


def test_describes_the_model_without_noise(quickstart, tmp_path):
    variables = {name: text for name, text in os.environ.items() if not name.startswith("TF_")}
    command = [sys.executable, "-m", "ortops", "convert", quickstart / "saved_model", "-o"]
    output = tmp_path / "m.onnx"
    done = subprocess.run([*command, output], env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert [" ".join(line.split()) for line in done.stdout.splitlines()] == [
        "Inputs",
        "examples string[batch] serialized Examples, packed as examples.data and examples.offsets",
        "Features of examples",
        "age float32[] dense default 35.0",
        "country string[] dense default ''",
        "interests string[?] sparse optional",
        "visits int64[] dense required",
        "Outputs",
        "label string[batch]",
        "probability float32[batch]",
        f"Wrote {output}",
    ]
    assert output.read_bytes() == (quickstart / "model.onnx").read_bytes()


def test_plain_strings(cli, quickstart):
    assert cli("convert", quickstart / "saved_model", "-o", "m", "--plain-strings").status == 0
    assert [value.name for value in onnx.load("m").graph.input] == ["examples"]


def test_graph_by_tensor_names(cli):
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32, [None], "x")
        doubled = tf.multiply(x, 2, "doubled")
        tf.add(doubled, 1, "more"), tf.negative(doubled, "minus")
    Path("graph.pb").write_bytes(graph.as_graph_def().SerializeToString())
    names = "--inputs", "doubled:0", "--outputs", "more:0,minus:0"
    assert cli("convert", "graph.pb", "-o", "m", *names).status == 0
    results = ortops.InferenceSession("m").run(
        ["more:0", "minus:0"], {"doubled:0": np.float32([3])}
    )
    assert [y.tolist() for y in results] == [[4], [-3]]


@pytest.mark.parametrize("asked", [True, False])
def test_external_data(cli, monkeypatch, asked):
    weights = np.arange(4000, dtype=np.float32)
    save(lambda x: {"y": tf.gather(weights, x)}, tf.TensorSpec([None], tf.int32, "x"))
    if not asked:
        monkeypatch.setattr(convert, "_MOST_INLINE_BYTES", 10_000)
    os.mkdir("out")
    finished = cli("convert", "saved", "-o", "out/m.onnx", *["--external-data"] * asked)
    assert "Wrote out/m.onnx and out/m.onnx.data" in finished.out
    shutil.move("out", "moved")
    assert os.path.getsize("moved/m.onnx") < 2000
    (y,) = ortops.InferenceSession("moved/m.onnx").run(None, {"x": np.int32([3999])})
    assert y.tolist() == [3999]
    assert cli("verify", "saved", "moved/m.onnx", "--records=2")[::2] == (0, "")


def test_nothing_is_written_on_failure(cli):
    save(lambda x: {"y": tf.io.encode_base64(x)}, tf.TensorSpec([None], tf.string), "encode")
    for arguments, message in [
        (["saved"], "EncodeBase64 (node "),
        (["saved", "--signature", "other"], "choose from: encode"),
        (["saved/variables"], "not a SavedModel"),
        (["absent"], "absent: No such file"),
    ]:
        status, out, error = cli("convert", *arguments, "-o", "m.onnx", "--external-data")
        assert (status, out, os.listdir()) == (1, "", ["saved"])
        assert message in error
