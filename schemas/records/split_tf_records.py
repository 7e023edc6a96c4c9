from .. import Input, Op, Output
from ..example.parsers import RECORD_BYTES

#: What a TFRecord file holds around each record: its length and two checksums.
HEADER_BYTES, FRAMING_BYTES = 12, 16

SPLIT_TF_RECORDS = Op(
    name="SplitTFRecords",
    doc="""Takes the records out of a piece of a TFRecord file, and verifies their checksums.

    The piece starts at a record and may end anywhere. A record that it holds only a part of is left
    out, so the next piece starts after `len(data) + 16 * (len(offsets) - 1)` bytes. The outputs are
    packed strings, which the parsers read in place. `ortops run` reads files with this op.
    """,
    inputs=(
        Input("piece", "uint8", "Bytes of the file, uncompressed.", rank=1),
        Input("first_record", "int64", "The number that errors give the first record.", rank=0),
        Input("first_byte", "int64", "The position that errors give the first byte.", rank=0),
    ),
    outputs=(
        Output("data", "uint8", "The bytes of all whole records."),
        Output("offsets", "int64", "Where each record starts, then the byte count."),
    ),
    shapes=lambda call: [(None,), (None,)],
    equals="TensorFlow 2.22's `TFRecordDataset`",
    tensorflow=False,
    limits=(RECORD_BYTES,),
)
