"""`ortops run` beside a `tf.data` loop around the SavedModel, from a file to JSON Lines.

Start-up is left out on both sides. TensorFlow's results are written by our own JSON writer, which
is several times faster than `json.dumps`, so the ratio is owed to reading and scoring alone.
"""

import gzip
import io
import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf import json_format

import ortops
from benchmarks.harness import Group, Workload
from examples import click_model
from ortops._batch.json_lines import json_lines
from ortops.cli.run import FileScorer

_DISTINCT_RECORDS = 2000


class _WideModel(tf.Module):
    """13 floats and 26 embedded ids, into a layer of 64."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.vectors, self.hidden, self.final = (
            tf.Variable(rng.normal(0, 0.1, shape).astype(np.float32))
            for shape in ((10_000, 4), (13 + 26 * 4, 64), (64, 1))
        )

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="examples")])
    def serve(self, examples: tf.Tensor) -> dict[str, tf.Tensor]:
        floats = {f"number_{i}": tf.io.FixedLenFeature([], tf.float32, 0.0) for i in range(13)}
        ids = {f"category_{i}": tf.io.FixedLenFeature([], tf.int64, 0) for i in range(26)}
        features = tf.io.parse_example(examples, floats | ids)
        embedded = tf.gather(self.vectors, tf.stack([features[key] for key in ids], 1))
        numbers = tf.stack([features[key] for key in floats], 1)
        inputs = tf.concat([numbers, tf.reshape(embedded, [-1, 26 * 4])], 1)
        return {"probability": tf.sigmoid(tf.nn.relu(inputs @ self.hidden) @ self.final)}


def _wide_example(rng: np.random.Generator) -> bytes:
    example = tf.train.Example()
    for i in range(13):
        example.features.feature[f"number_{i}"].float_list.value.append(rng.random())
    for i in range(26):
        example.features.feature[f"category_{i}"].int64_list.value.append(rng.integers(10_000))
    return example.SerializeToString(deterministic=True)


def _write_files(folder: Path, records: list[bytes], count: int) -> None:
    repeats = count // len(records)
    with tf.io.TFRecordWriter(str(folder / "TFRecord")) as writer:
        for record in records * repeats:
            writer.write(record)
    (folder / "gzip TFRecord").write_bytes(gzip.compress((folder / "TFRecord").read_bytes(), 6))
    lines = (
        json_format.MessageToJson(tf.train.Example.FromString(record), indent=None) + "\n"
        for record in records
    )
    # A tenth as many, because TensorFlow reads them slowly.
    (folder / "JSON Lines").write_text("".join(lines) * (repeats // 10))


def _batches(path: Path) -> tf.data.Dataset:
    if path.name == "JSON Lines":
        lines = tf.data.TextLineDataset(path, buffer_size=1 << 20).batch(1024)
        return lines.map(tf.io.decode_json_example, tf.data.AUTOTUNE)
    compression = "GZIP" * ("gzip" in path.name)
    return tf.data.TFRecordDataset(path, compression, buffer_size=1 << 20).batch(1024)


def _loop(dataset: tf.data.Dataset, score: Callable[[Any], Any]) -> io.BytesIO:
    output = io.BytesIO()
    for batch in dataset:
        output.write(json_lines({name: y.numpy() for name, y in sorted(score(batch).items())}))
    return output


def _run(scorer: FileScorer, path: Path) -> io.BytesIO:
    scorer.score([str(path)], output := io.BytesIO())
    return output


def _same_lines(ours: io.BytesIO, theirs: io.BytesIO) -> None:
    lines = [[json.loads(line) for line in x.getvalue().splitlines()] for x in (ours, theirs)]
    for name in lines[1][0]:
        got, want = (np.array([line[name] for line in side]) for side in lines)
        if want.dtype.kind == "f":
            np.testing.assert_allclose(got, want, rtol=1e-4)
        else:
            np.testing.assert_array_equal(got, want)


def _workloads() -> Iterator[Workload]:
    rng = np.random.default_rng(1)
    for name, model, make_example, count in (
        ("4 features", click_model.ClickModel(rng), click_model.random_example, 100_000),
        ("39 features", _WideModel(rng), _wide_example, 40_000),
    ):
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            tf.saved_model.save(model, folder / "saved", signatures=model.serve)
            (folder / "model").write_bytes(ortops.convert(folder / "saved").SerializeToString())
            _write_files(folder, [make_example(rng) for _ in range(_DISTINCT_RECORDS)], count)
            scorer, loaded = FileScorer(folder / "model"), tf.saved_model.load(folder / "saved")
            serve = loaded.signatures["serving_default"]
            for kind in ("TFRecord", "gzip TFRecord", "JSON Lines"):
                batches = _batches(folder / kind)
                mapped = batches.map(serve, tf.data.AUTOTUNE).prefetch(4)
                peers = {
                    "tf.data, model in the loop": partial(_loop, batches.prefetch(4), serve),
                    "tf.data, model in map": partial(_loop, mapped, dict),
                }
                records = count // 10 if kind == "JSON Lines" else count
                ours = partial(_run, scorer, folder / kind)
                yield Workload(f"{name}, {kind}, {records:,} records", ours, peers, _same_lines)


RUN = Group("ortops run", _workloads, mean=2, floor=2)
