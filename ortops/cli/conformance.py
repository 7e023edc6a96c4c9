"""`ortops conformance`."""

import difflib
import importlib
import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ortops._extras import require_extra
from ortops.cases import Suite, all_suites
from ortops.conformance import Runtime, attempt, backend_runtime, builtin_runtimes, export, trials

from .terminal import print_table, tensorflow_log

_LONGEST_DETAIL = 300


def _suites(names: Sequence[str]) -> list[Suite]:
    suites = all_suites()
    for name in names:
        if name not in suites:
            close = difflib.get_close_matches(name, suites) or suites
            raise ValueError(f"there is no op {name}; try {', '.join(close)}")
    return [suites[name] for name in dict.fromkeys(names or suites)]


def _runtimes(names: Sequence[str] | None, backends: Sequence[str] | None) -> list[Runtime]:
    builtin = builtin_runtimes()
    for name in names or ():
        if name == "tensorflow":
            require_extra("tf", "Comparing with TensorFlow", "tensorflow")
        if name not in builtin:
            raise ValueError(f"there is no runtime {name}; try {', '.join(builtin)}")
    if backends:
        sys.path.append(os.getcwd())
    return [
        *(builtin[name] for name in names or (() if backends else builtin)),
        *(backend_runtime(name, importlib.import_module(name)) for name in backends or ()),
    ]


def _cell(counts: Counter[str]) -> str:
    tried = counts["passed"] + counts["failed"]
    return f"{counts['passed']}/{tried}{' FAILED' * bool(counts['failed'])}" if tried else "-"


def main(
    ops: Sequence[str],
    runtimes: Sequence[str] | None,
    backends: Sequence[str] | None,
    random: int,
    folder: Path | None,
    verbose: bool,
) -> int:
    require_extra("pyop", "Computing the expected results", "onnxruntime_extensions")
    suites = _suites(ops)
    if folder:
        if folder.exists() and any(folder.iterdir()):
            raise ValueError(f"{folder} is not empty; export to a new folder")
        count = export((trial for suite in suites for trial in trials(suite, random)), folder)
        print(f"Wrote {count} cases to {folder}")
        return 0

    chosen = _runtimes(runtimes, backends)
    rows, failures = [["Op", *(runtime.name for runtime in chosen)]], []
    total: Counter[str] = Counter()
    with tensorflow_log(verbose):
        for suite in suites:
            counts: list[Counter[str]] = [Counter() for _ in chosen]
            for trial in trials(suite, random):
                for runtime, counted in zip(chosen, counts, strict=True):
                    status, detail = attempt(runtime, trial)
                    counted[status] += 1
                    if status == "failed":
                        detail = " ".join(detail.split())[:_LONGEST_DETAIL]
                        failures.append(f"{suite.op.name} {trial.name} on {runtime.name}: {detail}")
            rows.append([suite.op.name, *map(_cell, counts)])
            total = sum(counts, total)
    print_table(rows)
    print("", *failures, sep="\n")
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return int(bool(failures) or not total["passed"])
