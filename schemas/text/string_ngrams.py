from .. import INDICES, Attr, Input, Limit, Op, Output
from ..ragged._shared import EQUALS, STRING_BYTES

NGRAM_WIDTH = Limit("max_ngram_width", 1024, "The width of an n-gram, and of its padding.")

STRING_NGRAMS = Op(
    name="StringNGrams",
    doc="""Joins each run of neighbouring tokens in a row.

    A row's n-grams come by width, in the order given, and then by position. As in TensorFlow, a
    batch without any token has no n-grams, although padding gives some to an empty row otherwise.
    """,
    inputs=(
        Input("data", "string", "The tokens of all rows.", rank=1),
        Input("data_splits", "Tsplits", "Where each row starts, then the token count.", rank=1),
    ),
    outputs=(
        Output("ngrams", "string", "The n-grams of all rows."),
        Output("ngrams_splits", "Tsplits", "Where each row starts, then the n-gram count."),
    ),
    types={"Tsplits": INDICES},
    attrs=(
        Attr("separator", "bytes", "What goes between tokens."),
        Attr("ngram_widths", "ints", "The numbers of tokens to join.", minimum=1),
        Attr("left_pad", "bytes", "The token that pads a row's start."),
        Attr("right_pad", "bytes", "The token that pads a row's end."),
        Attr("pad_width", "int", "Pads on each side, at most the width less 1. -1 is that most."),
        Attr("preserve_short_sequences", "bool", "Join a row whole if it is too short for any."),
    ),
    shapes=lambda call: [(None,), call["data_splits"].shape],
    equals=EQUALS,
    limits=(NGRAM_WIDTH, STRING_BYTES),
)
