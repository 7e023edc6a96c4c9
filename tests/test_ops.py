"""Every op's named and random cases, on both backends and against its oracle."""

import os
import re

import onnx
import pytest

import ortops
from ortops.cases import all_suites
from ortops.cases.running import assert_same, build_model, run_model, run_oracle, run_python_ops
from ortops.conformance.trials import random_case
from ortops.schemas import OpError, nodes

SUITES = all_suites()
CASES = [
    pytest.param(case, id=f"{name}-{case.name}")
    for name, suite in SUITES.items()
    for case in suite.cases()
]
RANDOM_CASES = int(os.environ.get("ORTOPS_RANDOM_CASES", 40))


def packings(case):
    return (False, True) if any(step.op.binary for step in case.steps) else (False,)


def assert_refused(case, message, backends=("native", "python")):
    for backend in backends:
        for packed in packings(case):
            with pytest.raises(Exception, match=re.escape(message)) as refusal:
                run_model(build_model(case, "unknown", packed), backend)
            assert any(f"{step.op.name}: " in str(refusal.value) for step in case.steps)
    if SUITES[case.op.name].oracle.refuses and not case.differs:
        with pytest.raises(Exception):  # noqa: B017 - each oracle has exceptions of its own
            run_oracle(case)


def assert_inferred(built, results):
    """Infers the outputs afresh through onnx, and holds every size and symbol to the real ones."""
    ortops.register_schemas()
    model = onnx.ModelProto.FromString(built.model.SerializeToString())
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.ClearField("type")
    model = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    sizes = {}
    values = [*model.graph.input, *model.graph.output]
    for value, array in zip(values, [*built.feeds.values(), *results], strict=True):
        info = nodes.to_info(value.type)
        assert info.dtype == nodes.type_of(array)
        for dim, size in (
            zip(info.shape, array.shape, strict=True) if info.shape is not None else ()
        ):
            if isinstance(dim, str):
                symbol, _, offset = dim.partition("+")
                assert sizes.setdefault(symbol, size - int(offset or 0)) + int(offset or 0) == size
            else:
                assert dim in (None, size), f"{value.name}: {info.shape} for {array.shape}"
    if all(nodes.to_info(value.type).shape is not None for value in values):
        onnx.checker.check_model(model, full_check=True)


def assert_accepted(case, expected, backends=("native", "python")):
    outside = [] if case.outputs is None else [case.outputs]
    if not case.differs:
        outside.append(run_oracle(case))
    for packed in packings(case):
        for backend in backends:
            results = run_model(build_model(case, "unknown", packed), backend)
            assert_same(results, expected, case.tolerance)
            for outputs in outside:
                assert_same(results, outputs, case.oracle_tolerance or case.tolerance)
        for shapes in ("fixed", "symbolic"):
            assert_inferred(build_model(case, shapes, packed), expected)


@pytest.mark.parametrize("case", CASES)
def test_case(case):
    if case.error:
        assert_refused(case, case.error)
    else:
        assert case.outputs is not None or not case.differs, "nothing outside checks this case"
        assert_accepted(case, run_python_ops(case))


@pytest.mark.parametrize("name", SUITES)
def test_random_cases(name):
    accepted = 0
    for seed in range(RANDOM_CASES):
        print(f"seed {seed}")
        case = random_case(SUITES[name], seed)
        # The Python op runs directly each time, and through PyOp, which loads slowly, sometimes.
        backends = ("native",) if seed % 8 else ("native", "python")
        try:
            expected = run_python_ops(case)
        except OpError as error:
            assert_refused(case, str(error), backends)
        else:
            assert_accepted(case, expected, backends)
            accepted += 1
    assert accepted >= RANDOM_CASES // 4
