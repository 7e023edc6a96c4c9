"""Protobuf classes for tf.Example and tf.SequenceExample, made without TensorFlow.

They live in a descriptor pool of their own, so TensorFlow's can be loaded beside them.
"""

from collections.abc import Iterable
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto
_SCALARS = {
    "bytes": _Field.TYPE_BYTES,
    "float": _Field.TYPE_FLOAT,
    "int64": _Field.TYPE_INT64,
    "string": _Field.TYPE_STRING,
}

#: The field of a Feature that holds values of each element type.
LIST_FIELDS = {"string": "bytes_list", "float32": "float_list", "int64": "int64_list"}

# Fields are numbered from 1, in order. A type that ends in "[]" is repeated.
_MESSAGES = {
    "BytesList": {"value": "bytes[]"},
    "FloatList": {"value": "float[]"},
    "Int64List": {"value": "int64[]"},
    "Feature": {"bytes_list": "BytesList", "float_list": "FloatList", "int64_list": "Int64List"},
    "FeatureList": {"feature": "Feature[]"},
    "Features": {"feature": "FeatureEntry[]"},
    "Features.FeatureEntry": {"key": "string", "value": "Feature"},
    "FeatureLists": {"feature_list": "FeatureListEntry[]"},
    "FeatureLists.FeatureListEntry": {"key": "string", "value": "FeatureList"},
    "Example": {"features": "Features"},
    "SequenceExample": {"context": "Features", "feature_lists": "FeatureLists"},
    "Entry": {"key": "bytes", "value": "bytes[]"},
    "Entries": {"entry": "Entry[]"},
    "ExampleOutline": {"features": "Entries"},
    "SequenceOutline": {"features": "Entries", "feature_lists": "Entries"},
}


def _describe() -> descriptor_pb2.FileDescriptorProto:
    file = descriptor_pb2.FileDescriptorProto(
        name="example.proto", package="tensorflow", syntax="proto3"
    )
    messages: dict[str, descriptor_pb2.DescriptorProto] = {}
    for path, fields in _MESSAGES.items():
        parent, _, name = path.rpartition(".")
        message = (messages[parent].nested_type if parent else file.message_type).add(name=name)
        messages[path] = message
        if parent:
            message.options.map_entry = True
        for number, (field_name, declared) in enumerate(fields.items(), 1):
            kind = declared.removesuffix("[]")
            message.field.add(
                name=field_name,
                number=number,
                label=_Field.LABEL_OPTIONAL if kind == declared else _Field.LABEL_REPEATED,
                type=_SCALARS.get(kind, _Field.TYPE_MESSAGE),
                type_name=None if kind in _SCALARS else kind,
            )
    messages["Feature"].oneof_decl.add(name="kind")
    for field in messages["Feature"].field:
        field.oneof_index = 0
    return file


_POOL = descriptor_pool.DescriptorPool()
_POOL.Add(_describe())


def _message_class(name: str) -> Any:
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"tensorflow.{name}"))


Example = _message_class("Example")
SequenceExample = _message_class("SequenceExample")
Feature = _message_class("Feature")
FeatureList = _message_class("FeatureList")

#: The same records with their maps as lists of entries, whose values are left serialized.
ExampleOutline = _message_class("ExampleOutline")
SequenceOutline = _message_class("SequenceOutline")

_Features, _BytesList = _message_class("Features"), _message_class("BytesList")


def serialize_example(features: Iterable[tuple[str, Any]]) -> bytes:
    """An Example of these keys and `Feature` messages, in this order, which a map would lose."""
    entries = b"".join(_Features(feature={key: x}).SerializeToString() for key, x in features)
    # On the wire, a message in field 1 is the same as bytes in field 1.
    return bytes(_BytesList(value=[entries]).SerializeToString())
