"""`ortops run`: the files that it reads, and how it fails."""

import codecs
import gzip
import json
import os
import pty
import signal
import subprocess
import sys
import termios
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import json_format

from ortops._batch import files

COMMAND = [sys.executable, "-m", "ortops", "run"]
FEATURES = {
    "id": tf.io.FixedLenFeature([], tf.int64),
    "tag": tf.io.FixedLenFeature([], "string", ""),
}


def example(number, tag=b"t"):
    record = tf.train.Example()
    if number is not None:
        record.features.feature["id"].int64_list.value.append(number)
    record.features.feature["tag"].bytes_list.value.append(tag)
    return record


def as_json(record):
    return json_format.MessageToJson(record, indent=None).encode()


def write_records(name, records, compression=""):
    with tf.io.TFRecordWriter(str(name), compression) as writer:
        for record in records:
            writer.write(record if isinstance(record, bytes) else record.SerializeToString())
    return Path(name)


def column(finished, name):
    assert (finished.status, finished.err) == (0, "")
    return [json.loads(line)[name] for line in finished.out.split("\n")[:-1]]


@pytest.fixture(scope="module")
def parser(converted):
    return converted(lambda x: tf.io.parse_example(x, FEATURES))


@pytest.fixture(scope="module")
def echo(converted):
    return converted(lambda x: {"text": x})


@pytest.fixture(params=[64, files.BLOCK_BYTES], ids=["tiny blocks", "usual blocks"])
def any_blocks(request, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", request.param)


def test_equals_tensorflow(cli, quickstart):
    records = quickstart / "clicks.tfrecord"
    serve = tf.saved_model.load(quickstart / "saved_model").signatures["serving_default"]
    expected = serve(next(iter(tf.data.TFRecordDataset(records).batch(1000))))
    finished = cli("run", quickstart / "model.onnx", records, "--batch-size", 300)
    np.testing.assert_allclose(column(finished, "probability"), expected["probability"], 1e-5)
    assert column(finished, "label") == [x.decode() for x in expected["label"].numpy()]


@pytest.mark.parametrize("options", [[], ["--threads=1"], ["--backend=python"], ["--per-record"]])
def test_every_format_in_order(cli, parser, any_blocks, options):
    records = [example(n, b"\xff\0" * (n % 7) ** 3) for n in range(60)]
    write_records("plain", records[:10])
    write_records("zipped", records[10:20], "GZIP")
    Path("empty").touch()
    Path("members").write_bytes(
        b"".join(write_records("part", records[n : n + 5], "GZIP").read_bytes() for n in (20, 25))
    )
    lines = [as_json(record) for record in records]
    Path("unix").write_bytes(b"\n".join(lines[30:40]))
    Path("windows").write_bytes(codecs.BOM_UTF8 + b"\r\n \r\n".join([b"", *lines[40:50], b""]))
    Path("lines.gz").write_bytes(gzip.compress(b"\n\n".join(lines[50:])))
    names = ["plain", "zipped", "empty", "members", "unix", "windows", "lines.gz"]
    finished = cli("run", parser, *names, *options)
    assert np.ravel(column(finished, "id")).tolist() == list(range(60))
    assert np.ravel(column(finished, "tag")).tolist()[:2] == ["", {"b64": "/wA="}]


@pytest.mark.parametrize("length", [ord("{"), 0xFEFF, 0xBFBBEF, 0x088B1F])
def test_a_length_that_looks_like_another_format(cli, converted, length):
    model = converted(lambda x: {"length": tf.strings.length(x)})
    assert column(cli("run", model, write_records("in", [bytes(length)])), "length") == [length]


@pytest.mark.parametrize(
    ("text", "documents"),
    [
        (b"one\n\ntwo \n", ["one", "", "two "]),
        (codecs.BOM_UTF8 + b"one\r\n\r\ntwo", ["one", "", "two"]),
        (b"one\rtwo\r", ["one", "two"]),
        ("a\rb\x0c\u2028c\n{}\n".encode(), ["a\rb\x0c\u2028c", "{}"]),
        (b"caf\xe9\n" + b"long " * 99, [{"b64": "Y2Fm6Q=="}, "long " * 99]),
    ],
)
def test_text_has_a_document_on_each_line(cli, echo, any_blocks, text, documents):
    Path("text").write_bytes(text)
    assert column(cli("run", echo, "text"), "text") == documents


@pytest.mark.parametrize("shape", [[], [None]], ids=["scalar", "batch"])
def test_images(cli, converted, any_blocks, shape):
    def height(file):
        return tf.shape(tf.io.decode_image(file, expand_animations=False))[0]

    def heights(x):
        return {"height": tf.map_fn(height, x, fn_output_signature="int32") if shape else height(x)}

    model = converted(heights, shape)
    images = [tf.zeros([n, 3, 3], tf.uint8) for n in range(1, 5)]
    Path("a.png").write_bytes(tf.io.encode_png(images[0]).numpy())
    write_records("both", [tf.io.encode_png(image).numpy() for image in images[1:3]])
    Path("b.jpg").write_bytes(tf.io.encode_jpeg(images[3]).numpy())
    assert column(cli("run", model, "a.png", "both", "b.jpg", "a.png"), "height") == [1, 2, 3, 4, 1]
    Path("c.txt").write_text("no image")
    assert "c.txt: Decode" in cli("run", model, "a.png", "c.txt", "b.jpg").err


@pytest.mark.parametrize("shape", [[None, 1], [1], [4], None], ids=str)
@pytest.mark.parametrize("plain_strings", [False, True])
def test_input_shapes(cli, converted, shape, plain_strings):
    def parse(x):
        return tf.io.parse_example(tf.reshape(x, [-1]), FEATURES)

    model = converted(parse, shape, plain_strings=plain_strings)
    assert column(cli("run", model, write_records("in", map(example, range(6)))), "id") == [
        *range(6)
    ]


def test_outputs_without_a_row_for_each_record(cli, converted):
    def parse(x):
        ids = tf.io.parse_example(x, FEATURES)["id"]
        return {"id": ids, "twice": tf.concat([ids, ids], 0)}

    arguments = "run", converted(parse), write_records("in", map(example, [7, 8]))
    assert "output twice has the shape [4] for 2 records" in cli(*arguments).err
    assert cli(*arguments, "--outputs", "id").out == '{"id":7}\n{"id":8}\n'
    assert column(cli(*arguments, "--per-record"), "twice") == [[7, 7], [8, 8]]
    assert "no output score; it has id, twice" in cli(*arguments, "--outputs", "score").err


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]


