"""What a benchmark is, and how it is timed."""

import gc
import statistics
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import ortops
from ortops._timing import seconds_per_call
from ortops.cases import Case
from ortops.cases.running import assert_same, build_model

Contender = Callable[[], Any]


@dataclass(frozen=True)
class Workload:
    name: str
    ours: Contender
    #: By name. The ratio is to the fastest.
    peers: Mapping[str, Contender]
    #: Raises unless our result and a peer's agree. It runs before anything is timed.
    check: Callable[[Any, Any], None] = assert_same
    #: The least ratio wanted, where it is not the group's. The mean then leaves this one out.
    floor: float | None = None


@dataclass(frozen=True)
class Group:
    name: str
    workloads: Callable[[], Iterable[Workload]]
    #: The geometric mean wanted, and the least single ratio.
    mean: float
    floor: float


def session_call(case: Case) -> Contender:
    """Runs a case's node through `InferenceSession`, as a user would."""
    built = build_model(case, "symbolic")
    return partial(ortops.InferenceSession(built.model).run, None, built.feeds)


def measure(
    workload: Workload, rounds: int, seconds: float = 0.08
) -> tuple[float, dict[str, float]]:
    """The median seconds per call, ours and each peer's, over alternating rounds."""
    for peer in workload.peers.values():
        workload.check(workload.ours(), peer())
    contenders = [workload.ours, *workload.peers.values()]
    gc.collect()
    gc.freeze()  # Otherwise collections would walk TensorFlow's modules in anyone's time.
    timings = [[seconds_per_call(c, seconds) for c in contenders] for _ in range(rounds)]
    gc.unfreeze()
    ours, *peers = map(statistics.median, zip(*timings, strict=True))
    return ours, dict(zip(workload.peers, peers, strict=True))
