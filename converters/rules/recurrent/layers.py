"""Replaces a loop around a recurrent cell by one node, with or without a mask."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ....schemas.recurrent.masked_rnn import MASKED_RNN
from ...control_flow import UNBOUNDED
from ...emitter import Emitter
from ...graph import Block, Node, Value
from ...registry import fuses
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


def _batch_major(out: Emitter, sequences: Value) -> Value:
    """Undoes Keras's transposition, which it follows by a reversal in a backward layer."""
    if (turn := sequences.made_by("ReverseV2")) and turn.inputs[1].equals([0]):
        return out.onnx("Slice", _batch_major(out, turn.inputs[0]), [-1], [-UNBOUNDED], [1], [-1])
    if (swap := sequences.made_by("Transpose")) and swap.inputs[1].equals([1, 0, 2]):
        return swap.inputs[0]
    return out.onnx("Transpose", sequences, perm=[1, 0, 2])


@fuses("Loop")
def fuse_recurrent_layer(out: Emitter, loop: Node) -> list[Value] | None:
    layer = _recognise(out, loop)
    sequences = {"held", "zeroed"}.intersection(layer.roles.values()) if layer else set()
    if not layer or len(sequences) > 1:
        return None
    mask = out.constant(np.zeros((0, 0), bool))
    if layer.mask:
        column = _batch_major(out, layer.mask)
        added = column.made_by("ExpandDims")
        mask = (
            added.inputs[0]
            if added and added.inputs[1].equals(-1)
            else out.onnx("Squeeze", column, [2])
        )
    outputs, last, *finals = out.op(
        MASKED_RNN,
        _batch_major(out, layer.inputs),
        mask,
        *layer.cell.weights,
        *([] if all(map(_is_zeros, layer.initial)) else layer.initial),
        cell=layer.cell.op,
        sequence=sequences.pop() if sequences else "none",
    )
    for value, role in layer.roles.items():
        if role in ("held", "zeroed"):
            out.bind(value, out.onnx("Transpose", outputs, perm=[1, 0, 2]))
        else:
            out.bind(value, finals[role] if isinstance(role, int) else last)
    return []
