from typing import NamedTuple

import pytest

import ortops
from ortops.cli import main


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Calls the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capfd.readouterr()
        return Finished(main(list(map(str, arguments))), *capfd.readouterr())

    return call


@pytest.fixture(scope="session")
def converted(tmp_path_factory):
    """Gives the path of a model that computes a function of one string input."""

    def convert(function, shape=(None,), **options):
        import tensorflow as tf

        traced = tf.function(function, input_signature=[tf.TensorSpec(shape, tf.string, "x")])
        path = tmp_path_factory.mktemp("model") / "model.onnx"
        path.write_bytes(ortops.convert(traced, **options).SerializeToString())
        return path

    return convert