SIZE = 16 + example(1).ByteSize()
LINE = as_json(example(1)) + b"\n"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-1], f"record 9 at byte {8 * SIZE}: the file ends inside it"),
        (lambda data: data + b"\n", f"record 10 at byte {9 * SIZE}: the file ends inside it"),
        (lambda data: flipped(data, 9), "record 1 at byte 0: the checksum of its length is wrong"),
        (lambda data: flipped(data, 6 * SIZE + 20), f"record 7 at byte {6 * SIZE}: the checksum"),
        (lambda data: gzip.compress(data)[:-9], "the gzip data is damaged"),
        (lambda data: flipped(gzip.compress(data), -6), "the gzip data is damaged"),
        (lambda _: b"id,tag\n1,t\n", "expected a TFRecord file"),
        (lambda _: LINE.decode().encode("utf-16"), "the file is in UTF-16"),
        (lambda _: LINE * 4 + b"\n" + LINE[:-3] + b"\n" + LINE, "line 6: DecodeJSONExample: "),
        (lambda _: LINE + b"\n\n" + as_json(example(None)), "line 4: ParseExampleV2: "),
    ],
)
def test_damage_is_located(cli, parser, any_blocks, damage, message):
    good = write_records("good", [example(1)] * 9)
    Path("bad").write_bytes(damage(good.read_bytes()))
    Path("out").write_text("earlier results")
    status, _, error = cli("run", parser, good, "bad", "-o", "out")
    assert status == 1
    assert error.startswith(f"ortops run: bad: {message}")
    assert error.count("\n") == 1
    assert Path("out").read_text() == "earlier results"
    assert sorted(os.listdir()) == ["bad", "good", "out"]


def test_the_first_bad_record_is_named_with_its_key(cli, parser, any_blocks):
    records = write_records("in", [example(1)] * 40 + [example(None), example(1), b"\xff"])
    records.write_bytes(records.read_bytes()[:-1])
    error = cli("run", parser, records, "--batch-size", 16, "-o", "out").err
    assert f"in: record 41 at byte {40 * SIZE}: ParseExampleV2: feature 'id' " in error
    assert os.listdir() == ["in"]


def test_mistakes_in_the_command(cli, parser):
    records = write_records("in", [example(1)])
    assert "absent: No such file" in cli("run", parser, records, "absent").err
    assert "no/out: No such file" in cli("run", parser, records, "-o", "no/out").err
    assert ".: Is a directory" in cli("run", parser, ".").err
    assert "in is an input" in cli("run", parser, records, "-o", records).err
    assert "in: not an ONNX model" in cli("run", records, parser).err


def test_gzipped_and_linked_output(cli, parser):
    Path("link.gz").symlink_to("target")
    assert cli("run", parser, write_records("in", [example(5)]), "-o", "link.gz").status == 0
    assert gzip.decompress(Path("target").read_bytes()) == b'{"id":5,"tag":"t"}\n'


def test_starts_without_onnx_or_tensorflow(parser):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], parser, "-"]
    done = subprocess.run(command, input=gzip.compress(LINE), capture_output=True, check=True)
    assert done.stdout == b'{"id":1,"tag":"t"}\n'
    imported = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert "ortops.cli.writing" in imported
    assert not imported & {"onnx", "tensorflow", "tqdm"}


def test_progress_bar_on_a_terminal(parser, tmp_path):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    records = write_records(tmp_path / "in", [example(1)])
    subprocess.run([*COMMAND, parser, records, "-o", tmp_path / "out"], stderr=terminal, check=True)
    assert b"%|" in os.read(screen, 4096)
    os.close(screen), os.close(terminal)


def test_streams_in_constant_memory_and_cleans_up_when_stopped(parser, tmp_path):
    block = write_records(tmp_path / "in", [example(1, b"x" * 200)] * 4000).read_bytes()
    command = [*COMMAND, parser, "-", "--outputs=id", "--threads=2", "-o", tmp_path / "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:

        def peak_after(count):
            process.stdin.writelines([block] * count)
            process.stdin.flush()
            return int(
                Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
            )

        assert -peak_after(40) + peak_after(200) < 30_000  # Kilobytes, of 190,000 that went by.
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert os.listdir(tmp_path) == ["in"]
