from .. import INDICES, TENSOR_TYPES, Attr, Input, Op, Output


def _declare(name: str, doc: str, *more: Output) -> Op:
    return Op(
        name=name,
        doc=f"""{doc}

        They keep the order in which they first occur. Every NaN is distinct, and -0 equals 0.
        """,
        inputs=(Input("x", "T", "The values.", rank=1),),
        outputs=(
            Output("y", "T", "The distinct values."),
            Output("idx", "out_idx", "Where each value of `x` is in `y`."),
            *more,
        ),
        types={"T": TENSOR_TYPES, "out_idx": INDICES},
        attrs=(Attr("out_idx", "type", "The type of the integer outputs.", default="int32"),),
        shapes=lambda call: [(None,), call["x"].shape, *[(None,)] * len(more)],
        equals="TensorFlow 2.22",
    )


UNIQUE = _declare("Unique", "Finds the distinct values of a vector.")
UNIQUE_WITH_COUNTS = _declare(
    "UniqueWithCounts",
    "Finds and counts the distinct values of a vector.",
    Output("count", "out_idx", "How often each occurs."),
)
