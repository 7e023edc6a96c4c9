"""A `map_fn` that decodes and resizes each file becomes one node, which does so in parallel.

Arithmetic on each sample before the resize becomes a table, and arithmetic after it is applied to
the whole batch. A loop that does anything else stays a loop.
"""

from typing import Any

import numpy as np

from ...schemas import Info
from ...schemas.decoding.decode_and_resize import DECODE_AND_RESIZE, METHODS
from ...schemas.resizing.resize_images import KERNELS
from .. import op_defs
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Value
from ..lists import list_of
from ..patterns import match, op, recast, sliced, where
from ..registry import lowers, simplifies
from .decoding import DECODERS

_ELEMENTWISE = (
    *("Add", "AddV2", "Sub", "Mul", "RealDiv", "Minimum", "Maximum", "ClipByValue"),
    *("Cast", "Round", "Floor", "Neg"),
)


def _image_shape(value: Value) -> Any:
    """The shape of an image or of a batch of one image, or None for anything else."""
    shape = value.shape or ()
    return shape[-3:] if len(shape) >= 3 and shape[:-3] in ((), (1,)) else None


def _same_image(value: Value) -> Value:
    """Looks through the nodes that only add or drop the axis of a batch of one."""
    while node := value.made_by("ExpandDims", "Squeeze", "Reshape", "StridedSlice"):
        steps = node.inputs[3].elements if node.op == "StridedSlice" else (1,)
        keeps_shape = _image_shape(value) and _image_shape(value) == _image_shape(node.inputs[0])
        if not (keeps_shape and steps and set(steps) == {1}):
            break
        value = node.inputs[0]
    return value


def _fits_whole_image(resize: Node) -> bool:
    """Whether a ScaleAndTranslate has the scale and translation that `tf.image.resize` gives it."""
    images, size, scale, translation = resize.inputs
    old_size = op("Cast", sliced(op("Shape", "images"), slice(1, 3)))
    new_size = op("Cast", "size") if size.constant is None else size.constant.tolist()
    found = match(op("RealDiv", new_size, old_size), scale, images=images, size=size)
    kernel = resize.attrs["kernel_type"].decode(errors="replace")
    return bool(found) and translation.equals([0, 0]) and kernel in KERNELS


class _Batch:
    """Computes what a loop's body does for one file, for all files at once."""

    def __init__(self, builder: Builder, loop: Node) -> None:
        self._builder, self._loop, (self._body,) = builder, loop, loop.blocks
        self._found: dict[Value, Value | None] = {}

    def of(self, value: Value) -> Value | None:
        value = _same_image(value)
        if value not in self._found:
            self._found[value] = self._compute(value)
        return self._found[value]

    def _compute(self, value: Value) -> Value | None:
        if not self._body.holds(value):
            return value if value.shape is not None and len(value.shape) <= 3 else None
        if resize := value.made_by(*METHODS, "ScaleAndTranslate"):
            return self._resized(resize)
        if not (node := value.made_by(*_ELEMENTWISE)):
            return None
        inputs = [self.of(x) for x in node.inputs]
        return None if None in inputs else self._builder.add(node.op, *inputs, **node.attrs)

    def _levels(self, value: Value) -> tuple[Node, Value] | None:
        """The decoder that an image comes from, and what has become of the samples 0 to 255."""
        value = _same_image(value)
        if decoder := value.made_by(*DECODERS):
            return decoder, self._builder.constant(np.arange(256), np.uint8)
        node = value.made_by(*_ELEMENTWISE)
        varying = [x for x in node.inputs if x.constant is None or x.rank] if node else []
        if not (node and len(varying) == 1 and (earlier := self._levels(varying[0]))):
            return None
        decoder, levels = earlier
        if decoder.outputs[0].dtype != "uint8":
            return None
        inputs = [levels if x is varying[0] else x for x in node.inputs]
        if node.op == "RealDiv" and node.inputs[0] is varying[0]:
            # Folding would divide, where a running graph multiplies by the reciprocal.
            reciprocal = self._builder.add("Reciprocal", inputs[1])
            return decoder, self._builder.add("Mul", levels, reciprocal)
        return decoder, self._builder.add(node.op, *inputs, **node.attrs)

    def _files(self, decoder: Node) -> Value | None:
        """The vector of files, if the loop reads each of them in turn."""
        counter = recast(where("index", lambda index, _: index is self._body.parameters[0]))
        found = match(op("GatherV2", "files", counter, 0), decoder.inputs[0])
        trips = self._loop.inputs[0].elements
        if found and trips and found["files"].shape == trips and self._body.results[0].equals(True):
            return None if self._body.holds(found["files"]) else found["files"]
        return None

    def _resized(self, resize: Node) -> Value | None:
        images, size, result = *resize.inputs[:2], resize.outputs[0]
        if self._body.holds(size) or not (source := self._levels(images)):
            return None
        decoder, levels = source
        files, shape = self._files(decoder), _image_shape(result)
        is_exact = levels.constant is not None and result.dtype in ("uint8", "uint16", "float32")
        if not (files and shape and is_exact and decoder.attrs.get("channels")):
            return None
        if resize.op == "ScaleAndTranslate" and not _fits_whole_image(resize):
            return None
        attrs = op_defs.declared_attrs(DECODE_AND_RESIZE, {**decoder.attrs, **resize.attrs})
        attrs["method"] = METHODS.get(resize.op) or resize.attrs["kernel_type"].decode()
        if not levels.equals(list(range(256))):
            attrs["levels"] = tuple(levels.require_constant("").astype(np.float32).tolist())
        info = Info("float32", (files.info.dim(0), *shape))
        (batch,) = self._builder.node(DECODE_AND_RESIZE.name, [files, size], [info], attrs).outputs
        return self._builder.add("Cast", batch, DstT=result.dtype)


@simplifies("TensorListFromTensor")
def decode_batch(builder: Builder, node: Node) -> Value | None:
    """What a loop stacks reaches the rest of the graph as a list."""
    stacked = node.inputs[0]
    loop = stacked.made_by("Loop", index=stacked.index)
    if not loop or stacked.rank != 4 or stacked.index < len(loop.inputs) - 2:
        return None
    batch = _Batch(builder, loop).of(loop.blocks[0].results[1 + stacked.index])
    return list_of(builder, batch) if batch and batch.rank == 4 else None


@lowers(DECODE_AND_RESIZE.name)
def lower_batch(out: Emitter, node: Node) -> list[Value]:
    return out.op(DECODE_AND_RESIZE, *node.inputs, **node.attrs)
