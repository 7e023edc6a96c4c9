"""The features that a converted model reads from its records."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from onnx import ModelProto, NodeProto, TensorProto

from ortops.schemas import DOMAIN, builtin_ops, nodes
from ortops.schemas.example.features import PARSERS, Feature, features_of
from ortops.schemas.graphs import all_graphs


class ParsedFeature(NamedTuple):
    feature: Feature
    #: The tensor that holds its values.
    values: str
    #: Its default, if that is a constant.
    default: TensorProto | None

    @property
    def required(self) -> bool:
        if self.feature.layout != "dense":
            return False
        if self.feature.is_list:
            return not self.feature.allow_missing
        return self.default is not None and 0 in self.default.dims


def constants_of(model: ModelProto) -> dict[str, TensorProto]:
    return {
        tensor.name: tensor for graph in all_graphs(model.graph) for tensor in graph.initializer
    }


def parsed_features(
    readers: Iterable[NodeProto], constants: Mapping[str, TensorProto]
) -> list[ParsedFeature]:
    """Those of every parser among `readers`, by key, with the feature lists last."""
    found = []
    for node in readers:
        if node.domain == DOMAIN and node.op_type in PARSERS:
            attrs = nodes.read_attrs(builtin_ops()[node.op_type], node.attribute)
            for feature in features_of(node.op_type, attrs):
                position = feature.default_input
                default = None if position is None else constants.get(node.input[position])
                values = node.output[feature.outputs["values"]]
                found.append(ParsedFeature(feature, values, default))
    return sorted(found, key=lambda parsed: (parsed.feature.is_list, parsed.feature.key))
