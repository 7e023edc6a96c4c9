from .. import Attr, Input, Op, Output

FALLBACKS = ("hash", "modulo", "identity")

LOOKUP_TABLE_FIND = Op(
    name="LookupTableFind",
    doc="""Looks keys up in a fixed table, and spreads unknown keys over out-of-vocabulary buckets.

    The table is a finished hash index held in a tensor. Loading a model therefore builds nothing,
    and any number of nodes, inside loops too, share one copy. `ortops.schemas.tables` writes and
    reads it. All its numbers are little-endian:

    | Part | Bytes | Meaning |
    | --- | --- | --- |
    | chain count | 4 | `n`, at least 1 |
    | length width | 2 | Bytes in a key's length, from 1 to 4 |
    | value width | 2 | Bytes in a value, from 1 to 8 |
    | starts | 4 (`n` + 1) | Where each chain starts among the entries, then where the last ends |
    | entries | | For each: the key's length, its signed value, the key |
    | padding | 8 | Zeros |

    A key is in chain `Fingerprint64(key) * n >> 64`, with FarmHash's `Fingerprint64`. An integer
    key is its 8 bytes as an int64. For values of another type, look up positions and gather.

    Like weights, a table has no checksum. Damage to it is refused or changes the results, and
    never causes a read outside it.
    """,
    inputs=(
        Input("keys", "Key", "The keys to look up."),
        Input("table", "uint8", "The table.", rank=1),
    ),
    outputs=(Output("values", "int64", "The value of each key."),),
    types={"Key": ("string", "int32", "int64")},
    attrs=(
        Attr("default_value", "int", "The value of an unknown key.", default=-1),
        Attr("num_oov_buckets", "int", "The buckets for unknown keys.", default=0, minimum=0),
        Attr(
            "fallback",
            "string",
            "What an unknown key gives if there are buckets. `hash`: `default_value` plus what "
            "StringToHashBucketFast gives for the key, or for an integer's decimal form. `modulo`: "
            "`default_value` plus the integer's remainder, from 0 up. `identity`: the integer "
            "itself if it is the number of a bucket, else `default_value`. Strings are always "
            "hashed.",
            default="hash",
            allowed=FALLBACKS,
        ),
    ),
    shapes=lambda call: [call["keys"].shape],
    equals="TensorFlow 2.22",
    tensorflow=False,
)
