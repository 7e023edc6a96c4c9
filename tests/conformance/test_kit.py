"""`ortops conformance`, its export, and the ops for `ReferenceEvaluator`."""

import json
import sys
import types

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

from ortops import reference
from ortops.cases import all_suites
from ortops.cases.running import CaseModel, run_model
from ortops.cli import main
from ortops.conformance import attempt, builtin_runtimes, trials
from tests.exported_cases import read_tensors, run_accepted_cases


@pytest.mark.parametrize("suite", all_suites().values(), ids=all_suites())
def test_reference_evaluator(suite):
    runtime = builtin_runtimes()["reference"]
    for trial in trials(suite):
        assert attempt(runtime, trial) == ("passed", ""), trial.name


def test_reference_evaluator_compares_our_strings_with_its_own():
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 19, "ai.ortops" : 1]>
        equal (uint8[?] data, int64[?] offsets) => (bool[?] same) <string word = {"ab"}> {
            strings = ai.ortops.UnpackStrings(data, offsets)
            same = Equal(strings, word)
        }""")
    feeds = {"data": np.frombuffer(b"ab\xff", np.uint8), "offsets": np.array([0, 2, 3])}
    (same,) = ReferenceEvaluator(model, new_ops=reference.new_ops()).run(None, feeds)
    assert same.tolist() == [True, False]


def test_table(capsys):
    assert main(["conformance", "PackStrings", "--random", "2"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    count = len(all_suites()["PackStrings"].cases()) + 2
    assert lines[0] == ["Op", "native", "pyop", "reference", "tensorflow"]
    assert lines[1] == ["PackStrings", *[f"{count}/{count}"] * 4]


def test_unknown_op(capsys):
    assert main(["conformance", "PackString"]) == 1
    assert "try PackStrings" in capsys.readouterr().err


def cut_at_nul(run):
    def cut(array):
        return np.frompyfunc(lambda item: item.split(b"\0")[0], 1, 1)(array)

    return [cut(array) if array.dtype == object and array.ndim else array for array in run()]


def never_refuse(run):
    try:
        return run()
    except Exception:
        return [np.array([], object)]


@pytest.mark.parametrize(
    ("flaw", "caught"),
    [
        (lambda run: run(), None),
        (cut_at_nul, "UnpackStrings nuls_and_invalid_utf8 on other_runtime"),
        (never_refuse, "decreasing on other_runtime: accepted input that must be refused"),
        (lambda run: [array.ravel() for array in run()], "column on other_runtime: output 0: exp"),
        (lambda run: [], "vector on other_runtime: expected 1 outputs, got 0"),
    ],
)
def test_a_wrong_backend_is_caught(monkeypatch, capsys, flaw, caught):
    def prepare(model, device):
        def run(inputs):
            feeds = dict(zip([value.name for value in model.graph.input], inputs, strict=True))
            return flaw(lambda: run_model(CaseModel(model, feeds)))

        return types.SimpleNamespace(run=run)

    monkeypatch.setitem(sys.modules, "other_runtime", types.SimpleNamespace(prepare=prepare))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    status = main(["conformance", "UnpackStrings", "--backend", "other_runtime"])
    report = capsys.readouterr().out
    assert (status, "FAILED" in report) == (bool(caught), bool(caught))
    assert (caught or " 0 failed") in report


def test_a_backend_without_the_ops_fails(capsys):
    assert main(["conformance", "PackStrings", "--backend", "onnxruntime.backend"]) == 1


def test_exported_cases_stand_alone(tmp_path):
    assert main(["conformance", "--export", str(tmp_path)]) == 0
    assert run_accepted_cases(tmp_path) == set(all_suites())

    binary = tmp_path / "accepted/test_UnpackStrings_nuls_and_invalid_utf8"
    assert {b"a\0b\0", b"\xff\xfe"} <= set(read_tensors(binary, "output")[0].string_data)
    refused = tmp_path / "refused/test_UnpackStrings_decreasing"
    assert "runs from 9 to 3" in json.loads((refused / "data.json").read_text())["error"]
    assert not read_tensors(refused, "output")
    assert main(["conformance", "--export", str(tmp_path)]) == 1
