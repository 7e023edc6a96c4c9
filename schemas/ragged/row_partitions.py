from .. import INDICES, TENSOR_TYPES, Call, Input, Op, Output, Shape, add
from ._shared import EQUALS, SPLITS_TYPE, STRING_BYTES, with_rows


def _splits_shapes(call: Call) -> list[Shape]:
    count = call["num_segments"].value
    return [(add(count[0], 1) if count else None,)]


REPEAT_ROWS = Op(
    name="RepeatRows",
    doc="""Repeats each row of a tensor, as `tf.repeat(data, repeats, axis=0)` does.

    Time and memory go with the result. TensorFlow's expansion tiles every row to the longest.
    """,
    inputs=(
        Input("data", "T", "The rows."),
        Input("repeats", "Trepeats", "A count for each row, or for all. Below 0 is 0.", (0, 1)),
    ),
    outputs=(Output("output", "T", "The repeated rows."),),
    types={"T": TENSOR_TYPES, "Trepeats": INDICES},
    shapes=lambda call: [with_rows(None, call["data"])],
    equals=EQUALS,
    tensorflow=False,
    limits=(STRING_BYTES,),
)

ROW_SPLITS_TO_SEGMENT_IDS = Op(
    name="RowSplitsToSegmentIds",
    doc="""Gives the row of each value, as `tf.ragged.row_splits_to_segment_ids` does.

    Row `i` is named `splits[i + 1] - splits[i]` times, or never if that is below 0.
    """,
    inputs=(Input("splits", "T", "Where each row starts, then where the last one ends.", 1),),
    outputs=(Output("segment_ids", "T", "The row of each value."),),
    types={"T": INDICES},
    shapes=lambda call: [(None,)],
    equals=EQUALS,
    tensorflow=False,
)

SEGMENT_IDS_TO_ROW_SPLITS = Op(
    name="SegmentIdsToRowSplits",
    doc="""Counts the values of each row, as `tf.ragged.segment_ids_to_row_splits` does.

    The ids may come in any order. Those from `num_segments` on are left out, and a negative one is
    an error.
    """,
    inputs=(
        Input("segment_ids", "Tids", "The row of each value.", rank=1),
        Input("num_segments", "Tcount", "The number of rows.", rank=0),
    ),
    outputs=(Output("splits", "Tsplits", "Where each row starts, then the value count."),),
    types={"Tids": INDICES, "Tcount": INDICES, "Tsplits": INDICES},
    attrs=(SPLITS_TYPE,),
    shapes=_splits_shapes,
    equals=EQUALS,
    tensorflow=False,
)
