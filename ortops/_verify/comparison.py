"""Runs both models on the same batches, and keeps account of how they differ."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import tensorflow as tf

from ortops._batch.runtime import REFUSALS, reason, reason_for_one
from ortops._session import InferenceSession
from ortops.schemas.nodes import Array

from .batches import Batch
from .original import Original, complaint

_ROUNDS = 5
_SECONDS_PER_ROUND = 0.05


@dataclass
class Difference:
    """Of one output, over all batches."""

    #: None for strings.
    largest: float | None = None
    #: The first values that are not within the tolerance.
    mismatch: str | None = None

    def add(self, place: str, ours: Array, theirs: Array, rtol: float, atol: float) -> None:
        if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
            self.mismatch = self.mismatch or (
                f"{place}: TensorFlow gives {theirs.dtype}{list(theirs.shape)}, "
                f"ortops {ours.dtype}{list(ours.shape)}"
            )
            return
        close = equal = np.asarray(ours == theirs)
        if ours.dtype.kind == "f":
            equal = equal | np.isnan(ours) & np.isnan(theirs)
            close = equal | np.isclose(ours, theirs, rtol, atol)
        if ours.dtype != object:
            # As Python numbers, integers keep all their digits.
            wide = np.float64 if ours.dtype.kind == "f" else object
            gaps = np.abs(ours[~equal].astype(wide) - theirs[~equal].astype(wide)).astype(float)
            largest = np.where(np.isnan(gaps), np.inf, gaps).max(initial=0)
            self.largest = max(self.largest or 0, float(largest))
        if not self.mismatch and not close.all():
            at = tuple(np.argwhere(~close)[0].tolist())
            self.mismatch = (
                f"{place}, at {list(at)}: TensorFlow gives {theirs[at]!s}, ortops {ours[at]!s}"
            )


def _seconds_per_call(call: Callable[[], object]) -> float:
    # The other's threads spin for a while after their work.
    time.sleep(_SECONDS_PER_ROUND)
    call()
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < _SECONDS_PER_ROUND:
        call()
        calls += 1
    return elapsed / calls


class Comparison:
    def __init__(
        self, session: InferenceSession, original: Original, rtol: float, atol: float
    ) -> None:
        self._session, self._original, self._tolerance = session, original, (rtol, atol)
        self.differences = {output.name: Difference() for output in session.get_outputs()}
        self.compared = 0
        self.refused_by_both = self.refused_by_one = 0
        self.first_common_refusal = self.first_disagreement = ""
        self.largest_batch: Batch | None = None

    def add(self, batch: Batch) -> None:
        ours = theirs = None
        our_reason = their_reason = ""
        try:
            ours = self._session.run(None, batch.feeds)
        except REFUSALS as error:
            our_reason = reason_for_one(error) if batch.size == 1 else reason(error)
        try:
            theirs = self._original.run(batch.feeds)
        except tf.errors.OpError as error:
            their_reason = complaint(error)

        if ours is not None and theirs is not None:
            for difference, *pair in zip(self.differences.values(), ours, theirs, strict=True):
                difference.add(batch.place, pair[0], pair[1], *self._tolerance)
            self.compared += batch.size
            if not self.largest_batch or batch.size > self.largest_batch.size:
                self.largest_batch = batch
            return
        before, halves = self.refused_by_one, list(batch.halves())
        for half in halves:
            self.add(half)
        if ours is None and theirs is None:
            self.refused_by_both += 0 if halves else batch.size
            if not halves and not self.first_common_refusal:
                self.first_common_refusal = f"{batch.place}: {our_reason}"
        elif self.refused_by_one == before:
            self.refused_by_one += batch.size
            who = "ortops" if ours is None else "TensorFlow"
            disagreement = f"{batch.place}: only {who} refuses: {our_reason or their_reason}"
            self.first_disagreement = self.first_disagreement or disagreement

    def seconds(self, batch: Batch) -> tuple[float, float]:
        """The median time of a run in ortops and in TensorFlow, over alternating rounds."""
        calls = partial(self._session.run, None), self._original.run
        rounds = [
            [_seconds_per_call(partial(call, batch.feeds)) for call in calls]
            for _ in range(_ROUNDS)
        ]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        return ours, theirs
