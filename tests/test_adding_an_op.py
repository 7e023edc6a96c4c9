"""Follows docs/adding-an-op.md, with the code taken from the page."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import tensorflow as tf

import ortops
from ortops.cases.running import assert_same, build_model, run_python_ops
from ortops.python_ops import implements
from ortops.schemas import Attr, Input, Op, OpError, Output, registry
from tests import plugin_graphs

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/adding-an-op.md").read_text()
FILES = dict(re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "_user_ops", {})
    yield
    sys.modules.pop("bit_ops", None)


def test_without_the_users_file_the_op_is_named():
    Path("bit_ops.py").write_text("")
    with pytest.raises(ValueError, match="PopulationCount"):
        runpy.run_path("try_it.py")


def test_only_the_users_op_runs_in_python():
    runpy.run_path("try_it.py")
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = "loaded.onnx"
    ortops.InferenceSession("hash_bits.onnx", options)
    loaded = [node.op_type for node in onnx.load("loaded.onnx").graph.node]
    assert "StringToHashBucketFast" in loaded
    assert "PopulationCount" not in loaded
    assert loaded.count("Run") == 1


def test_a_plugins_stateful_op_converts_without_the_plugin(tmp_path):
    running_total = Op(
        name="RunningTotal",
        doc="Adds up all that it has been given.",
        inputs=(Input("x", "T", "A number.", rank=0),),
        outputs=(Output("total", "T", "The sum so far."),),
        types={"T": ("int64",)},
        attrs=(Attr("start", "int", "The sum at first.", default=100),),
        shapes=lambda call: [()],
        stateful=True,
    )

    @implements(running_total)
    class RunningTotal:
        def __init__(self, session, *, start):
            self.session = session
            session.setdefault("total", start)

        def __call__(self, x):
            if x < 0:
                raise OpError(f"x must not be negative, got {x}")
            self.session["total"] += x.item()
            return self.session["total"]

    def function(x):
        return [plugin_graphs.call(running_total, x) for _ in range(2)]

    model = plugin_graphs.convert(function, [tf.TensorSpec([], tf.int64)], "saved_model", tmp_path)
    session = ortops.InferenceSession(model)
    assert session.run(None, {"x0": np.array(1)}) == [101, 102]
    with pytest.raises(Exception, match="RunningTotal: x must not be negative, got -1"):
        session.run(None, {"x0": np.array(-1)})
    assert session.run(None, {"x0": np.array(10)}) == [112, 122]


def build_library():
    """The library with no family but the new one."""
    Path("schemas/bits").mkdir(parents=True)
    for file in (ROOT / "schemas").glob("*.py"):
        shutil.copy(file, "schemas")
    declaration = FILES["bit_ops.py"].partition("from ortops.schemas")[2].partition("\n\n\n")[0]
    Path("schemas/bits/population_count.py").write_text(f"from ..{declaration}\n")
    Path("schemas/bits/__init__.py").touch()
    subprocess.run([sys.executable, "-S", "-m", "schemas.cpp_glue", "generated"], check=True)
    sources = [
        *(ROOT / "cpp/runtime").glob("*.cc"),
        *(ROOT / "cpp/core").glob("*.cc"),
        "generated/registry.cc",
        "cpp/ops/bits/population_count.cc",
    ]
    # As one unit, so that the headers are parsed once.
    Path("all.cc").write_text("".join(f'#include "{source}"\n' for source in sources))
    flags = ["-std=c++20", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-fvisibility=hidden"]
    includes = ["-I.", f"-I{ROOT / 'cpp'}"]
    libraries = ["-lfarmhash", "-lsimdjson"]
    subprocess.run(["c++", *flags, *includes, "all.cc", *libraries, "-o", "bits.so"], check=True)
    return str(Path("bits.so").resolve())


def test_the_kernel_passes_its_cases_in_a_stock_session(monkeypatch):
    import bit_ops

    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(build_library())
    monkeypatch.setitem(sys.modules, "ortops.schemas.bits.population_count", bit_ops)
    suite = runpy.run_path("ortops/cases/bits/population_count.py")["SUITE"]
    for case in (*suite.cases(), suite.draw(np.random.default_rng(0))):
        built = build_model(case)
        session = onnxruntime.InferenceSession(built.model.SerializeToString(), options)
        expected = case.outputs or [suite.oracle.run(*map(np.asarray, case.inputs))]
        assert_same(session.run(None, built.feeds), expected)
        assert_same(run_python_ops(case), expected)
