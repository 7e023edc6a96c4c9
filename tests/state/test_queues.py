"""Queues between models and between threads."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.stateful_models import consumer, load, model, producer

PATIENCE_MS = 300_000


def test_a_name_joins_two_models_until_both_are_gone(backend):
    put, take = load(producer("jobs"), backend), load(consumer("jobs"), backend)
    assert put([1, 2, 3, 4, 5], 0) == [3]
    assert take(0) == [[1, 2]]
    del put
    assert take(0) == [[3, 4]]
    del take
    with pytest.raises(Exception, match="queue 0 is empty"):
        load(consumer("jobs"), backend)(0)


def test_without_a_name_each_session_has_its_own_queues(backend):
    either = model("""
        either (bool puts, int64[?] x, uint32 id) => (int64[?] y) {
            y = If (puts) <
                then_branch = put () => (int64[?] same) {
                    count = @BatchEnqueue <batch_size = 2> (x, id)
                    same = Identity (x)
                },
                else_branch = take () => (int64[?] batch) {
                    batch = @Dequeue <output_type = 7, output_shape = [-1]> (id)
                }
            >
        }""")
    first, second = load(either, backend), load(either, backend)
    first(True, [1, 2], 0)
    with pytest.raises(Exception, match="queue 0 is empty"):
        second(False, [], 0)
    assert first(False, [], 0) == [[1, 2]]


def test_failed_calls_leave_the_queue_as_it_was(backend):
    shallow, deep = (load(producer("jobs", depth), backend) for depth in (1, 2))
    take, take_three = (load(consumer("jobs", batch_size=size), backend) for size in (2, 3))
    with pytest.raises(Exception, match="holds 0 of 1 batches, so 2 more do not fit"):
        shallow([9, 9, 9], 0)
    assert deep([1, 2], 0) == [1]
    with pytest.raises(Exception, match="holds 1 of 2 batches, so 2 more do not fit"):
        shallow([9, 9, 9], 0)
    with pytest.raises(Exception, match=r"must be int64\[3\], got int64\[2\]"):
        take_three(0)
    assert shallow([3], 0) == [2]
    assert [take(0), take(0)] == [[[1, 2]], [[3, 3]]]


def test_producers_and_consumers_wait_for_each_other_and_lose_nothing(backend):
    put = load(producer("jobs", 3, PATIENCE_MS), backend)
    take = load(consumer("jobs", PATIENCE_MS), backend)
    threads, calls = 4, 100

    def produce(thread):
        for call in range(calls):
            assert put([thread, 2 * call, thread, 2 * call + 1], 7)[0] <= 3

    def consume(_):
        return [tuple(take(7)[0]) for _ in range(2 * calls)]

    with ThreadPoolExecutor(2 * threads) as pool:
        consumed = pool.map(consume, range(threads))
        list(pool.map(produce, range(threads)))
        consumed = list(consumed)
    sent = [(thread, number) for thread in range(threads) for number in range(2 * calls)]
    assert sorted(batch for batches in consumed for batch in batches) == sent
    for batches in consumed:
        for thread in range(threads):
            numbers = [number for source, number in batches if source == thread]
            assert numbers == sorted(numbers)
