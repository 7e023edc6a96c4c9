from importlib.util import find_spec
from typing import Any

import numpy as np
from onnx.reference import ReferenceEvaluator

from ortops import _strings, reference
from ortops.cases import all_suites
from ortops.cases.running import run_model, run_oracle
from ortops.schemas.nodes import Array

from .trials import NotApplicable, Runtime, Trial


def _as_arrays(results: Any) -> list[Array]:
    return [_strings.with_bytes(np.asarray(result)) for result in results]


def _run_reference(trial: Trial) -> list[Array]:
    evaluator = ReferenceEvaluator(trial.built.model, new_ops=reference.new_ops())
    return _as_arrays(evaluator.run(None, trial.built.feeds))


def _run_tensorflow(trial: Trial) -> list[Any]:
    case = trial.case
    oracles = [all_suites()[step.op.name].oracle for step in case.steps]
    if not all(oracle.name.lower().startswith("tensorflow") for oracle in oracles):
        raise NotApplicable("TensorFlow does not have the op")
    if trial.packed or case.differs or (case.error and not oracles[-1].refuses):
        raise NotApplicable(case.differs or "TensorFlow has no such input")
    try:
        return run_oracle(case)
    except ModuleNotFoundError as error:
        raise NotApplicable(f"{error.name} is not installed") from None


def builtin_runtimes() -> dict[str, Runtime]:
    """By name. TensorFlow is among them if it is installed."""
    runtimes = [
        Runtime("native", lambda trial: run_model(trial.built, "native")),
        Runtime("pyop", lambda trial: run_model(trial.built, "python")),
        Runtime("reference", _run_reference),
    ]
    if find_spec("tensorflow"):
        runtimes.append(Runtime("tensorflow", _run_tensorflow, foreign=True))
    return {runtime.name: runtime for runtime in runtimes}


def backend_runtime(name: str, backend: Any) -> Runtime:
    """A runtime from a module or class with `onnx.backend`'s interface. Strings go in as bytes."""

    def run(trial: Trial) -> list[Array]:
        model = trial.built.model
        if hasattr(backend, "is_compatible") and not backend.is_compatible(model):
            raise NotApplicable("the backend calls the model incompatible")
        inputs = [array.copy() for array in trial.built.feeds.values()]
        return _as_arrays(backend.prepare(model, "CPU").run(inputs))

    return Runtime(name, run, foreign=True)
