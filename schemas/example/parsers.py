from .. import INDICES, Attr, Call, Dim, Info, Input, Limit, Op, Output, Shape, add
from .features import SEQUENCE_PARSERS, Feature, features_of, outputs_of, packed_outputs_of

_VALUE_TYPES = ("float32", "int64", "string")

RECORD_BYTES = Limit("max_record_bytes", 2**31 - 1, "Bytes in one record, as in protobuf.")

_PACKED_OUTPUTS = Attr(
    "packed_outputs",
    "ints",
    "String outputs to give as PackStrings does with `terminated`, without making a string tensor. "
    "The data takes the output's place. The offsets and shape of each follow all other outputs.",
    default=(),
)

_FEATURES_DOC = """
    Values are float32, int64 or bytes, and a list of another kind than declared is an error.

    - A **sparse** feature gives indices, values, and a dense shape that ends with the longest row.
    - A **dense** feature must have exactly the values of its shape. Where it is missing it takes
      its default, which has that shape; an empty default makes it required.
"""
_VARLEN_DOC = """\
      A feature with no kind set counts as missing.
    - A dense feature whose shape starts with -1 has **variable length**: any multiple of the other
      sizes. Rows are padded to the longest with its default, which is one value.
"""
_RAGGED_DOC = """\
    - A **ragged** feature gives values and row splits.
"""
_LISTS_DOC = """
    Feature lists add an axis of steps. Dense ones are padded to the longest with zeros or empty
    strings, and are required unless `feature_list_dense_missing_assumed_empty` names them. A dense
    feature or step with no kind set counts as having no values.
"""
_WIRE_DOC = """
    Records mean what they mean to protobuf: numbers may be packed or not, concatenated records
    merge, the last of a repeated key wins, and unknown fields are skipped. The empty string is a
    record with no features. """
_LAZY_DOC = "The contents of features that are not asked for are not examined."
_STRICT_DOC = "The whole record must be valid, and its keys UTF-8, whichever features are read."


def _shape(feature: Feature, part: str, batch: tuple[Dim, ...] | None) -> Shape:
    steps = (None,) * feature.is_list
    rank = None if batch is None else len(batch) + len(steps) + 1
    match part:
        case "indices":
            return (None, rank)
        case "shape":
            return (rank,)
        case "lengths":
            return batch
        case "splits":
            return batch and (add(batch[0], 1),)
        case "values" if feature.layout in ("dense", "varlen"):
            sizes = (None if size == -1 else size for size in feature.shape)
            return None if batch is None else (*batch, *steps, *sizes)
    return (None,)


def _outputs(name: str, call: Call) -> list[Info]:
    batch, features = call["serialized"].shape, features_of(name, call.attrs)
    # For one record, TensorFlow's Example parser gives empty splits; the other gives a scalar.
    unbatched = batch == () and name not in SEQUENCE_PARSERS
    outputs = [
        Info(
            feature.output_type(part),
            (0,) if part == "splits" and unbatched else _shape(feature, part, batch),
        )
        for feature, part in outputs_of(features)
    ]
    for index in packed_outputs_of(features, call.attrs):
        outputs[index] = Info("uint8", (None,))
        outputs += [Info("int64", (None,))] * 2
    return outputs


def _attrs(prefix: str, things: str, ragged: bool) -> list[Attr]:
    def keys(layout: str) -> Attr:
        return Attr(f"{prefix}{layout}_keys", "strings", f"The {layout} {things}.", ())

    def types(name: str, doc: str, allowed: tuple[str, ...] = _VALUE_TYPES) -> Attr:
        return Attr(prefix + name, "types", doc, (), allowed)

    shapes_doc = f"The shape of each {'step' if prefix == 'feature_list_' else 'one'}."
    attrs = [
        keys("sparse"),
        types("sparse_types", "The type of each."),
        keys("dense"),
        types("dense_types", "The type of each."),
        Attr(f"{prefix}dense_shapes", "shapes", shapes_doc, ()),
    ]
    if ragged:
        attrs += [
            keys("ragged"),
            types("ragged_value_types", "The type of each one's values."),
            types("ragged_split_types", "The type of each one's splits.", INDICES),
        ]
    return attrs


def _parser(name: str, summary: str, rank: int | tuple[int, ...], outputs: str) -> Op:
    ragged = name.endswith("V2")
    if name in SEQUENCE_PARSERS:
        doc = _FEATURES_DOC + _RAGGED_DOC * ragged + _LISTS_DOC
        attrs = [
            *_attrs("context_", "context features", ragged),
            *_attrs("feature_list_", "feature lists", ragged),
            Attr(
                "feature_list_dense_missing_assumed_empty",
                "strings",
                "The dense feature lists that a record may leave out.",
                (),
            ),
        ]
    else:
        doc = _FEATURES_DOC + _VARLEN_DOC + _RAGGED_DOC * ragged
        attrs = _attrs("", "features", ragged)
    checking = _STRICT_DOC if name == "ParseSingleSequenceExample" else _LAZY_DOC
    return Op(
        name=name,
        doc=f"{summary}\n{doc}{_WIRE_DOC}{checking}",
        inputs=(
            Input("serialized", "string", "The records.", rank, binary=True),
            Input("names", "string", "Empty, or a name for each record, for errors.", (0, 1)),
            Input("dense_defaults", "Values", "One for each dense feature.", variadic=True),
        ),
        outputs=(Output("outputs", "Parsed", outputs, variadic=True),),
        types={"Values": _VALUE_TYPES, "Parsed": (*_VALUE_TYPES, "int32", "uint8")},
        attrs=(*attrs, _PACKED_OUTPUTS),
        shapes=lambda call: [output.shape for output in _outputs(name, call)],
        variadic_types=lambda call: [output.dtype for output in _outputs(name, call)],
        equals="TensorFlow 2.22",
        limits=(RECORD_BYTES,),
    )


_OUTPUTS = "All sparse indices, then all sparse values, sparse shapes and dense values"
_CONTEXT = f"For the context: {_OUTPUTS.lower()}"

PARSE_EXAMPLE = _parser("ParseExample", "Parses a batch of tf.Examples.", 1, f"{_OUTPUTS}.")
PARSE_SINGLE_EXAMPLE = _parser(
    "ParseSingleExample", "Parses one tf.Example, with no batch axis.", 0, f"{_OUTPUTS}."
)
PARSE_EXAMPLE_V2 = _parser(
    "ParseExampleV2",
    "Parses one tf.Example or a batch, with ragged features.",
    (0, 1),
    f"{_OUTPUTS}, then ragged values and row splits. For a scalar record the splits are empty.",
)
PARSE_SEQUENCE_EXAMPLE = _parser(
    "ParseSequenceExample",
    "Parses a batch of tf.SequenceExamples.",
    1,
    f"{_CONTEXT}. Then the same for the feature lists, and the lengths of the dense ones.",
)
PARSE_SINGLE_SEQUENCE_EXAMPLE = _parser(
    "ParseSingleSequenceExample",
    "Parses one tf.SequenceExample, with no batch axis.",
    0,
    f"{_CONTEXT}. Then the same for the feature lists.",
)
PARSE_SEQUENCE_EXAMPLE_V2 = _parser(
    "ParseSequenceExampleV2",
    "Parses one tf.SequenceExample or a batch, with ragged features.",
    (0, 1),
    f"{_CONTEXT}, then ragged values and row splits. For the feature lists: sparse indices, values "
    "and shapes, dense values and lengths, and ragged values, outer splits and inner splits. "
    "For a scalar record the row splits and outer splits are the scalar 0.",
)
