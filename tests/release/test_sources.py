"""Installing from source, in pip's isolated build."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def assert_scores(environment, quickstart):
    environment.borrow_packages()
    assert (environment.site_packages / "ortops/schemas/declaration.py").exists()
    lines = environment.ortops("run", quickstart / "model.onnx", quickstart / "clicks.tfrecord")
    assert len(lines.splitlines()) == 1000


def test_sdist(environment, quickstart):
    environment.run(sys.executable, "-m", "build", "--sdist", "--outdir", "sdist", ROOT)
    environment.install("--no-deps", *environment.folder.glob("sdist/*.tar.gz"))
    assert_scores(environment, quickstart)


def test_git_url(environment, quickstart):
    environment.install("--no-deps", f"git+{ROOT.as_uri()}")
    assert_scores(environment, quickstart)


def test_missing_libraries_are_named_as_packages(environment):
    hidden = subprocess.check_output(["g++", "-print-multiarch"], text=True).strip()
    settings = [
        f"--config-settings=cmake.define.CMAKE_IGNORE_PATH=/usr/include;/usr/include/{hidden};/include",
        f"--config-settings=build-dir={environment.folder}/build",
    ]
    with pytest.raises(AssertionError, match=r"(?s)apt-get install\s.*libhwy-dev"):
        environment.install("--no-deps", *settings, ROOT)
