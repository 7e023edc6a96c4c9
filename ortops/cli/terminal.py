"""What the subcommands show, and what they hide."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


def print_table(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print((indent + "  ".join(map(str.ljust, row, widths))).rstrip())


@contextmanager
def tensorflow_log(shown: bool) -> Iterator[None]:
    """Hides standard error, where TensorFlow writes some lines whatever its log level."""
    if shown:
        yield
        return
    sys.stderr.flush()
    saved = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        sys.stderr.flush()
        os.dup2(saved, 2)
        os.close(saved)
