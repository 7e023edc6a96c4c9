import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.schemas.state.queue import BATCH_ENQUEUE, DEQUEUE, QUEUED_BATCHES, TIMEOUT

from ._resources import open_resource


@dataclass
class _Queues:
    """The queues of one name, by id."""

    batches: dict[int, deque[Array]] = field(default_factory=dict)
    capacities: dict[int, int] = field(default_factory=dict)
    changed: threading.Condition = field(default_factory=threading.Condition)

    def length(self, number: int) -> int:
        return len(self.batches.get(number, ()))


class _QueueUser:
    def __init__(self, session: dict[Any, Any], queue_name: str, timeout_ms: int) -> None:
        require(
            timeout_ms <= TIMEOUT.value,
            f"attribute timeout_ms must be at most {TIMEOUT.value}, got {timeout_ms}",
        )
        self._seconds = timeout_ms / 1000
        _, self._queues = open_resource(session, f"queue\0{queue_name}", bool(queue_name), _Queues)


def _number(queue_id: Array) -> int:
    shape = list(queue_id.shape)
    require(queue_id.size == 1, f"queue_id must hold one value, got the shape {shape}")
    return int(queue_id.item())


@implements(BATCH_ENQUEUE)
class BatchEnqueue(_QueueUser):
    def __init__(
        self,
        session: dict[Any, Any],
        *,
        batch_size: int,
        queue_name: str,
        queue_depth: int,
        pad_mode: str,
        timeout_ms: int,
    ) -> None:
        super().__init__(session, queue_name, timeout_ms)
        self._batch_size, self._pad_mode = batch_size, pad_mode
        self._depth = min(queue_depth, QUEUED_BATCHES.value)

    def _split(self, x: Array) -> list[Array]:
        require(x.ndim, "x must have at least rank 1, got 0")
        count, most = -(-len(x) // self._batch_size), QUEUED_BATCHES.value
        require(count <= most, f"x may make at most {most} batches, got {count}")
        if count == 0:
            return []
        shape = (count * self._batch_size, *x.shape[1:])
        check_output_size(x.dtype, shape)
        padded = np.zeros(shape, x.dtype)
        padded[: len(x)] = x
        if self._pad_mode == "REPLICATE":
            padded[len(x) :] = x[-1]
        return np.split(padded, count)

    def __call__(self, x: Array, queue_id: Array) -> int:
        number, batches, queues = _number(queue_id), self._split(x), self._queues

        def capacity() -> int:
            return queues.capacities.get(number, self._depth)

        def fits() -> bool:
            return queues.length(number) + len(batches) <= capacity()

        with queues.changed:
            queues.changed.wait_for(lambda: fits() or len(batches) > capacity(), self._seconds)
            require(
                fits(),
                f"queue {number} holds {queues.length(number)} of {capacity()} batches, "
                f"so {len(batches)} more do not fit",
            )
            queues.capacities[number] = capacity()
            queues.batches.setdefault(number, deque()).extend(batches)
            queues.changed.notify_all()
            return queues.length(number)


@implements(DEQUEUE)
class Dequeue(_QueueUser):
    def __init__(
        self,
        session: dict[Any, Any],
        *,
        output_type: str,
        output_shape: Sequence[int],
        queue_name: str,
        timeout_ms: int,
    ) -> None:
        super().__init__(session, queue_name, timeout_ms)
        self._dtype, self._shape = output_type, list(output_shape)

    def __call__(self, queue_id: Array) -> Array:
        number, queues = _number(queue_id), self._queues
        with queues.changed:
            filled = queues.changed.wait_for(lambda: queues.length(number), self._seconds)
            require(filled, f"queue {number} is empty")
            batch = queues.batches[number][0]
            require(
                batch.dtype == self._dtype
                and batch.ndim == len(self._shape)
                and all(n in (-1, size) for n, size in zip(self._shape, batch.shape, strict=True)),
                f"the oldest batch of queue {number} must be {self._dtype}{self._shape}, "
                f"got {batch.dtype}{list(batch.shape)}",
            )
            queues.changed.notify_all()
            return queues.batches[number].popleft()
