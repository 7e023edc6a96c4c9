"""Replaces a loop around a recurrent cell by one node, with or without a mask.

ONNX knows only a length for each sequence. A masked step keeps the state, so moving each
sequence's unmasked steps to its front gives the same states for any mask.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ...emitter import Emitter
from ...graph import Block, Node, Value
from ...registry import fuses
from ..subgraphs import choose
from .cells import Cell, match_gru, match_lstm

#: What an output of the loop is: a final state by its number; the last output, which is zeros for
#: a sequence without steps; or all outputs, with masked steps repeating the last or being zeros.
Role: TypeAlias = int | Literal["last", "held", "zeroed"]


@dataclass(frozen=True)
class _Layer:
    cell: Cell
    #: Time-major, as [steps, batch, features] and [steps, batch, 1].
    inputs: Value
    mask: Value | None
    initial: list[Value]
    roles: dict[Value, Role]


def _is_zeros(value: Value) -> bool:
    fill = value.made_by("Fill")
    return (
        fill.inputs[1].equals(0)
        if fill
        else value.constant is not None and not value.constant.any()
    )


def _sequence_behind(body: Block, step: Value) -> Value | None:
    """The outer tensor that the loop reads one row of in each iteration."""
    read = step.made_by("GatherV2")
    if not (read and read.inputs[2].equals(0)) or body.holds(read.inputs[0]):
        return None
    cast = read.inputs[1].made_by("Cast")
    index = cast.inputs[0] if cast else read.inputs[1]
    return read.inputs[0] if index is body.parameters[0] and read.inputs[0].rank == 3 else None


def _unmasked(value: Value) -> tuple[Value | None, Value, Value | None]:
    """The mask, the value for a step that counts, and the value for one that does not."""
    select = value.made_by("SelectV2")
    if not select:
        return None, value, None
    tile = select.inputs[0].made_by("Tile")
    widened = tile is not None and (tile.inputs[1].elements or (0,))[0] == 1
    return tile.inputs[0] if tile and widened else select.inputs[0], *select.inputs[1:]  # type: ignore[return-value]


def _recognise(out: Emitter, loop: Node) -> _Layer | None:
    (body,) = loop.blocks
    trip_count, condition, *starts = loop.inputs
    parameters, results = body.parameters[1:], body.results[1:]
    if body.effects or not (condition.equals(True) and body.results[0].equals(True)):
        return None
    steps = {p: _unmasked(result) for p, result in zip(parameters, results, strict=False)}
    cells = (match(p, new) for p, (_, new, _) in steps.items() for match in (match_lstm, match_gru))
    if not (cell := next(filter(None, cells), None)):
        return None
    (h, next_h), states = cell.states[0], [state for state, _ in cell.states]
    flag = steps[h][0]
    if any(steps.get(state) != (flag, new, flag and state) for state, new in cell.states):
        return None
    inputs, mask = _sequence_behind(body, cell.x), flag and _sequence_behind(body, flag)
    if not inputs or trip_count.elements != (inputs.info.dim(0),):
        return None
    if flag and not (mask and mask.info.dim(2) == 1):
        return None

    initial = dict(zip(parameters, starts, strict=True))
    echoes = [p for p in parameters if steps[p] == (flag, next_h, p) and _is_zeros(initial[p])]
    roles: dict[Value, Role] = {}
    for output in (y for y in loop.outputs if y in out.live):
        step_flag, new, skipped = _unmasked(results[output.index])
        is_carried = output.index < len(parameters)
        if is_carried and parameters[output.index] in states:
            roles[output] = states.index(parameters[output.index])
        elif (step_flag, new) != (flag, next_h):
            return None
        elif not flag or skipped in echoes:
            roles[output] = "last" if is_carried else "held"
        elif skipped and _is_zeros(skipped) and not is_carried:
            roles[output] = "zeroed"
        else:
            return None
    return _Layer(cell, inputs, mask, [initial[state] for state in states], roles)


def _is_prefix(mask: Value) -> bool:
    """Whether it is the transpose of `tf.sequence_mask`, whose true steps come first already."""
    transpose = mask.made_by("Transpose")
    column = (
        transpose.inputs[0].made_by("ExpandDims")
        if transpose and transpose.inputs[1].equals([1, 0, 2])
        else None
    )
    less = column.inputs[0].made_by("Less") if column and column.inputs[1].equals(-1) else None
    steps = less.inputs[0].made_by("Range") if less and less.inputs[1].info.dim(-1) == 1 else None
    return steps is not None and steps.inputs[2].equals(1)


def _pick_steps(out: Emitter, sequences: Value, steps: Value, width: int) -> Value:
    return out.onnx("GatherElements", sequences, out.onnx("Expand", steps, [1, 1, width]), axis=0)


def _results(out: Emitter, layer: _Layer) -> Iterator[Value]:
    cell, inputs, flags, lengths = layer.cell, layer.inputs, None, None
    features, units = cell.weights[0].shape[2], cell.weights[1].shape[2]
    if layer.mask:
        step_count = out.onnx("Shape", inputs, start=0, end=1)
        flags = out.cast(layer.mask, "int32")
        if layer.mask.info.dim(0) != inputs.info.dim(0):
            flags = out.onnx(
                "Gather",
                flags,
                out.onnx("Range", np.int64(0), out.onnx("Squeeze", step_count), np.int64(1)),
            )
        lengths = out.onnx("ReduceSum", flags, [0, 2], keepdims=0)
        if not _is_prefix(layer.mask):
            _, order = out.onnx_all("TopK", [flags, step_count], 2, axis=0)
            inputs = _pick_steps(out, inputs, order, features)
    starts = [None if _is_zeros(x) else out.onnx("Unsqueeze", x, [0]) for x in layer.initial]
    options = {"linear_before_reset": 1} if cell.op == "GRU" else {}
    outputs, *finals = out.onnx_all(
        cell.op,
        [inputs, *cell.weights, lengths, *starts],
        1 + len(starts),
        "",
        hidden_size=units,
        **options,
    )

    for role in layer.roles.values():
        if role in ("held", "zeroed"):
            result = out.onnx("Squeeze", outputs, [1])
            if flags:
                # Row 0 is zeros, and row n is the output of the nth step that counts.
                rows = out.onnx("CumSum", flags, np.int64(0))
                rows = out.onnx("Mul", rows, flags) if role == "zeroed" else rows
                result = _pick_steps(out, out.onnx("Pad", result, [1, 0], None, [0]), rows, units)
        else:
            result = out.onnx("Squeeze", finals[role if isinstance(role, int) else 0], [0])
            if isinstance(role, int) and lengths and starts[role]:
                stepped = out.onnx("Unsqueeze", out.cast(lengths, "bool"), [1])
                result = out.onnx("Where", stepped, result, layer.initial[role])
        yield result


def _results_without_steps(out: Emitter, layer: _Layer) -> Iterator[Value]:
    units = layer.cell.weights[1].shape[2]
    for role in layer.roles.values():
        if isinstance(role, int):
            yield layer.initial[role]
        else:
            sizes = out.onnx("Shape", layer.inputs, start=int(role == "last"), end=2)
            yield out.onnx("Expand", np.float32(0), out.onnx("Concat", sizes, [units], axis=0))


@fuses("Loop")
def fuse_recurrent_layer(out: Emitter, loop: Node) -> list[Value] | None:
    if not (layer := _recognise(out, loop)):
        return None
    # ONNX Runtime's recurrent kernels abort the process on an empty batch.
    has_steps = out.cast(out.onnx("Size", layer.inputs), "bool")
    branches = _results(out, layer), _results_without_steps(out, layer)
    results = choose(out, has_steps, *branches, [value.info for value in layer.roles])
    for value, result in zip(layer.roles, results, strict=True):
        out.bind(value, result)
    return []
