"""Each op that TensorFlow has too, alone, on the inputs of `sized.py`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.graph_callable import function_callables
from benchmarks.harness import Group, Workload, session_call
from benchmarks.sized import SIZED
from ortops.cases import Case, Tolerance, all_suites
from ortops.cases.running import assert_same
from ortops.schemas import family_of

_FAMILIES = ("features", "ragged", "sparse", "text")
_ROUNDING = Tolerance("TensorFlow adds in another order", 1e-4, 1e-5)
#: Smaller inputs are constants in TensorFlow's graph, as shapes and sizes are in a real one.
_LEAST_FED = 6


def _in_tensorflow(case: Case, *fed: Any) -> Any:
    rest = iter(fed)
    inputs = [next(rest) if x.size >= _LEAST_FED else x for x in map(np.asarray, case.inputs)]
    attrs = {attr.name: attr.default for attr in case.op.attrs} | dict(case.attrs)
    return all_suites()[case.op.name].oracle.run(*inputs, **attrs)


def _check(ours: Any, theirs: Any) -> None:
    assert_same(ours, theirs, _ROUNDING if ours[0].dtype.kind == "f" else None)


def _workloads(has_strings: bool) -> Iterator[Workload]:
    for name, suite in all_suites().items():
        if family_of(suite.op) in _FAMILIES and suite.op.tensorflow:
            case = SIZED[name](200_000)
            ours = session_call(case)
            if has_strings == any(np.asarray(x).dtype == object for x in (*case.inputs, *ours())):
                fed = [x for x in case.inputs if np.size(x) >= _LEAST_FED]
                peers = function_callables(partial(_in_tensorflow, case), fed)
                yield Workload(name, ours, peers, _check)


NUMERIC = Group("Other ops, on numbers", partial(_workloads, False), mean=2, floor=1)
#: Alone, these mostly time the passing of strings between Python and the runtime.
OF_STRINGS = Group("Other ops, with strings to or from Python", partial(_workloads, True), 1, 0)
