"""Who shares a cache, and what it holds after failures and concurrent calls."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from examples import embedding_cache
from tests.stateful_models import OPTIONS, cache, load, model

SHARED = ', container = "tests"'


def residents(run):
    return run([], [])[-1]


@pytest.mark.parametrize("options", [OPTIONS, None], ids=["same_options", "no_options"])
def test_sessions_do_not_share_by_default(backend, options):
    first, second = (load(cache(), backend, options) for _ in range(2))
    first([1, 2], [])
    assert (residents(first), residents(second)) == ([1, 2], [])


def test_a_container_shares_a_cache_until_its_last_session_goes(backend):
    first, second = (load(cache(3, SHARED), backend) for _ in range(2))
    first([1, 2], [])
    for names in ("", ', container = "other"', f'{SHARED}, shared_name = ""'):
        assert residents(load(cache(3, names), backend)) == []
    with pytest.raises(Exception, match="is open with cache_size 3"):
        load(cache(4, SHARED), backend)
    del first
    assert residents(second) == [1, 2]
    del second
    assert residents(load(cache(4, SHARED), backend)) == []


@pytest.mark.parametrize("names", ["", SHARED])
def test_a_handle_reaches_another_session_only_while_the_cache_is_shared(backend, names):
    opening = f"opens () => (int64 h) {{ h = @LruCache <cache_size = 3, dtype = 7 {names}> () }}"
    listing = "lists (int64 h) => (int64[?] ids) { ids = @CacheAllIndexToLocal <dtype = 7> (h) }"
    owner, lister = load(model(opening), backend), load(model(listing), backend)
    (handle,) = owner()
    if names:
        assert lister(handle) == [[]]
        del owner
    with pytest.raises(Exception, match=f"handle of an open cache, got {handle}"):
        lister(handle)


def test_a_failed_add_changes_neither_the_contents_nor_the_order(backend):
    run = load(cache(), backend)
    run([1, 2, 3], [])
    with pytest.raises(Exception, match="at most 3 distinct ids"):
        run([1, 7, 8, 9], [])
    with pytest.raises(Exception, match="got 5, which is not"):
        run([], [1, 5])
    assert run([4], [2, 3]) == [[4], [0], [1], [1, 2], [4, 2, 3]]


def test_concurrent_calls_each_see_a_whole_cache(backend):
    size = 200
    runs = [load(cache(size, SHARED), backend) for _ in range(2)]

    def work(seed):
        rng, balance = np.random.default_rng(seed), Counter()
        for _ in range(150):
            entered, slots, left, _, held = runs[seed % 2](rng.zipf(1.1, 100), [])
            assert len(set(slots)) == len(slots) and len(set(held)) == len(held) <= size
            balance.update(entered)
            balance.subtract(left)
        return balance

    total = Counter()
    with ThreadPoolExecutor(8) as pool:
        for balance in pool.map(work, range(8)):
            total.update(balance)
    held = residents(runs[0])
    assert {key: count for key, count in total.items() if count} == dict.fromkeys(held, 1)
    assert runs[1]([], held)[3] == list(range(size))


def test_sessions_that_come_and_go_at_once_stay_apart():
    proto = cache()

    def work(number):
        return load(proto, "native")([number], [])[-1]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(200))) == [[number] for number in range(200)]


@pytest.mark.parametrize("stride", [1, 2**32, 2**44 + 1])
def test_a_long_stream_gives_the_same_swaps_on_both_backends(stride):
    """Long enough to fill buckets of the hash table, and to empty them again."""
    native, python = (load(cache(5000), backend) for backend in ("native", "python"))
    rng = np.random.default_rng(0)
    for _ in range(25):
        ids = rng.integers(0, 12_000, 6000) * stride
        assert native(ids, ids) == python(ids, ids)


def test_the_example_serves_a_table_larger_than_its_cache(capsys):
    embedding_cache.main(["--rows", "20000", "--slots", "1000"])
    assert "Served 512,000 embeddings from 20,000 rows" in capsys.readouterr().out
