from .. import Input, Limit, Op, Output

JSON_DEPTH = Limit("max_json_depth", 100, "Objects and arrays inside each other.")

DECODE_JSON_EXAMPLE = Op(
    name="DecodeJSONExample",
    doc="""Turns tf.Examples written as JSON into serialized ones.

    The mapping is proto3's:

    - Fields are named `int64List` or `int64_list`, and so on. An unknown field is an error, as is
      a key that comes twice in one map, or a feature with two lists.
    - Numbers are decimal, and may be in quotes. `"NaN"`, `"Infinity"` and `"-Infinity"` must be.
    - Bytes are base64, in either alphabet, with or without padding.
    - A field that is `null` is absent.

    As in TensorFlow, a single value stands for a list of one, nested lists are flattened, and a
    `null` in a list is zero or empty. The text must be standard JSON in UTF-8. Features are written
    in the order in which they come.
    """,
    inputs=(Input("json_examples", "string", "A JSON object for each Example.", binary=True),),
    outputs=(Output("binary_examples", "string", "The serialized Examples, in the same shape."),),
    shapes=lambda call: [call["json_examples"].shape],
    equals="TensorFlow 2.22",
    limits=(JSON_DEPTH,),
)
