from dataclasses import replace
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, Tolerance
from ortops.cases.oracles import from_tensorflow
from ortops.schemas.nodes import Array
from ortops.schemas.recurrent.masked_rnn import MASKED_RNN

_ROUNDING = Tolerance("sums are ordered, and exponentials approximated, differently", 1e-5, 5e-6)


def _in_keras(
    x: Array,
    mask: Array,
    kernel: Array,
    recurrent_kernel: Array,
    bias: Array,
    *initial: Array,
    cell: str,
    sequence: str,
) -> list[Any]:
    import keras
    import tensorflow as tf

    layer = getattr(keras.layers, cell)(
        len(recurrent_kernel),
        return_sequences=True,
        return_state=True,
        unroll=True,
        zero_output_for_mask=sequence == "zeroed",
    )
    layer.build(x.shape)
    layer.set_weights([kernel, recurrent_kernel, bias.sum(0) if cell == "LSTM" else bias])
    counts = tf.constant(mask[:, : x.shape[1]]) if mask.size else None
    outputs, h, *c = from_tensorflow(
        layer(x, mask=counts, initial_state=[*map(tf.constant, initial)] or None)
    )
    last = None if sequence == "zeroed" else outputs[:, -1]
    return [outputs[:, :0] if sequence == "none" else outputs, last, h, *(c or [h[:, :0]])]


def _case(
    name: str,
    rng: np.random.Generator,
    cell: str,
    sequence: str,
    sizes: tuple[int, ...],
    masked: bool = True,
    started: bool = False,
) -> Case:
    batch, steps, features, units = sizes
    width = units * (4 if cell == "LSTM" else 3)
    shapes = [(features, width), (units, width), (2, width)]
    shapes += [(batch, units)] * started * (2 if cell == "LSTM" else 1)
    x = rng.normal(size=sizes[:3]).round(1).astype(np.float32)
    mask = rng.random((batch, steps + started)) < 0.7 if masked else np.zeros((0, 0), bool)
    rest = [
        (rng.normal(size=shape) / (1 + units**0.5)).round(2).astype(np.float32) for shape in shapes
    ]
    attrs = {"cell": cell, "sequence": sequence}
    return Case(name, MASKED_RNN, [x, mask, *rest], attrs, tolerance=_ROUNDING)


def _cases() -> list[Case]:
    rng = np.random.default_rng(0)
    base = _case("lstm_held", rng, "LSTM", "held", (1, 3, 1, 1))
    x, mask, kernel, recurrent, bias = base.inputs
    nothing = np.zeros((1, 1), np.float32)

    def variant(name: str, *inputs: Array, **fields: Any) -> Case:
        return replace(base, name=name, inputs=inputs, **fields)

    empty = "Keras refuses it"
    return [
        base,
        _case("gru_zeroed", rng, "GRU", "zeroed", (3, 4, 2, 5), started=True),
        _case("lstm_many_sequences", rng, "LSTM", "none", (151, 6, 7, 33), started=True),
        _case("gru_without_mask", rng, "GRU", "held", (70, 5, 20, 16), masked=False),
        variant("saturated", x * 1e30, mask, kernel, recurrent, bias),
        variant("nan", x * np.nan, mask | True, kernel, recurrent, bias),
        variant(
            "no_steps",
            x[:, :0],
            mask,
            kernel,
            recurrent,
            bias,
            differs=empty,
            outputs=[x[:, :0], *[nothing] * 3],
        ),
        variant(
            "no_sequences",
            x[:0],
            mask[:0],
            kernel,
            recurrent,
            bias,
            differs=empty,
            outputs=[x[:0], *[nothing[:0]] * 3],
        ),
        variant(
            "short_mask",
            x,
            mask[:, :2],
            kernel,
            recurrent,
            bias,
            error="mask must have the shape [1, 3], got [1, 2]",
        ),
        variant(
            "wrong_kernel",
            x,
            mask,
            bias,
            recurrent,
            bias,
            error="kernel must have the shape [1, 4], got [2, 4]",
        ),
        variant("one_state", *base.inputs, nothing, error="expected 0 or 2 initial states, got 1"),
    ]


def _draw(rng: np.random.Generator) -> Case:
    sizes = tuple(rng.integers(1, [9, 5, 6, 40]).tolist())
    cell, sequence = str(rng.choice(["LSTM", "GRU"])), str(rng.choice(["none", "held", "zeroed"]))
    return _case("random", rng, cell, sequence, sizes, rng.random() < 0.7, rng.random() < 0.5)


SUITE = Suite(MASKED_RNN, Oracle("Keras", _in_keras), _cases, _draw)
