"""`ortops verify`: it passes right conversions, and catches wrong ones."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
import tensorflow as tf

import ortops
from examples.click_model import COUNTRIES
from ortops._verify.batches import make_batches

STRINGS = [tf.TensorSpec([None], tf.string, "x")]


def save(folder, specs=STRINGS, **signatures):
    module = tf.Module()
    module.functions = {n: tf.function(f, input_signature=specs) for n, f in signatures.items()}
    tf.saved_model.save(module, folder, signatures=dict(module.functions))


def verify(cli, original, converted=None, specs=STRINGS):
    save("original", specs, serving_default=original)
    save("other", specs, serving_default=converted or original)
    Path("m.onnx").write_bytes(ortops.convert("other").SerializeToString())
    return cli("verify", "original", "m.onnx", "--records", 100, "--batch-size", 20)


def parsed(x, feature):
    return tf.io.parse_example(x, {"f": feature})["f"]


@pytest.mark.parametrize(("files", "count"), [([], 512), (["clicks.tfrecord"], 1000)])
def test_example_model(cli, quickstart, files, count):
    status, out, error = cli(
        "verify", *(quickstart / x for x in ["saved_model", "model.onnx", *files])
    )
    assert (status, error) == (0, ""), out
    compared, refused = (
        re.findall(rf"{word} (\d+) records", out) for word in ("Compared", "refuse")
    )
    assert sum(map(int, compared + refused)) == count
    assert int(compared[0]) > count * 0.6
    assert float(re.search(r"probability +(\S+) +ok", out)[1]) < 1e-5
    assert re.search(r"Speed: [\d.]+x TensorFlow's", out)


def test_made_records_follow_the_features_and_vocabularies(quickstart):
    batches = make_batches(onnx.load(quickstart / "model.onnx"), 300, None, seed=0)
    records = [record for batch in batches for record in batch.feeds["examples"]]
    features = [tf.train.Example.FromString(record).features.feature for record in records]
    present = Counter(key for feature in features for key in feature)
    assert present["visits"] == 300
    assert all(150 < present[key] < 300 for key in ("age", "country", "interests"))
    countries = {word.decode() for f in features for word in f["country"].bytes_list.value}
    assert countries > set(COUNTRIES)


FLOAT, DEFAULTED = (tf.io.FixedLenFeature([], tf.float32, d) for d in (None, 1.0))


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda x: parsed(x, DEFAULTED) + 0.5, r"y +0.5 +MISMATCH"),
        (lambda x: parsed(x, DEFAULTED) * np.nan, r"y +inf +MISMATCH"),
        (lambda x: parsed(x, tf.io.FixedLenFeature([], tf.float32, 2.0)), "gives 1.0, ortops 2.0"),
        (lambda x: parsed(x, DEFAULTED)[:, None], r"float32\[1\], ortops float32\[1, 1\]"),
    ],
)
def test_mismatches(cli, wrong, message):
    status, out, _ = verify(cli, lambda x: {"y": parsed(x, DEFAULTED)}, lambda x: {"y": wrong(x)})
    assert status == 1
    assert re.search(message, out), out


def test_a_refusal_by_one_side_is_a_mismatch(cli):
    status, out, _ = verify(
        cli, lambda x: {"y": parsed(x, FLOAT)}, lambda x: {"y": parsed(x, DEFAULTED)}
    )
    assert status == 1
    assert re.search(r"made record \d+: only TensorFlow refuses: .*required", out), out


def test_a_refusal_by_tensorflow_that_depends_on_the_batch_is_no_mismatch(cli):
    def needs_company(x):
        with tf.control_dependencies([tf.debugging.assert_greater(tf.size(x), 1)]):
            return {"y": parsed(tf.identity(x), DEFAULTED)}

    status, out, _ = verify(cli, needs_company, lambda x: {"y": parsed(x, DEFAULTED)})
    assert (status, "TensorFlow refuses 16 records alone" in out) == (0, True)
    status, out, _ = verify(cli, lambda x: {"y": parsed(x, DEFAULTED)}, needs_company)
    assert (status, "made record 1: only ortops refuses" in out) == (1, True)


def test_large_integers_are_compared_exactly(cli):
    specs = [tf.TensorSpec([None], tf.int64, "x")]
    finished = verify(cli, lambda x: {"y": x + 2**62}, lambda x: {"y": x + (2**62 + 1)}, specs)
    assert re.search(r"y +1 +MISMATCH", finished.out)


def sequences(x):
    lists = {"f": tf.io.FixedLenSequenceFeature([2], tf.int64)}
    context, steps, _ = tf.io.parse_sequence_example(x, {"c": DEFAULTED}, lists)
    return context | steps


def raw_bytes(x):
    values = tf.io.decode_raw(parsed(x, tf.io.FixedLenFeature([], tf.string)), tf.float32)
    return {"y": tf.reshape(values, [-1, 5, 7])}


def images(x):
    def corner(file):
        return tf.io.decode_jpeg(file, 3)[:8, :8]

    return {"y": tf.map_fn(corner, x, fn_output_signature=tf.uint8)}


@pytest.mark.parametrize(
    "function",
    [
        sequences,
        raw_bytes,
        images,
        lambda x: {"y": parsed(tf.io.decode_json_example(x), DEFAULTED)},
        lambda x: {"y": tf.strings.split(x).to_tensor(), "x": x},
    ],
)
def test_each_kind_of_input_is_made(cli, function):
    status, out, error = verify(cli, function)
    assert (status, error) == (0, "")
    assert "Compared 100 records" in out


def test_several_inputs(cli):
    specs = [tf.TensorSpec([None, 2], tf.float32, "a"), tf.TensorSpec([], tf.bool, "b")]
    assert verify(cli, lambda a, b: {"y": tf.where(b, a, -a)}, specs=specs).status == 0


def test_the_signature_is_remembered(cli):
    functions = {"serving_default": lambda x: {"y": parsed(x, FLOAT)}}
    save(
        "saved",
        **functions,
        doubled=lambda x: {"y": 2 * parsed(x, FLOAT)},
        other=lambda x: {"z": x},
    )
    assert cli("convert", "saved", "-o", "m", "--signature", "doubled").status == 0
    arguments = "verify", "saved", "m", "--records", 8
    assert cli(*arguments).status == 0
    assert "MISMATCH" in cli(*arguments, "--signature", "serving_default").out
    assert "the signature takes x and gives z" in cli(*arguments, "--signature", "other").err


def test_comparing_nothing_is_a_failure(cli, quickstart):
    Path("empty").touch()
    status, _, error = cli("verify", quickstart / "saved_model", quickstart / "model.onnx", "empty")
    assert (status, "nothing could be compared" in error) == (1, True)
