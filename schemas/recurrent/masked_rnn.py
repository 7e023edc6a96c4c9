from .. import Attr, Call, Input, Op, Output, Shape


def _shapes(call: Call) -> list[Shape]:
    batch, units = call["x"].dim(0), call["recurrent_kernel"].dim(0)
    steps = 0 if call.attrs["sequence"] == "none" else call["x"].dim(1)
    carried = units if call.attrs["cell"] == "LSTM" else 0
    return [(batch, steps, units), (batch, units), (batch, units), (batch, carried)]


MASKED_RNN = Op(
    name="MaskedRNN",
    doc="""An LSTM or GRU layer as Keras computes it, with any mask over its steps.

    A masked step leaves the state as it is. ONNX's own recurrent ops know only a length for each
    sequence, and ONNX Runtime's kernels for them abort the process on an empty batch.

    Let `a = x @ kernel + bias[0]` and `b = h @ recurrent_kernel + bias[1]`, each split by gate.

    - LSTM, with the gates `i, f, g, o` of `a + b`: `c = sigmoid(f) * c + sigmoid(i) * tanh(g)`
      and `h = sigmoid(o) * tanh(c)`.
    - GRU, with the gates `z, r, n`: `z = sigmoid(a.z + b.z)`, `r = sigmoid(a.r + b.r)` and
      `h = z * h + (1 - z) * tanh(a.n + r * b.n)`. This is Keras's `reset_after=True`.
    """,
    inputs=(
        Input("x", "float32", "`[batch, steps, features]`.", rank=3),
        Input(
            "mask",
            "bool",
            "`[batch, steps]` or wider, true for the steps that count. `[0, 0]` counts all.",
            rank=2,
        ),
        Input("kernel", "float32", "`[features, gates * units]`.", rank=2),
        Input("recurrent_kernel", "float32", "`[units, gates * units]`.", rank=2),
        Input("bias", "float32", "`[2, gates * units]`.", rank=2),
        Input(
            "initial",
            "float32",
            "`h`, and `c` for an LSTM, each `[batch, units]`. Without them, zeros.",
            rank=2,
            variadic=True,
        ),
    ),
    outputs=(
        Output("outputs", "float32", "`[batch, steps, units]`: `h` after each step."),
        Output("last", "float32", "`h` after the last step that counts, or zeros if none does."),
        Output("h", "float32", "The final `h`."),
        Output("c", "float32", "The final `c`. It has no columns for a GRU."),
    ),
    attrs=(
        Attr("cell", "string", "The kind of layer.", allowed=("LSTM", "GRU")),
        Attr(
            "sequence",
            "string",
            "What `outputs` has for a masked step: the output before it (`held`), or zeros "
            "(`zeroed`). With `none`, it has no steps at all.",
            default="none",
            allowed=("none", "held", "zeroed"),
        ),
    ),
    shapes=_shapes,
    equals="Keras 3, to within rounding",
    tensorflow=False,
)
