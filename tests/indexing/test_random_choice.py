"""RandomChoiceWithMask's contract, which no oracle's values can check."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, permutations

import numpy as np
import pytest

from ortops.python_ops.indexing.random_choice import split_mix
from tests.stateful_models import load, model


def chooser(count, rank=1, seed=5, seed2=0, backend="native"):
    sizes = ", ".join("?" * rank)
    graph = f"""
        choose (bool[{sizes}] x) => (int32[?, ?] y) {{
            y, mask = @RandomChoiceWithMask <count = {count}, seed = {seed}, seed2 = {seed2}> (x)
        }}"""
    run = load(model(graph), backend)
    return lambda x: tuple(map(tuple, run(x)[0]))


def assert_uniform(counts):
    """Pearson's statistic is within four standard deviations of its mean."""
    counts = np.asarray(counts)
    statistic, freedom = ((counts - counts.mean()) ** 2).sum() / counts.mean(), len(counts) - 1
    assert abs(statistic - freedom) < 4 * np.sqrt(2 * freedom)


def test_the_generator_is_splitmix64():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert list(islice(split_mix(1234567), 3)) == published


@pytest.mark.parametrize("count", [0, 3, 500])
@pytest.mark.parametrize("shape", [(9000,), (2, 3, 4), (5, 6, 7, 8, 9)])
def test_rows_are_distinct_true_elements_and_both_backends_give_one_sequence(shape, count):
    x = np.random.default_rng(0).random(shape) < 0.4
    true = set(map(tuple, np.argwhere(x).tolist()))
    native, python = (chooser(count, x.ndim, backend=b) for b in ("native", "python"))
    sequence = [native(x) for _ in range(3)]
    assert sequence == [python(x) for _ in range(3)]
    assert len(set(sequence)) == 3
    for rows in sequence:
        chosen = min(count or len(true), len(true))
        assert len(true.intersection(rows[:chosen])) == chosen


def test_every_ordered_choice_is_equally_likely():
    x, choose = np.array([1, 0, 1, 1, 0, 1, 1]), chooser(3)
    seen = Counter(choose(x) for _ in range(12_000))
    assert_uniform([seen[rows] for rows in permutations(map(tuple, np.argwhere(x).tolist()), 3)])


def test_a_few_are_chosen_evenly_from_many():
    x, choose = np.arange(20_000) % 3 > 0, chooser(50)
    chosen = np.ravel([choose(x) for _ in range(3000)])
    assert_uniform(np.bincount(chosen, minlength=len(x))[x])


@pytest.mark.parametrize("backend", ["native", "python"])
def test_both_seeds_count_and_no_seed_is_unpredictable(backend):
    seeds = [(0, 0), (0, 0), (1, 0), (0, 1), (1, 1), (1, 2), (2, 1)]
    assert len({chooser(0, 1, *pair, backend)(np.ones(40)) for pair in seeds}) == len(seeds)


@pytest.mark.parametrize("backend", ["native", "python"])
def test_threads_share_out_the_same_sequence(backend):
    masks = [np.ones(40)] * 400
    with ThreadPoolExecutor(8) as pool:
        concurrent = set(pool.map(chooser(0, backend=backend), masks))
    assert concurrent == set(map(chooser(0), masks))
