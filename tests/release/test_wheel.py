"""The wheel holds all that it needs, and nothing that would meet other libraries."""

import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from ortops.cli import main

RUNTIMES = r"lib(c|m|dl|pthread|rt|gcc_s|stdc\+\+)\.so\.\d+"


def test_name_size_and_licences(wheel):
    assert re.fullmatch(r"ortops-[^-]+-py3-none-manylinux_.*\.whl", wheel.name)
    assert wheel.stat().st_size < 10_000_000
    names = zipfile.ZipFile(wheel).namelist()
    bundled = {name for path in names for name in re.findall(r"ortops\.libs/lib([a-z]+)", path)}
    packages = [path.split("/")[-2] for path in names if path.endswith("/copyright")]
    assert bundled
    for library in bundled:
        assert any(package.removeprefix("lib").startswith(library) for package in packages), library


def test_only_the_entry_point_is_exported(wheel, tmp_path):
    library = zipfile.ZipFile(wheel).extract("ortops/libortops.so", tmp_path)
    command = ["nm", "--dynamic", "--defined-only", "--just-symbols", library]
    assert subprocess.check_output(command, text=True).split() == ["RegisterCustomOps"]


def test_scores_without_tensorflow_or_system_libraries(wheel, environment, quickstart):
    environment.install(wheel)
    installed = {path.name for path in environment.site_packages.iterdir()}
    assert not installed & {"tensorflow", "onnxruntime_extensions"}

    loaded = environment.run("ldd", environment.site_packages / "ortops/libortops.so")
    for name, path in re.findall(r"(\S+) => (\S+)", loaded):
        inside = Path(path).resolve().is_relative_to(environment.site_packages)
        assert inside or re.fullmatch(RUNTIMES, name), loaded

    files = [str(quickstart / "model.onnx"), str(quickstart / "clicks.tfrecord")]
    expected = environment.folder / "expected.jsonl"
    assert main(["run", *files, "-o", str(expected)]) == 0
    assert environment.ortops("run", *files) == expected.read_text()
    with pytest.raises(AssertionError, match="Install ortops with its 'tf' extra"):
        environment.ortops("convert", quickstart / "saved_model", "-o", "model.onnx")


# Each loads its library and uses the codecs and hashes that it has in common with the others.
USES = {
    "ortops": """
import ortops
from ortops.cli import main
assert ortops.get_library_path().startswith(sys.prefix)
ops = "DecodeImageV3 DecodeJSONExample SplitTFRecords StaticRegexReplace StringToHashBucketFast"
assert main(["conformance", *ops.split(), "--runtimes", "native"]) == 0
""",
    "tensorflow": """
import tensorflow as tf
for encode in (tf.io.encode_jpeg, tf.io.encode_png):
    assert not tf.io.decode_image(encode(tf.zeros([9, 9, 3], tf.uint8))).numpy().any()
assert tf.strings.regex_replace("aa", "a+", "b") == "b"
""",
    "cv2": """
import cv2, numpy
for kind in (".jpg", ".png", ".webp"):
    assert not cv2.imdecode(cv2.imencode(kind, numpy.zeros([9, 9, 3], "u1"))[1], 1).any()
""",
    "extensions": """
import onnxruntime, onnxruntime_extensions
onnxruntime.SessionOptions().register_custom_ops_library(onnxruntime_extensions.get_library_path())
""",
}


@pytest.mark.parametrize(
    "order",
    [
        "ortops tensorflow cv2 extensions",
        "extensions cv2 tensorflow ortops",
        "tensorflow ortops extensions cv2",
        "cv2 extensions ortops tensorflow",
    ],
)
def test_shares_a_process_in_any_order(wheel, environment, order):
    environment.install("--no-deps", wheel)
    environment.borrow_packages()
    script = "import sys\n" + "".join(USES[name] for name in order.split())
    if not order.endswith("ortops"):
        script += USES["ortops"]
    environment.run(environment.python, "-c", script)
