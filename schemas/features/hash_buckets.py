from .. import Attr, Input, Op, Output


def _declare(name: str, argument: str, doc: str, *attrs: Attr) -> Op:
    return Op(
        name=name,
        doc=doc,
        inputs=(Input(argument, "string", "The strings."),),
        outputs=(Output("output", "int64", "Each string's hash modulo `num_buckets`."),),
        attrs=(Attr("num_buckets", "int", "The number of buckets.", minimum=1), *attrs),
        shapes=lambda call: [call[argument].shape],
        equals="TensorFlow 2.22",
    )


STRING_TO_HASH_BUCKET_FAST = _declare(
    "StringToHashBucketFast", "input", "Hashes strings into buckets with FarmHash's Fingerprint64."
)
STRING_TO_HASH_BUCKET_STRONG = _declare(
    "StringToHashBucketStrong",
    "input",
    "Hashes strings into buckets with SipHash-2-4 and a secret key.",
    Attr("key", "ints", "The two halves of the key."),
)
STRING_TO_HASH_BUCKET = _declare(
    "StringToHashBucket",
    "string_tensor",
    "Hashes strings into buckets with MurmurHash64A, as the oldest models do.",
)
