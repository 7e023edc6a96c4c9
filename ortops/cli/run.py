"""`ortops run`: this thread reads and writes, while others score batches and format them."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, Literal, cast

from isal import igzip

from ortops._batch.files import Advance, ignore, read_files
from ortops._batch.json_lines import json_lines
from ortops._batch.records import Records
from ortops._batch.scorer import Refusal, Scorer

from .writing import replacing, require_distinct

# Formatting holds Python's lock, so more workers gain little. Other cores go to the runtime's pool.
_MOST_WORKERS = 4


def _in_order(
    function: Callable[[Records], bytes], batches: Iterable[Records], workers: int
) -> Iterator[bytes]:
    """Like `Executor.map`, but reads only a little ahead, and raises the earliest error."""
    pending: deque[Future[bytes]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for future in _submitted(pool, function, batches):
            pending.append(future)
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(cancel_futures=True)


def _submitted(
    pool: ThreadPoolExecutor, function: Callable[[Records], bytes], batches: Iterable[Records]
) -> Iterator[Future[bytes]]:
    try:
        yield from (pool.submit(function, batch) for batch in batches)
    except (OSError, ValueError) as error:
        failed: Future[bytes] = Future()
        failed.set_exception(error)
        yield failed


class FileScorer:
    """The command without its start-up. `batch_size` and `threads` may be None for the defaults."""

    def __init__(
        self, model: Path, batch_size: int | None = None, threads: int | None = None, **options: Any
    ) -> None:
        threads = threads or len(os.sched_getaffinity(0))
        workers = min(threads, _MOST_WORKERS)
        self._scorer = Scorer(model, threads=threads - workers + 1, **options)
        self._workers = 1 if self._scorer.stateful else workers
        self._batch_size = batch_size or (16 if self._scorer.input.decodes_images else 1024)

    def _lines(self, batch: Records) -> bytes:
        lines = []
        for result in self._scorer.score(batch):
            if isinstance(result, Refusal):
                raise ValueError(f"{result.record.place}: {result.reason}")
            lines.append(json_lines(result))
        return b"".join(lines)

    def score(self, files: Sequence[str], output: IO[bytes], advance: Advance = ignore) -> None:
        blocks = read_files(files, self._scorer.input.contents, advance)
        batches = (batch for block in blocks for batch in block.batches(self._batch_size))
        for lines in _in_order(self._lines, batches, self._workers):
            output.write(lines)


def _progress_bar(stack: ExitStack, files: Sequence[str]) -> Advance:
    from tqdm import tqdm

    sized = all(map(os.path.isfile, files))
    total = sum(map(os.path.getsize, files)) if sized else None
    return stack.enter_context(tqdm(total=total, unit="B", unit_scale=True, leave=False)).update


def _open_output(stack: ExitStack, output: str) -> IO[bytes]:
    if output == "-":
        return sys.stdout.buffer
    file = stack.enter_context(replacing(Path(output)))
    if output.endswith(".gz"):
        return cast(IO[bytes], stack.enter_context(igzip.IGzipFile("", "wb", fileobj=file)))
    return file


def main(
    model: Path,
    files: Sequence[str],
    output: str,
    outputs: Sequence[str] | None,
    batch_size: int | None,
    per_record: bool,
    threads: int | None,
    backend: Literal["native", "python"],
) -> int:
    for name in files:
        if name != "-":
            os.stat(name)  # A misspelt last file should not cost the time of all the others.
    require_distinct(Path(output), model, *map(Path, files))
    scorer = FileScorer(
        model, batch_size, threads, outputs=outputs, per_record=per_record, backend=backend
    )
    with ExitStack() as stack:
        file = _open_output(stack, output)
        watched = sys.stderr.isatty() and not file.isatty()
        scorer.score(files, file, _progress_bar(stack, files) if watched else ignore)
    return 0
