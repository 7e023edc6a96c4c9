"""Runs both models on the same batches, and keeps account of how they differ."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import tensorflow as tf

from ortops._batch.runtime import REFUSALS, reason, reason_for_one
from ortops._session import InferenceSession
from ortops._timing import seconds_per_call
from ortops.converters.state import complaint
from ortops.schemas.nodes import Array

from .batches import Batch
from .original import Original

_MOST_DOUBTFUL = 256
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


@dataclass
class Tally:
    """Records that met the same fate."""

    count: int = 0
    first: str = ""

    def add(self, batch: Batch, cause: str) -> None:
        self.count += batch.size
        self.first = self.first or f"{batch.place}: {cause}"


class Comparison:
    def __init__(
        self, session: InferenceSession, original: Original, rtol: float, atol: float
    ) -> None:
        self._session, self._original, self._tolerance = session, original, (rtol, atol)
        self._doubtful: list[tuple[Batch, str]] = []
        self.differences = {output.name: Difference() for output in session.get_outputs()}
        self.compared = 0
        self.refused_by_both, self.refused_by_one = Tally(), Tally()
        #: TensorFlow refuses these only in a batch of their own, such as one with no values at all.
        self.refused_alone = Tally()
        self.largest_batch: Batch | None = None

    def run(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            self._add(batch)
            if len(self._doubtful) > _MOST_DOUBTFUL:
                self._settle_doubts()
        self._settle_doubts()

    def _results(self, batch: Batch) -> tuple[list[Array] | str, list[Array] | str]:
        """Ours and TensorFlow's: the outputs, or why there are none."""
        ours: list[Array] | str
        try:
            ours = self._session.run(None, batch.feeds)
        except REFUSALS as error:
            ours = reason_for_one(error) if batch.size == 1 else reason(error)
        try:
            return ours, self._original.run(batch.feeds)
        except tf.errors.OpError as error:
            return ours, complaint(error)

    def _compare(self, place: str, ours: list[Array], theirs: list[Array]) -> None:
        for difference, our, their in zip(self.differences.values(), ours, theirs, strict=True):
            difference.add(place, our, their, *self._tolerance)

    def _add(self, batch: Batch) -> None:
        ours, theirs = self._results(batch)
        if isinstance(ours, list) and isinstance(theirs, list):
            self._compare(batch.place, ours, theirs)
            self.compared += batch.size
            if not self.largest_batch or batch.size > self.largest_batch.size:
                self.largest_batch = batch
        elif halves := batch.halves():
            before = self.refused_by_one.count
            for half in halves:
                self._add(half)
            if isinstance(theirs, list) and self.refused_by_one.count == before:
                self.refused_by_one.add(batch, f"only ortops refuses: {ours}")
        elif isinstance(theirs, list):
            self.refused_by_one.add(batch, f"only ortops refuses: {ours}")
        elif isinstance(ours, list):
            self._doubtful.append((batch, theirs))
        else:
            self.refused_by_both.add(batch, ours)

    def _settle_doubts(self) -> None:
        """Tries what only TensorFlow refused again, in the company of records that it accepted."""
        for batch, cause in self._doubtful:
            if batch.joinable and (company := self.largest_batch):
                feeds = {n: np.concatenate([x, company.feeds[n]]) for n, x in batch.feeds.items()}
                ours, theirs = self._results(batch._replace(feeds=feeds))
                if isinstance(ours, list) and isinstance(theirs, list):
                    self._compare(batch.place, ours, theirs)
                    self.refused_alone.add(batch, cause)
                    continue
            self.refused_by_one.add(batch, f"only TensorFlow refuses: {cause}")
        self._doubtful.clear()

    def seconds(self, batch: Batch) -> tuple[float, float]:
        """The median time of a run in ortops and in TensorFlow, over alternating rounds."""
        calls = partial(self._session.run, None), self._original.run
        rounds = [
            [seconds_per_call(partial(call, batch.feeds), _SECONDS_PER_ROUND) for call in calls]
            for _ in range(_ROUNDS)
        ]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        return ours, theirs
