import numpy as np

from ortops.python_ops import Array, check_output_size, implements, require
from ortops.schemas.recurrent.masked_rnn import MASKED_RNN


def _sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def _require_shape(name: str, array: Array, *shape: int) -> None:
    message = f"{name} must have the shape {list(shape)}, got {list(array.shape)}"
    require(array.shape == shape, message)


@implements(MASKED_RNN)
def masked_rnn(
    x: Array,
    mask: Array,
    kernel: Array,
    recurrent_kernel: Array,
    bias: Array,
    *initial: Array,
    cell: str,
    sequence: str,
) -> list[Array]:
    (batch, steps, features), units = x.shape, len(recurrent_kernel)
    gates, state_count = (4, 2) if cell == "LSTM" else (3, 1)
    _require_shape("recurrent_kernel", recurrent_kernel, units, gates * units)
    _require_shape("kernel", kernel, features, gates * units)
    _require_shape("bias", bias, 2, gates * units)
    require(units > 0 and features > 0, "a layer needs at least one unit and one feature")
    if mask.shape != (0, 0):
        _require_shape("mask", mask, batch, max(steps, mask.shape[1]))
    require(
        len(initial) in (0, state_count),
        f"expected 0 or {state_count} initial states, got {len(initial)}",
    )
    for state in initial:
        _require_shape("initial", state, batch, units)

    shape = (batch, 0 if sequence == "none" else steps, units)
    check_output_size(np.float32, shape)
    check_output_size(np.float32, (batch, units))
    outputs, last = np.zeros(shape, np.float32), np.zeros((batch, units), np.float32)
    h, c = (initial[0], initial[-1]) if initial else (last, last)
    for step in range(steps if batch else 0):
        a, b = x[:, step] @ kernel + bias[0], h @ recurrent_kernel + bias[1]
        if cell == "LSTM":
            i, f, g, o = np.split(a + b, 4, axis=1)
            new_c = _sigmoid(f) * c + _sigmoid(i) * np.tanh(g)
            new_h = _sigmoid(o) * np.tanh(new_c)
        else:
            z, r, _ = np.split(_sigmoid(a + b), 3, axis=1)
            new_h = new_c = z * h + (1 - z) * np.tanh(a[:, -units:] + r * b[:, -units:])
        counts = mask[:, step, None] if mask.size else np.True_
        h, c, last = (np.where(counts, *pair) for pair in ((new_h, h), (new_c, c), (new_h, last)))
        if sequence != "none":
            outputs[:, step] = last if sequence == "held" else np.where(counts, last, 0)
    return [outputs, last, h, c if cell == "LSTM" else c[:, :0]]
