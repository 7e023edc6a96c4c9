from .. import Attr, Call, Input, Op, Output, Shape
from ._limits import INDEXED_ELEMENTS


def _shapes(call: Call) -> list[Shape]:
    rows, shape = call.attrs["count"] or None, call["x"].shape
    return [(rows, None if shape is None else len(shape)), (rows,)]


RANDOM_CHOICE_WITH_MASK = Op(
    name="RandomChoiceWithMask",
    doc="""Chooses true elements of a mask uniformly, without replacement and in random order.

    The contract is Ascend's; the order is not. With a seed, each load of a model repeats the same
    sequence of results, on both backends and every machine:

    1. The node has a SplitMix64 generator. Its state starts as `seed2` XOR the first output of a
       SplitMix64 whose state is `seed`.
    2. Each call takes one output from it, as the state of a SplitMix64 of its own.
    3. In the row-major list of the `z` true positions, entry `i` is swapped with entry
       `i + below(z - i)`, for `i` from 0 until enough are chosen.
    4. `below(n)` multiplies the high 32 bits of an output by `n` and returns the high 32 bits of
       the product. It draws again while the low 32 bits are less than `2**32 % n`.
    """,
    inputs=(Input("x", "bool", "The mask.", rank=(1, 2, 3, 4, 5)),),
    outputs=(
        Output("y", "int32", "`[count, rank]`: the chosen coordinates, then rows of zeros."),
        Output("mask", "bool", "`[count]`: true for the rows of `y` that were chosen."),
    ),
    attrs=(
        Attr("count", "int", "The rows to return. 0 returns all true elements.", 0, minimum=0),
        Attr("seed", "int", "If both seeds are 0, the sequence is unpredictable.", default=0),
        Attr("seed2", "int", "A second seed.", default=0),
    ),
    shapes=_shapes,
    stateful=True,
    limits=(INDEXED_ELEMENTS,),
)
