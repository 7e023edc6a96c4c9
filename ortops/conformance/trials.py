"""Cases made ready for any runtime: a model, its inputs, and what must come of them."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ortops.cases import Case, Suite, Tolerance
from ortops.cases.running import CaseModel, assert_same, build_model, run_python_ops
from ortops.schemas import OpError
from ortops.schemas.nodes import Array


@dataclass(frozen=True)
class Trial:
    #: Unique within the op.
    name: str
    case: Case
    packed: bool
    built: CaseModel
    #: None if the inputs must be refused.
    expected: Sequence[Array] | None


class NotApplicable(Exception):
    """The runtime has no claim to the trial."""


@dataclass(frozen=True)
class Runtime:
    name: str
    run: Callable[[Trial], Sequence[Any]]
    #: It is not ours, so it has error messages of its own, and rounding.
    foreign: bool = False


class Outcome(NamedTuple):
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""


def random_case(suite: Suite, seed: int) -> Case:
    case = suite.draw(np.random.default_rng([zlib.crc32(suite.op.name.encode()), seed]))
    return replace(case, name=f"random_{seed}")


def _trials_of(case: Case) -> Iterator[Trial]:
    expected = None
    if not case.error:
        try:
            expected = run_python_ops(case)
        except OpError as error:
            case = replace(case, error=str(error))
    for packed in (False, True) if any(step.op.binary for step in case.steps) else (False,):
        # Without shapes, a refusal is the kernel's, and not that of shape inference.
        built = build_model(case, "unknown" if case.error else "fixed", packed)
        if packed and case.op.binary and case.inputs and isinstance(case.inputs[0], tuple):
            continue
        yield Trial(case.name + "_packed" * packed, case, packed, built, expected)


def trials(suite: Suite, random: int = 0) -> Iterator[Trial]:
    """The op's named cases and `random` seeded ones. A binary input comes both plain and packed."""
    for case in (*suite.cases(), *(random_case(suite, seed) for seed in range(random))):
        yield from _trials_of(case)


def foreign_tolerance(case: Case) -> Tolerance | None:
    return case.oracle_tolerance or case.tolerance


def attempt(runtime: Runtime, trial: Trial) -> Outcome:
    case = trial.case
    try:
        results = runtime.run(trial)
    except NotApplicable as reason:
        return Outcome("skipped", str(reason))
    except Exception as error:
        if case.error and (runtime.foreign or case.error in str(error)):
            return Outcome("passed")
        return Outcome("failed", f"{type(error).__name__}: {error}")
    if trial.expected is None:
        return Outcome("failed", f"accepted input that must be refused: {case.error}")
    try:
        tolerance = foreign_tolerance(case) if runtime.foreign else case.tolerance
        # An oracle gives None for an output that it does not define.
        expected = [None if r is None else e for r, e in zip(results, trial.expected, strict=False)]
        assert_same(results, [*expected, *trial.expected[len(results) :]], tolerance)
        if case.outputs is not None and not runtime.foreign:
            assert_same(results, case.outputs, foreign_tolerance(case))
    except AssertionError as error:
        return Outcome("failed", str(error))
    return Outcome("passed")
