from .. import Attr, Input, Op, Output

SPARSE_CROSS = Op(
    name="SparseCross",
    doc="""Crosses features: for each row, every combination of one value from each.

    The sparse features come first, then the dense ones. The last place in a combination varies
    fastest. A combination is either joined into a string or hashed. With `seeded` off this is
    TensorFlow's SparseCrossHashed, and with another `separator` its SparseCrossV2.

    A string is hashed by Fingerprint64 or SipHash. An integer is its own hash, except with `seeded`
    off, where the low 4 bytes are hashed if the feature is sparse or there is a `salt`.
    """,
    inputs=(
        Input(
            "features",
            "Feature",
            "The indices of each sparse matrix, sorted by row, then the values of each, then the "
            "dense shape of each; then the dense matrices.",
            variadic=True,
        ),
    ),
    outputs=(
        Output("output_indices", "int64", "Where each combination is."),
        Output("output_values", "out_type", "The combinations."),
        Output("output_shape", "int64", "The number of rows, and the length of the longest."),
    ),
    types={"Feature": ("int64", "string"), "out_type": ("int64", "string")},
    attrs=(
        Attr("N", "int", "The number of sparse features.", minimum=0),
        Attr(
            "order",
            "ints",
            "The number of the feature that takes each place in a combination. If it is empty, "
            "they keep their order.",
            default=(),
        ),
        Attr("out_type", "type", "int64 for hashes, or string for joined values."),
        Attr("num_buckets", "int", "The hashes' modulus. 0 means 2^63 - 1.", default=0, minimum=0),
        Attr("hash_key", "int", "The hash that each feature's is mixed into.", default=0),
        Attr("seeded", "bool", "Start from `hash_key`, not from the first feature.", default=True),
        Attr("salt", "ints", "Empty, or the two halves of a SipHash key.", default=()),
        Attr("separator", "bytes", "What goes between joined values.", default=b"_X_"),
    ),
    shapes=lambda call: [(None, 2), (None,), (2,)],
    equals="TensorFlow 2.22",
)
