"""What runs inside a process that has a sanitizer preloaded.

Usage: python -m tests.hardening.sanitized address|thread LIBRARY COUNT OP...
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import ortops
import ortops._session
from benchmarks.sized import SIZED
from ortops.cases import all_suites
from ortops.cases.running import build_model
from ortops.conformance.trials import Runtime, attempt, trials
from tests.hardening import hostile

OPTIONS = hostile.options(threads=3)


def run_once(built):
    return ortops.InferenceSession(built.model, OPTIONS).run(None, built.feeds)


def run_from_many_threads(built):
    session = ortops.InferenceSession(built.model, OPTIONS)

    def run(_=None):
        return session.run(None, built.feeds)

    first = hostile.outcome(run)
    with ThreadPoolExecutor(4) as pool:
        # With state, later runs may differ or be refused. Races are the sanitizer's to report.
        list(pool.map(lambda _: hostile.outcome(run), range(4)))
    if isinstance(first, Exception):
        raise first
    return first


def main(kind, library, count, names):
    ortops._session.get_library_path = lambda: library
    run = run_once if kind == "address" else run_from_many_threads
    runtime = Runtime(kind, lambda trial: run(trial.built))
    for suite in (all_suites()[name] for name in names):
        # Only large inputs are shared out among threads.
        run(build_model(SIZED[suite.op.name](100_000), "unknown", packed=True))
        if kind == "address" or suite.op.stateful:
            for trial in trials(suite, random=count // 10):
                status, detail = attempt(runtime, trial)
                assert status == "passed", f"{suite.op.name} {trial.name}: {detail}"
    if kind == "address":
        assert not hostile.main(count, names, with_python=False)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4:])
