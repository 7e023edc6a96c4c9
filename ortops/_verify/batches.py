"""What both models are fed: records from files, or inputs made for the model."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import onnx

from ortops._batch.contents import model_inputs
from ortops._batch.files import read_files
from ortops._batch.record_input import RecordInput, takes_records
from ortops._batch.records import Records
from ortops.schemas import nodes
from ortops.schemas.nodes import Array

from .examples import Range
from .values import ModelValues

# A batch of one is ordinary traffic, and the likeliest to have a feature in none of its rows.
_RUN_ALONE = 16
_OPEN_SIZE = 3


class Batch(NamedTuple):
    place: str
    size: int
    feeds: dict[str, Array]
    #: Smaller batches with the same records, for finding a bad one.
    halves: Callable[[], Sequence["Batch"]] = tuple
    #: Whether it can be joined to another, along the first axis.
    joinable: bool = False


def _batch(target: RecordInput, records: Records) -> Batch:
    def halves() -> list[Batch]:
        parts = records.batches((len(records) + 1) // 2) if len(records) > 1 else ()
        return [_batch(target, part) for part in parts]

    place = records.place + f" and the next {len(records) - 1}" * (len(records) > 1)
    feeds = {target.name: target.strings(records)}
    return Batch(place, len(records), feeds, halves, joinable=not target.fixed_count)


def _sizes(total: int, size: int) -> Iterator[int]:
    alone = min(_RUN_ALONE, total // 2)
    yield from [1] * alone
    yield from (min(size, total - start) for start in range(alone, total, size))


def _size(target: RecordInput, wanted: int | None) -> int:
    return target.fixed_count or wanted or (16 if target.decodes_images else 128)


def read_batches(
    model: onnx.ModelProto, files: Sequence[str], most: int | None, batch_size: int | None
) -> Iterator[Batch]:
    target, done = RecordInput(model), 0
    for block in read_files(files, target.contents):
        block = block[: most and most - done]
        alone = 0 if done else min(_RUN_ALONE, len(block) // 2)
        parts = [*block[:alone].batches(1), *block[alone:].batches(_size(target, batch_size))]
        yield from (_batch(target, part) for part in parts)
        if (done := done + len(block)) == most:
            return


def make_batches(
    model: onnx.ModelProto, total: int, batch_size: int | None, seed: int
) -> Iterator[Batch]:
    rng, values, inputs = np.random.default_rng(seed), ModelValues(model), model_inputs(model)
    draws = {name: values.draw(name, info.dtype) for name, info in inputs.items()}
    target = RecordInput(model) if takes_records(model) else None
    size = _size(target, batch_size) if target else batch_size or 128
    done = 0
    for count, spread in zip(_sizes(total, size), itertools.cycle(Range)):
        if target:
            items = [draws[target.name](rng, spread) for _ in range(count)]
            records = Records.of(items, "made record {}".format, first=done + 1)
            yield _batch(target, records)
        else:
            feeds = {}
            for name, info in inputs.items():
                shape = [
                    n if isinstance(n, int) else _OPEN_SIZE if axis else count
                    for axis, n in enumerate((None,) if info.shape is None else info.shape)
                ]
                items = [draws[name](rng, spread) for _ in range(math.prod(shape))]
                feeds[name] = np.array(items, nodes.numpy_type(info.dtype)).reshape(shape)
            yield Batch(f"made batch from row {done + 1}", count, feeds)
        done += count
