"""The installed wheel on the oldest and the newest ONNX Runtime."""

import json
import sys
import tomllib
from pathlib import Path

import pytest

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


def assert_conforms(environment, quickstart, runtimes):
    report = environment.ortops("conformance", "--runtimes", runtimes, "--random", "3")
    assert " 0 failed" in report.splitlines()[-1]
    lines = environment.ortops("run", quickstart / "model.onnx", quickstart / "clicks.tfrecord")
    assert [set(json.loads(line)) for line in lines.splitlines()] == [
        {"label", "probability"}
    ] * 1000


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="they have no wheels for this Python")
def test_oldest_dependencies(wheel, environment, quickstart):
    oldest = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
    environment.install(f"{wheel}[pyop]", *oldest)
    assert "ONNX Runtime 1.18.0" in environment.ortops("--version")
    assert_conforms(environment, quickstart, "native")


def test_newest_dependencies(wheel, environment, quickstart):
    environment.install(f"{wheel}[pyop]")
    assert_conforms(environment, quickstart, "native,reference")
