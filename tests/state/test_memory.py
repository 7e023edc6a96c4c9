"""State takes the memory that its pages say, and gives all of it back."""

import itertools

import numpy as np

from tests.memory import allocated_bytes
from tests.stateful_models import cache, load, model


def test_a_full_cache_takes_at_most_32_bytes_a_slot():
    def bytes_when_full(slots):
        before = allocated_bytes()
        proto = cache(slots)
        del proto.graph.node[-1], proto.graph.output[-1]
        run = load(proto, "native")
        for start in range(0, 1_200_000, 10_000):
            run(np.arange(start, start + 10_000), [])
        return allocated_bytes() - before

    bytes_when_full(10_000)
    assert 16 < (bytes_when_full(1_010_000) - bytes_when_full(10_000)) / 1_000_000 <= 32


def test_loading_and_unloading_leaves_nothing_behind(backend):
    proto = model("""
        all (int64[?] ids, uint32 id) => (int32 count) {
            own = @LruCache <cache_size = 100, dtype = 7> ()
            shared = @LruCache <cache_size = 100, dtype = 7, container = "0000"> ()
            a, b, c, d = @CacheAdd (own, ids)
            e, f, g, h = @CacheAdd (shared, ids)
            queued = @BatchEnqueue (a, id)
            count = @BatchEnqueue <queue_name = "0000"> (e, id)
        }""").SerializeToString()
    names = (b"%04d" % number for number in itertools.count())

    def bytes_after(loads):
        for name in itertools.islice(names, loads):
            assert load(proto.replace(b"0000", name), backend)(range(80), 0) == [10]
        return allocated_bytes()

    # The allocators' own tables take a while to settle. One entry left in ours would be 128 bytes.
    before = bytes_after(300)
    loads = 2000 if backend == "native" else 1000
    assert bytes_after(loads) - before < 100 * loads
