"""Usage: python -m benchmarks [MODULE ...] [-k TEXT]. Run it on an idle machine."""

import argparse
import importlib
import pkgutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks import report
from benchmarks.harness import Group, measure

FOLDER = Path(__file__).parent


def _groups(modules: list[str]) -> Iterator[Group]:
    everything = [m.name for m in pkgutil.iter_modules([str(FOLDER)]) if m.name != "__main__"]
    for name in modules or everything:
        values = vars(importlib.import_module(f"benchmarks.{name}")).values()
        yield from (value for value in values if isinstance(value, Group))


def _run(group: Group, text: str, rounds: int) -> report.Result:
    timings = []
    for workload in group.workloads():
        if text in f"{group.name} {workload.name}":
            if not timings:
                print(f"\n{report.heading(group)}")
            timings.append(measure(workload, rounds))
            print(report.row(group, timings[-1]), flush=True)
    result = report.Result(group, timings)
    if result.ratios:
        print(f"\nGeometric mean {result.mean()}, least {result.least()}.")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("modules", nargs="*", help="files in benchmarks/, without .py")
    parser.add_argument("-k", default="", metavar="TEXT", help="only workloads named with TEXT")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--publish", action="store_true", help="write the figures into docs/")
    arguments = parser.parse_args()
    if arguments.publish and (arguments.modules or arguments.k):
        parser.error("--publish takes the figures of one whole run")
    results = [_run(group, arguments.k, arguments.rounds) for group in _groups(arguments.modules)]
    if arguments.publish:
        report.publish(results)


main()
