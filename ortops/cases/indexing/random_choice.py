from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite
from ortops.schemas.indexing.random_choice import RANDOM_CHOICE_WITH_MASK
from ortops.schemas.nodes import Array


def _choose_in_numpy(x: Array, *, count: int, seed: int, seed2: int) -> list[Array | None]:
    """Nothing outside shares our order, so this defines `y` only where there is no choice."""
    found = np.argwhere(x).astype(np.int32)
    rows = count or len(found)
    y = np.pad(found, [(0, rows - len(found)), (0, 0)]) if len(found) <= 1 else None
    return [y, np.arange(rows) < len(found)]


def _case(name: str, x: Any, error: str | None = None, **attrs: int) -> Case:
    return Case(
        name, RANDOM_CHOICE_WITH_MASK, [np.array(x, bool)], {"seed": 1, **attrs}, None, error
    )


def _cases() -> list[Case]:
    single = np.zeros((2, 3, 4, 5, 6))
    single[1, 0, 3, 2, 4] = 1
    large = np.random.default_rng(0).random((70, 50, 90)) < np.linspace(-0.2, 1, 70)[:, None, None]
    return [
        _case("pads_with_zeros", [[0, 1, 0], [1, 0, 1]], count=4),
        _case("fewer_than_there_are", np.ones(20), count=5),
        _case("all_shuffled", np.ones((4, 5))),
        _case("second_seed_alone", np.ones(20), seed=0, seed2=5),
        _case("negative_seeds", np.ones(20), seed=-(2**63), seed2=-1),
        _case("rank_5", single, count=2),
        _case("unseeded", single, seed=0),
        _case("none_true", np.zeros((2, 3)), count=2),
        _case("empty", np.zeros((2, 0))),
        _case("few_of_many", large, count=450),
        _case("many_of_many", large, count=30_000),
        _case("scalar", True, "x must have rank 1, 2, 3, 4 or 5, got 0"),
        _case("rank_6", single[None], "x must have rank 1, 2, 3, 4 or 5, got 6"),
        _case("negative_count", [1], "count must be at least 0, got -1", count=-1),
        _case("huge_count", [1], "is above the limit", count=2**62),
    ]


def _draw(rng: np.random.Generator) -> Case:
    rank = int(rng.integers(1, 6))
    x = rng.random(rng.integers(1, int(20_000 ** (1 / rank)) + 1, rank)) < rng.random()
    seed, seed2 = rng.integers(-(2**63), 2**63, 2).tolist()
    return _case("random", x, count=int(rng.choice([0, 1, 5, 300])), seed=seed, seed2=seed2)


CHOICE = Suite(RANDOM_CHOICE_WITH_MASK, Oracle("NumPy", _choose_in_numpy), _cases, _draw)
