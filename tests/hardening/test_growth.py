"""Each op on large inputs: the same results on any number of threads, and linear growth."""

import json
import os

import pytest

import ortops
from benchmarks.sized import SIZED
from ortops.cases.running import assert_same, build_model
from ortops.schemas import builtin_ops
from tests.hardening import hostile
from tests.hardening.programs import FAMILIES, run_program

SIZE = os.environ.get("ORTOPS_GROWTH_SIZE", "100000")
# Linear growth gives 10 and quadratic 100. Between them is room for leaving the processor's cache.
MOST_TIME, MOST_MEMORY = 50, 15
# Below these, a measurement is mostly the runtime's.
LEAST_SECONDS, LEAST_BYTES = 2e-4, 2**22


@pytest.mark.parametrize("name", builtin_ops())
def test_threads_change_nothing(name):
    built = build_model(SIZED[name](300_000), "unknown", packed=True)
    results = []
    for threads in (1, 3):
        options = hostile.options(threads)
        results.append(ortops.InferenceSession(built.model, options).run(None, built.feeds))
    # A handle is new each time.
    assert_same(results[0], [None] if name == "LruCache" else results[1])


@pytest.mark.parametrize("family", FAMILIES)
def test_growth(family):
    # Large blocks then always come fresh from the system, and go back to it.
    printed = run_program("growth", SIZE, *FAMILIES[family], MALLOC_MMAP_THRESHOLD_="65536")
    for name, (small, large) in json.loads(printed).items():
        time, memory = (
            large[0] / max(small[0], LEAST_SECONDS),
            large[1] / max(small[1], LEAST_BYTES),
        )
        print(f"{name}: time x{time:.1f}, memory x{memory:.1f}")
        assert time < MOST_TIME and memory < MOST_MEMORY, name
