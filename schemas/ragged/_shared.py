from .. import Attr, Dim, Info, Limit, Shape

EQUALS = "TensorFlow 2.22"

STRING_BYTES = Limit("max_string_bytes", 2**31, "Bytes in all the strings of one output.")

SPLITS_TYPE = Attr("Tsplits", "type", "The type of the row splits.", default="int64")


def with_rows(rows: Dim, values: Info) -> Shape:
    """The shape of `values` with another first size."""
    return None if values.shape is None else (rows, *values.shape[1:])
