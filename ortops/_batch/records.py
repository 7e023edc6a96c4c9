from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ortops import _strings


@dataclass(frozen=True)
class Records:
    """Byte strings, packed as the ops read them, that know where they came from."""

    data: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    #: Names a record for an error message, given `first` plus its index.
    locate: Callable[[int], str]
    first: int = 0

    @staticmethod
    def of(
        items: Sequence[bytes | str],
        locate: Callable[[int], str] = "record {}".format,
        first: int = 0,
    ) -> Records:
        return Records(*_strings.pack(list(items))[:2], locate, first)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, part: slice) -> Records:
        start, stop, _ = part.indices(len(self))
        offsets = self.offsets[start : stop + 1]
        data = self.data[offsets[0] : offsets[-1]]
        return replace(self, data=data, offsets=offsets - offsets[0], first=self.first + start)

    def batches(self, size: int) -> Iterator[Records]:
        return (self[start : start + size] for start in range(0, len(self), size))

    @property
    def place(self) -> str:
        """Where the first record is."""
        return self.locate(self.first)

    def strings(self) -> NDArray[np.object_]:
        return _strings.unpack(self.data, self.offsets, len(self))
