from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ortops.schemas import Info
from ortops.schemas.packed_edges import part_names

from .contents import Contents, contents_of, decoders, model_inputs, readers
from .records import Records

if TYPE_CHECKING:
    from onnx import ModelProto


def spelled(info: Info) -> str:
    sizes = ["..."] if info.shape is None else ["?" if n is None else str(n) for n in info.shape]
    return f"{info.dtype}[{', '.join(sizes)}]"


def takes_records(model: ModelProto) -> bool:
    """Whether the model's only input is one string, or a batch with one string in each row."""
    match list(model_inputs(model).values()):
        case [Info(dtype="string", shape=shape)]:
            return all(size == 1 or not isinstance(size, int) for size in (shape or ())[1:])
    return False


class RecordInput:
    """The input through which a model takes records."""

    def __init__(self, model: ModelProto) -> None:
        inputs = model_inputs(model)
        if not takes_records(model):
            found = ", ".join(f"{name} {spelled(info)}" for name, info in inputs.items())
            raise ValueError(
                "records need a model whose only input has one string in each row, but this one "
                f"takes {found or 'nothing'}. Convert a signature that parses Examples, or call "
                "ortops.InferenceSession"
            )
        ((self.name, info),) = inputs.items()
        nodes = readers(model, self.name)
        decoding = decoders(nodes)
        self.contents = contents_of(nodes)
        self.decodes_images = any(contents is Contents.IMAGES for contents, _ in decoding)

        if info.shape is not None:
            self.shape = info.shape
        elif self.contents is Contents.IMAGES or (decoding and "Single" in decoding[0][1].op_type):
            self.shape = ()
        else:
            self.shape = (None,)
        first = self.shape[0] if self.shape else 1
        #: How many records each run takes, if the model fixes that.
        self.fixed_count = first if isinstance(first, int) else None
        self._is_vector = info.shape is not None and len(info.shape) == 1

    def strings(self, records: Records) -> NDArray[np.object_]:
        """The records in the input's shape. A fixed batch is filled up with copies of the last."""
        strings = records.strings()
        if self.fixed_count:
            strings = strings[np.minimum(np.arange(self.fixed_count), len(strings) - 1)]
        return strings.reshape([-1, *[1] * len(self.shape)][: len(self.shape)])

    def feeds(self, records: Records) -> dict[str, Any]:
        """What `InferenceSession.run` takes, without unpacking the records where that can be."""
        if self._is_vector and not self.fixed_count:
            return dict(zip(part_names(self.name), (records.data, records.offsets), strict=False))
        return {self.name: self.strings(records)}
