"""Lets EncodeFeatures read packed graph inputs, which spares making a string of each key."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .declaration import DOMAIN
from .features.encode_features import columns_of
from .graphs import all_nodes

if TYPE_CHECKING:
    from onnx import GraphProto


def read_columns_in_place(graph: GraphProto, parts: Mapping[str, Sequence[str]]) -> None:
    """`parts` names the data and offsets of string inputs that have one string in each row."""
    for node in all_nodes(graph):
        is_encoder = (node.domain, node.op_type) == (DOMAIN, "EncodeFeatures")
        if not is_encoder or parts.keys().isdisjoint(node.input):
            continue
        lists: dict[str, Any] = {a.name: a.t.string_data or a.ints for a in node.attribute}
        names = []
        for number, (column, inputs) in enumerate(columns_of(lists, list(node.input))):
            values, *others = inputs.values()
            is_packed = column.layout == "dense" and values in parts
            names += [*(parts[values] if is_packed else [values]), *others]
            if is_packed:
                lists["layouts"][number] = b"packed"
        node.input[:] = names
