"""Usage: python -m benchmarks [MODULE ...] [-k TEXT]. Run it on an idle machine."""

import argparse
import importlib
import json
import pkgutil
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Group, measure

FOLDER = Path(__file__).parent


def _groups(modules: list[str]) -> Iterator[Group]:
    everything = [m.name for m in pkgutil.iter_modules([str(FOLDER)]) if m.name != "__main__"]
    for name in modules or everything:
        values = vars(importlib.import_module(f"benchmarks.{name}")).values()
        yield from (value for value in values if isinstance(value, Group))


def _duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.2f} ms"


def _run(group: Group, text: str, rounds: int) -> Iterator[dict[str, Any]]:
    print(f"\n### {group.name}\n\n| Workload | ortops | Fastest peer | Its time | Ratio |")
    print("| --- | ---: | --- | ---: | ---: |")
    ratios = []
    for workload in group.workloads():
        if text not in f"{group.name} {workload.name}":
            continue
        ours, peers = measure(workload, rounds)
        peer = min(peers, key=peers.__getitem__)
        ratio = peers[peer] / ours
        floor = group.floor if workload.floor is None else workload.floor
        if workload.floor is None:
            ratios.append(ratio)
        name = workload.name + ("" if workload.floor is None else " †")
        verdict = f"{ratio:.2f}" + (f" (target {floor:g})" if ratio < floor else "")
        cells = [name, _duration(ours), peer, _duration(peers[peer]), verdict]
        print(f"| {' | '.join(cells)} |", flush=True)
        yield {"group": group.name, "workload": name, "ortops": ours, "peers": peers}
    if ratios:
        print(
            f"\nGeometric mean {statistics.geometric_mean(ratios):.2f} (target {group.mean:g}), "
            f"least {min(ratios):.2f} (target {group.floor:g})."
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("modules", nargs="*", help="files in benchmarks/, without .py")
    parser.add_argument("-k", default="", metavar="TEXT", help="only workloads named with TEXT")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", type=Path, help="also write the timings to this file")
    arguments = parser.parse_args()
    groups = _groups(arguments.modules)
    rows = [row for group in groups for row in _run(group, arguments.k, arguments.rounds)]
    if arguments.json:
        arguments.json.write_text(json.dumps(rows, indent=1))


main()
