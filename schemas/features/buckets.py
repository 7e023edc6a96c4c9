from .. import INDICES, Attr, Input, Op, Output

_NUMBERS = ("float32", "float64", *INDICES)

BUCKETIZE = Op(
    name="Bucketize",
    doc="""Gives each number the count of the boundaries that are not above it.

    Integers are first rounded to float32. NaN is in the last bucket.
    """,
    inputs=(Input("input", "T", "The numbers."),),
    outputs=(Output("output", "int32", "The bucket of each."),),
    types={"T": _NUMBERS},
    attrs=(Attr("boundaries", "floats", "The boundaries, in ascending order."),),
    shapes=lambda call: [call["input"].shape],
    equals="TensorFlow 2.22",
)


def _declare(name: str, side: str) -> Op:
    return Op(
        name=name,
        doc=f"Finds the {side} place at which each value keeps its row sorted, by binary search.",
        inputs=(
            Input("sorted_inputs", "T", "Rows in ascending order.", rank=2),
            Input("values", "T", "The values to place in each row.", rank=2),
        ),
        outputs=(Output("output", "out_type", "The place of each value."),),
        types={"T": _NUMBERS, "out_type": INDICES},
        attrs=(Attr("out_type", "type", "The type of the places.", default="int32"),),
        shapes=lambda call: [call["values"].shape],
        equals="TensorFlow 2.22",
    )


UPPER_BOUND = _declare("UpperBound", "last")
LOWER_BOUND = _declare("LowerBound", "first")
