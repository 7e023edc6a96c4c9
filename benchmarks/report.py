"""Timings as Markdown tables and as a chart."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Group, Timing
from docs.generate import DOCS, with_section
from ortops.schemas.doc_page import table


@dataclass(frozen=True)
class Result:
    group: Group
    timings: Sequence[Timing]

    @property
    def ratios(self) -> list[float]:
        return [timing.ratio for timing in self.timings if timing.floor is None]

    def mean(self) -> str:
        return _against(statistics.geometric_mean(self.ratios), self.group.mean)

    def least(self) -> str:
        return _against(min(self.ratios), self.group.floor)


def _against(ratio: float, target: float) -> str:
    return f"{ratio:.2f}" + (f" (below {target:g})" if ratio < target else "")


def _duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.2f} ms"


def heading(group: Group) -> str:
    columns = ["Workload", "ortops", "Fastest peer", "Its time", "Ratio"]
    return f"## {group.name}\n\n{table(columns, [])}"


def row(group: Group, timing: Timing) -> str:
    name = timing.workload + ("" if timing.floor is None else " †")
    ratio = _against(timing.ratio, group.floor if timing.floor is None else timing.floor)
    ratio += f"; {timing.remark}" if timing.remark else ""
    cells = [name, _duration(timing.seconds), timing.peer, _duration(timing.peer_seconds), ratio]
    return f"| {' | '.join(cells)} |"


def _summary(results: Sequence[Result]) -> str:
    def cells(result: Result) -> list[str]:
        group, peers = result.group, {timing.peer.split(",")[0] for timing in result.timings}
        targets = [f"{target:g}" if target else "" for target in (group.mean, group.floor)]
        names = [group.name, ", ".join(sorted(peers))]
        return [*names, result.mean(), targets[0], result.least(), targets[1]]

    columns = ["Subject", "Fastest peers", "Geometric mean", "Target", "Least", "Target"]
    return table(columns, map(cells, results))


def _draw(results: Sequence[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((8, 0.27 * len(results) + 1), layout="constrained")
    axes = figure.subplots()
    for y, result in enumerate(results):
        axes.plot(result.ratios, [y] * len(result.ratios), ".", color="#9db7d5")
        axes.plot(statistics.geometric_mean(result.ratios), y, "D", color="#1f4e8c")
    axes.legend(["a workload", "geometric mean"], loc="lower right", frameon=False)
    axes.axvline(1, color="grey", linewidth=1)
    axes.set(xscale="log", xlabel="times as fast as the fastest peer", ylim=(len(results), -1))
    axes.set_xticks(ticks := [0.5, 1, 2, 5, 10, 20, 50], map(str, ticks))
    axes.set_yticks(range(len(results)), [result.group.name for result in results])
    axes.grid(axis="y", color="#eeeeee")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def publish(results: Sequence[Result]) -> None:
    aimed = [result for result in results if result.group.mean]
    aimed.sort(key=lambda result: -statistics.geometric_mean(result.ratios))
    tables = ("\n".join([heading(r.group), *(row(r.group, t) for t in r.timings)]) for r in results)
    for name, text in (("performance", _summary(aimed)), ("timings", "\n\n".join(tables))):
        page = DOCS / f"{name}.md"
        page.write_text(with_section(page, name, text))
    _draw(aimed, DOCS / "performance.png")
