import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

BUILT = Path(__file__).parents[2] / "build/release"


class Environment:
    """A new virtual environment, whose commands run outside the checkout and cannot see it."""

    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "venv")
        self.python = folder / "venv/bin/python"
        self.site_packages = next(folder.glob("venv/lib/python*/site-packages"))
        self._variables = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
        # pip builds in TMPDIR, and ccache knows the sources again by their paths below there.
        self._variables |= {"TMPDIR": str(folder), "CCACHE_BASEDIR": str(folder)}

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.folder, env=self._variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *requirements):
        pip = (sys.executable, "-m", "pip", "--python", self.python)
        self.run(*pip, "install", "--no-compile", *requirements)

    def borrow_packages(self):
        """Adds the packages of the tests' own environment, but not its link to the checkout."""
        (self.site_packages / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))

    def ortops(self, *arguments):
        return self.run(self.folder / "venv/bin/ortops", *arguments)


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


@pytest.fixture(scope="session")
def wheel():
    (path,) = BUILT.glob("wheel/*.whl")
    return path


@pytest.fixture(scope="session")
def official_runtime():
    """The folders of ONNX Runtime's own C header and shared library."""
    prefix = BUILT / "onnxruntime"
    return next(prefix.glob("include/**/onnxruntime_c_api.h")).parent, prefix / "lib"
