"""Recognises the arithmetic of one step of an LSTM or a GRU, however its products are grouped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeAlias

import numpy as np

from ....schemas.nodes import Array
from ...graph import Node, Value

#: A sum of matrix products, as the weights of each factor. The key None holds the bias, as a row.
Affine: TypeAlias = dict[Value | None, Array]


@dataclass(frozen=True)
class Cell:
    op: str
    #: The step's input, and each state as its loop parameter and its next value.
    x: Value
    states: Sequence[tuple[Value, Value]]
    #: The kernel, the recurrent kernel and the two rows of biases.
    weights: Sequence[Array]


def _columns(node: Node, index: int, width: int) -> slice | None:
    if node.op == "Split" and (node.inputs[0].equals(1) or node.inputs[0].equals(-1)):
        size = width // len(node.outputs)
        return slice(index * size, (index + 1) * size)
    if node.op == "SplitV" and (node.inputs[2].equals(1) or node.inputs[2].equals(-1)):
        sizes = [y.info.dim(1) for y in node.outputs]
        ends = list(accumulate((size for size in sizes if isinstance(size, int)), initial=0))
        return slice(ends[index], ends[index + 1]) if len(ends) > len(sizes) else None
    if node.op != "StridedSlice" or not node.inputs[3].equals([1, 1]):
        return None
    begin, end, masks = node.inputs[1].constant, node.inputs[2].constant, node.attrs
    plain = not (masks["ellipsis_mask"] | masks["new_axis_mask"] | masks["shrink_axis_mask"])
    if begin is None or end is None or not (plain and masks["begin_mask"] & masks["end_mask"] & 1):
        return None
    return slice(
        None if masks["begin_mask"] & 2 else begin[1], None if masks["end_mask"] & 2 else end[1]
    )


def _affine(value: Value) -> Affine | None:
    if value.constant is not None:
        return {None: value.constant[None]} if value.rank == 1 else None
    if not (node := value.node) or value.rank != 2 or value.dtype != "float32":
        return None
    if node.op == "MatMul":
        factor, weights = node.inputs[0], node.inputs[1].constant
        transposed = node.attrs["transpose_a"] or node.attrs["transpose_b"]
        return None if weights is None or transposed else {factor: weights}
    if node.op in ("Add", "AddV2", "BiasAdd"):
        a, b = map(_affine, node.inputs)
        if not (a and b) or len({w.shape[1] for w in (*a.values(), *b.values())}) > 1:
            return None
        return {key: a.get(key, 0) + b.get(key, 0) for key in a | b}  # type: ignore[misc]
    whole = (
        _affine(node.inputs[node.op == "Split"])
        if node.op in ("Split", "SplitV", "StridedSlice")
        else None
    )
    columns = whole and _columns(node, value.index, next(iter(whole.values())).shape[1])
    return (
        {key: weights[:, columns] for key, weights in whole.items()} if whole and columns else None
    )


def _gate(value: Value, activation: str) -> Affine | None:
    node = value.made_by(activation)
    return _affine(node.inputs[0]) if node else None


def _pairs(value: Value, *ops: str) -> Iterator[tuple[Value, Value]]:
    """The inputs of a commutative node, in both orders."""
    if node := value.made_by(*ops):
        yield node.inputs[0], node.inputs[1]
        yield node.inputs[1], node.inputs[0]


def _weights(
    gates: Sequence[Affine], recurrent: Sequence[Affine], x: Value, h: Value
) -> list[Array] | None:
    """`recurrent` holds the terms in `h`, and the biases that count with them."""
    shapes = {
        (gate[x].shape, terms[h].shape)
        for gate, terms in zip(gates, recurrent, strict=True)
        if x in gate and h in terms
    }
    complete = all(x in gate and h in terms for gate, terms in zip(gates, recurrent, strict=True))
    if (
        not complete
        or len(shapes) > 1
        or any(gate.keys() - {x, h, None} for gate in (*gates, *recurrent))
    ):
        return None
    zeros = np.zeros((1, gates[0][x].shape[1]), np.float32)
    biases = [gate.get(None, zeros) for gate in gates]
    biases += [
        zeros if terms is gate else terms.get(None, zeros)
        for gate, terms in zip(gates, recurrent, strict=True)
    ]
    w, r = (np.hstack([gate[key] for gate in group]) for group, key in ((gates, x), (recurrent, h)))
    return [w, r, np.hstack(biases).reshape(2, -1)]


def _step_input(gate: Affine, h: Value) -> Value | None:
    return next((factor for factor in gate if factor not in (h, None)), None)


def match_lstm(h: Value, next_h: Value) -> Cell | None:
    """c' = f·c + i·g and h' = o·tanh(c')."""
    for output, squashed in _pairs(next_h, "Mul"):
        next_c = squashed.node.inputs[0] if squashed.node and squashed.made_by("Tanh") else None
        for kept, added in _pairs(next_c, "Add", "AddV2") if next_c else ():
            for forget, c in _pairs(kept, "Mul"):
                for admit, candidate in _pairs(added, "Mul"):
                    i, f, o = (_gate(gate, "Sigmoid") for gate in (admit, forget, output))
                    found = [i, f, _gate(candidate, "Tanh"), o]
                    gates = [gate for gate in found if gate]
                    x = _step_input(gates[0], h) if len(gates) == 4 else None
                    if x and next_c and (weights := _weights(gates, gates, x, h)):
                        return Cell("LSTM", x, [(h, next_h), (c, next_c)], weights)
    return None


def match_gru(h: Value, next_h: Value) -> Cell | None:
    """h' = z·h + (1 - z)·tanh(xW + r·hR), which is Keras's `reset_after`."""
    for kept, added in _pairs(next_h, "Add", "AddV2"):
        update = next((gate for gate, state in _pairs(kept, "Mul") if state is h), None)
        for complement, candidate in _pairs(added, "Mul") if update else ():
            rest, squash = complement.made_by("Sub"), candidate.made_by("Tanh")
            if not (
                update and rest and squash and rest.inputs[0].equals(1) and rest.inputs[1] is update
            ):
                continue
            for direct, gated in _pairs(squash.inputs[0], "Add", "AddV2"):
                for reset, remembered in _pairs(gated, "Mul"):
                    z, r = _gate(update, "Sigmoid"), _gate(reset, "Sigmoid")
                    new, old = _affine(direct), _affine(remembered)
                    x = _step_input(z, h) if z else None
                    if not (x and z and r and new and old) or h in new or x in old:
                        continue
                    if weights := _weights([z, r, new], [z, r, old], x, h):
                        return Cell("GRU", x, [(h, next_h)], weights)
    return None
