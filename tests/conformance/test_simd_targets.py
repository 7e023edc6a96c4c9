"""The native cases on each instruction set that the processor has.

The library shares Highway's own shared library with this process, so Highway's test hook there
steers its dispatch. Every other test runs on the best target.
"""

import ctypes

import pytest

import ortops
from ortops.cases import all_suites
from ortops.conformance.trials import Runtime, attempt, trials
from tests.stateful_models import OPTIONS

# Symbols are looked up in a library's dependencies too.
_LIBRARY = ctypes.CDLL(ortops.get_library_path())
supported_targets = _LIBRARY["_ZN3hwy16SupportedTargetsEv"]
supported_targets.restype = ctypes.c_int64
support_only = _LIBRARY["_ZN3hwy26SetSupportedTargetsForTestEl"]
support_only.argtypes, support_only.restype = [ctypes.c_int64], None

#: Each is a bit, as in Highway's detect_targets.h.
TARGETS = [bit for bit in range(63) if supported_targets() >> bit & 1]


@pytest.mark.parametrize("suite", all_suites().values(), ids=all_suites())
def test_every_target(suite):
    assert len(TARGETS) > 1
    # Loading is most of a case's time, so a session without state serves all targets.
    sessions = {}

    def run(trial):
        if suite.op.stateful or trial.name not in sessions:
            sessions[trial.name] = ortops.InferenceSession(trial.built.model, OPTIONS)
        return sessions[trial.name].run(None, trial.built.feeds)

    prepared = list(trials(suite, random=8))
    try:
        for bit in TARGETS:
            support_only(1 << bit)
            for trial in prepared:
                status, detail = attempt(Runtime("native", run), trial)
                assert status == "passed", f"{trial.name} on target {bit}: {detail}"
            assert supported_targets() == 1 << bit
    finally:
        support_only(0)
