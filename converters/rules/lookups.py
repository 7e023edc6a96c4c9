"""Lookup tables, whose contents are frozen."""

import numpy as np

from ...schemas.lookup.table_find import LOOKUP_TABLE_FIND
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Table, Unsupported, Value
from ..id_maps import FINDS, SELECTS, IdMap, entries_of, holds_ids, id_map
from ..registry import fuses, lowers, simplifies


def _table(node: Node) -> Table:
    table = node.inputs[0].resource
    if not isinstance(table, Table):
        raise Unsupported("which table it reads is settled only at run time")
    return table


@simplifies("LookupTableSize", "LookupTableSizeV2")
def table_size(builder: Builder, node: Node) -> Value:
    return builder.constant(len(_table(node).keys), np.int64)


@simplifies("LookupTableExport", "LookupTableExportV2")
def table_contents(builder: Builder, node: Node) -> list[Value]:
    return [builder.constant(_table(node).keys), builder.constant(_table(node).values)]


@simplifies(*FINDS)
def lookup_shape(builder: Builder, node: Node) -> None:
    if (shape := node.inputs[1].shape) is not None:
        node.outputs[0].shape = (*shape, *_table(node).values.shape[1:])


def emit_ids(out: Emitter, ids: IdMap) -> Value:
    return out.op(LOOKUP_TABLE_FIND, ids.source, ids.entries.table, **ids.attrs)[0]


@fuses(*FINDS, *SELECTS, "Add", "AddV2", "StringToHashBucketFast")
def whole_lookup(out: Emitter, node: Node) -> Value | None:
    ids = id_map(node.outputs[0])
    if not ids or (node.op == "StringToHashBucketFast" and ids.source is node.inputs[0]):
        return None
    if ids.fallback == "modulo" and not ids.entries.keys.size:
        return None  # Plain arithmetic.
    return out.cast(emit_ids(out, ids), node.outputs[0].dtype)


@lowers(*FINDS)
def lookup_by_position(out: Emitter, node: Node) -> Value:
    """For values that are not integers, and for defaults that are not one constant."""
    table, (_, keys, default) = _table(node), node.inputs
    count, row_shape = len(table.keys), table.values.shape[1:]
    entries = entries_of(Table(table.keys, np.arange(count)) if holds_ids(table) else table)
    positions = emit_ids(out, IdMap(keys, count, entries=entries))
    if default.constant is not None and default.constant.size == np.prod(row_shape):
        values = np.concatenate([table.values, default.constant.reshape(1, *row_shape)])
        return out.onnx("Gather", values, positions)
    filler = np.full((1, *row_shape), b"" if default.dtype == "string" else 0, table.values.dtype)
    found = out.onnx("Gather", np.concatenate([table.values, filler]), positions)
    is_missing = out.onnx("Equal", positions, np.int64(count))
    if row_shape:
        is_missing = out.onnx("Unsqueeze", is_missing, np.arange(-len(row_shape), 0))
    # ONNX Runtime's Where takes no bools.
    carrier = "uint8" if default.dtype == "bool" else default.dtype
    chosen = out.onnx("Where", is_missing, out.cast(default, carrier), out.cast(found, carrier))
    return out.cast(chosen, default.dtype)
