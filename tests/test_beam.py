"""The Beam handler and its example, on Beam's local runner."""

import base64
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from ortops.beam import BadRecord, OrtopsModelHandler, to_json
from ortops.cli import main

EXAMPLE = Path(__file__).parents[1] / "examples/beam_pipeline.py"

# The runner's servers would otherwise listen on every interface.
ON_LOOPBACK = """
import runpy, sys, grpc._server
listen = grpc._server._Server.add_insecure_port
grpc._server._Server.add_insecure_port = lambda server, _: listen(server, "127.0.0.1:0")
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture(scope="module")
def records(quickstart):
    return list(tf.data.TFRecordDataset(quickstart / "clicks.tfrecord").as_numpy_iterator())


def read_lines(paths):
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def test_two_workers_score_every_record_once(quickstart, records, tmp_path):
    bad = [b"\xff no Example", tf.train.Example().SerializeToString()]
    mixed = [*records[:300], bad[0], *records[300:700], bad[1], *records[700:]]
    for shard in range(4):
        with tf.io.TFRecordWriter(str(tmp_path / f"shard-{shard}")) as writer:
            for record in mixed[shard::4]:
                writer.write(record)
    model, out = quickstart / "model.onnx", tmp_path / "out"
    # DirectRunner would try to download Prism; this is the runner that it falls back on.
    runner = [
        "--runner=apache_beam.runners.portability.fn_api_runner.FnApiRunner",
        "--direct_running_mode=multi_processing",
        "--direct_num_workers=2",
    ]
    command = [sys.executable, "-c", ON_LOOPBACK, EXAMPLE, model, tmp_path / "shard-*", out]
    subprocess.run([*command, *runner], check=True, timeout=600)

    alone = tmp_path / "alone.jsonl"
    assert main(["run", str(model), str(quickstart / "clicks.tfrecord"), "-o", str(alone)]) == 0
    shards = list(out.glob("predictions-*"))
    assert len(shards) >= 2
    scored, expected = (
        sorted(read_lines(paths), key=lambda line: line["probability"])
        for paths in (shards, [alone])
    )
    assert [line["label"] for line in scored] == [line["label"] for line in expected]
    # The last bit of a matrix product depends on the row's place in its batch.
    probabilities = ([line["probability"] for line in lines] for lines in (scored, expected))
    np.testing.assert_allclose(*probabilities, rtol=1e-5)

    reasons = {base64.b64decode(x["record"]): x["reason"] for x in read_lines(out.glob("bad-*"))}
    assert set(reasons) == set(bad)
    assert "'visits'" in reasons[bad[1]]


def test_keys_stay_with_their_records(quickstart, records):
    handler = OrtopsModelHandler(quickstart / "model.onnx", outputs=["label"])
    batch = [("a", records[0]), ("b", b"\xff"), ("c", records[1])]
    first, bad, last = handler.run_inference(batch, handler.load_model())
    assert (first[0], first[1].example, last[0], last[1].example) == (*batch[0], *batch[2])
    assert json.loads(to_json(first[1].inference)) == {
        "label": first[1].inference["label"].decode()
    }
    assert isinstance(bad, BadRecord)
    assert bad.element == batch[1]
    with pytest.raises(ValueError, match="ParseExampleV2"):
        handler.get_postprocess_fns()[0](bad)
