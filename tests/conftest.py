import os

import pytest

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")


@pytest.fixture(scope="session")
def quickstart(tmp_path_factory):
    """A folder with the example's `saved_model`, `clicks.tfrecord` and converted `model.onnx`."""
    import ortops
    from examples import click_model

    folder = tmp_path_factory.mktemp("quickstart")
    click_model.write(folder)
    (folder / "model.onnx").write_bytes(ortops.convert(folder / "saved_model").SerializeToString())
    return folder
