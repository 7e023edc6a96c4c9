import queue
from functools import partial
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Step, Suite
from ortops.schemas.nodes import Array
from ortops.schemas.state.queue import BATCH_ENQUEUE, DEQUEUE

_ORACLE = "queue.Queue and numpy.pad"
_TYPES = BATCH_ENQUEUE.types["T"]
_ROWS = np.array([[1, 2], [3, 4], [5, 6]], np.uint8)


class _OnStandardQueue:
    def __init__(self, session: dict[Any, Any], **attrs: Any) -> None:
        self.session, self.attrs = session, attrs

    def queue(self, queue_id: Array) -> queue.Queue[Array]:
        new: queue.Queue[Array] = queue.Queue(self.attrs.get("queue_depth", 0))
        found: queue.Queue[Array] = self.session.setdefault(
            (self.attrs["queue_name"], queue_id.item()), new
        )
        return found


class _Put(_OnStandardQueue):
    def __call__(self, x: Array, queue_id: Array) -> Any:
        size = self.attrs["batch_size"]
        mode: Any = "edge" if self.attrs["pad_mode"] == "REPLICATE" else "constant"
        for start in range(0, len(x), size):
            rows = x[start : start + size]
            widths = [(0, size - len(rows))] + [(0, 0)] * (x.ndim - 1)
            self.queue(queue_id).put_nowait(np.pad(rows, widths, mode))
        return np.int32(self.queue(queue_id).qsize())


class _Get(_OnStandardQueue):
    def __call__(self, queue_id: Array) -> Array:
        return self.queue(queue_id).get_nowait()


def _put(x: Any = _ROWS, queue_id: Any = 0, **attrs: Any) -> Step:
    return Step(BATCH_ENQUEUE, [x, np.array(queue_id, np.uint32)], {"batch_size": 2, **attrs})


def _get(shape: tuple[int, ...] = (2, 2), queue_id: Any = 0, **attrs: Any) -> Step:
    return Step(DEQUEUE, [np.array(queue_id, np.uint32)], {"output_shape": shape, **attrs})


def _case(name: str, *steps: Step, result: Any = None, error: str | None = None) -> Case:
    *before, last = steps
    outputs = None if result is None else [result]
    return Case(name, last.op, last.inputs, last.attrs, outputs, error, before)


def _enqueue_cases() -> list[Case]:
    return [
        _case("pads_the_last_batch", _put(), result=np.int32(2)),
        _case("counts_the_whole_queue", _put(), _put(), _get(), _put(), result=np.int32(5)),
        _case("no_rows", _put(), _put(_ROWS[:0]), result=np.int32(2)),
        _case("other_id", _put(), _put(queue_id=2**32 - 1), result=np.int32(2)),
        _case("id_in_a_vector", _put(), _put(queue_id=[0]), result=np.int32(4)),
        _case("first_depth_holds", _put(queue_depth=4), _put(queue_depth=1), result=np.int32(4)),
        _case("greatest_depth", _put(queue_depth=2**63 - 1), result=np.int32(2)),
        Case("defaults", BATCH_ENQUEUE, [np.ones(17), np.uint32(0)], outputs=[np.int32(3)]),
        _case("full", _put(queue_depth=3), _put(), error="holds 2 of 3 batches, so 2 more do not"),
        _case("times_out", _put(queue_depth=2), _put(timeout_ms=5), error="holds 2 of 2 batches"),
        _case("never_fits", _put(queue_depth=1, timeout_ms=86_400_000), error="holds 0 of 1"),
        _case("endless_timeout", _put(timeout_ms=2**62), error="must be at most 86400000"),
        _case("scalar", _put(np.uint8(1)), error="x must have at least rank 1, got 0"),
        _case("two_ids", _put(queue_id=[0, 1]), error="must hold one value, got the shape [2]"),
        _case("huge_padding", _put(batch_size=2**62), error="is above the limit"),
        _case("countless_rows", _put(np.zeros((2**40, 0))), error="at most 1048576 batches"),
        _case("no_batch_size", _put(batch_size=0), error="batch_size must be at least 1, got 0"),
        _case("no_depth", _put(queue_depth=0), error="queue_depth must be at least 1, got 0"),
        _case("unknown_padding", _put(pad_mode="EDGE"), error="'REPLICATE' or 'ZERO', got 'EDGE'"),
    ]


def _dequeue_cases() -> list[Case]:
    zero_padded = np.array([[5, 6], [0, 0]], np.uint8)
    return [
        _case("replicated_padding", _put(), _get(), _get(), result=_ROWS[[2, 2]]),
        _case("zero_padding", _put(pad_mode="ZERO"), _get(), _get(), result=zero_padded),
        _case("oldest_first", _put(), _put(_ROWS + 9), _get(), result=_ROWS[:2]),
        _case("any_size", _put(batch_size=5), _get((-1, -1)), result=_ROWS[[0, 1, 2, 2, 2]]),
        _case("by_id", _put(), _put(_ROWS + 9, 1), _get(queue_id=1), result=_ROWS[:2] + 9),
        _case("empty_rows", _put(np.zeros((3, 0), np.uint8), pad_mode="ZERO"), _get((2, 0))),
        *(_case(dtype, _put(_ROWS.astype(dtype)), _get(output_type=dtype)) for dtype in _TYPES),
        _case("unknown_queue", _put(), _get(queue_id=4), error="queue 4 is empty"),
        _case("other_name", _put(), _get(queue_name="cases"), error="queue 0 is empty"),
        _case("drained", _put(_ROWS[:2]), _get(), _get(timeout_ms=5), error="queue 0 is empty"),
        _case("other_size", _put(), _get((2, 3)), error="must be uint8[2, 3], got uint8[2, 2]"),
        _case("other_rank", _put(), _get((-1,)), error="must be uint8[-1], got uint8[2, 2]"),
        _case("other_type", _put(), _get(output_type="int8"), error="int8[2, 2], got uint8[2, 2]"),
        _case("negative_size", _get((-2,)), error="output_shape must be at least -1, got -2"),
    ]


def _draw(rng: np.random.Generator, dequeues: bool) -> Case:
    dtype, row = str(rng.choice(_TYPES)), tuple(rng.integers(1, 4, rng.integers(0, 3)).tolist())
    steps = [
        _put(
            rng.integers(0, 100, (rng.integers(0, 12), *row)).astype(dtype),
            rng.integers(5) // 4,
            batch_size=int(rng.integers(1, 6)),
            queue_depth=int(rng.integers(5, 30)),
            pad_mode=str(rng.choice(["REPLICATE", "ZERO"])),
        )
        for _ in range(3)
    ]
    gets = [_get((-1, *row), output_type=dtype)] * int(rng.integers(1, 6) * dequeues)
    return _case("random", *steps, *gets)


ENQUEUE = Suite(
    BATCH_ENQUEUE, Oracle(_ORACLE, _Put), _enqueue_cases, partial(_draw, dequeues=False)
)
TAKE = Suite(DEQUEUE, Oracle(_ORACLE, _Get), _dequeue_cases, partial(_draw, dequeues=True))
