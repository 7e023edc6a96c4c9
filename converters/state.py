"""Runs a model's set-up in TensorFlow, and reads its variables and tables."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.framework import graph_pb2
from tensorflow.core.protobuf import config_pb2
from tensorflow.python.eager import context

from ..schemas.nodes import Array
from .definitions import called_functions, node_name, reachable
from .graph import ConversionError, Table
from .op_defs import NodeDef
from .single_op import to_array
from .sources import Source

_VARIABLES = ("VarHandleOp", "VariableV2", "Variable")
_TABLES = ("HashTable", "HashTableV2", "MutableHashTableV2", "MutableDenseHashTableV2")
STATE_OPS = (*_VARIABLES, *_TABLES, "MutableHashTableOfTensorsV2")

#: A node's function, or "" for the main graph, and its name.
Place = tuple[str, str]


def complaint(error: Exception) -> str:
    """TensorFlow's message, without the stacks and node names around it."""
    message = getattr(error, "message", str(error)).partition("\n\nOriginal stack trace")[0]
    if missing := re.search(r"(?:Op type not registered|registered to support Op) '(\w+)", message):
        return f"it has no kernel for {missing[1]}"
    lines = [line.strip() for line in message.splitlines() if line.strip() and "[[" not in line]
    return re.sub(r"{{.*?}} ", "", lines[-1] if lines else message)


def _pruned(source: Source, references: Iterable[str]) -> Any:
    """Only what is needed, since the rest may hold ops that TensorFlow cannot load."""
    whole = source.graph_def
    nodes = reachable({node.name: node for node in whole.node}, references)
    pruned = graph_pb2.GraphDef(node=nodes, versions=whole.versions)
    pruned.library.function.extend(called_functions(whole, nodes))
    for node in itertools.chain(pruned.node, *(f.node_def for f in pruned.library.function)):
        node.device = ""
        # Old files state colocations and shapes that today's TensorFlow refuses.
        for name in {"_class", "_output_shapes"} & set(node.attr):
            del node.attr[name]
    return pruned


def open_session(source: Source, references: Iterable[str], config: Any = None) -> Any:
    """A session in which the model is set up, and which can compute `references`."""
    with tf.Graph().as_default() as graph:
        tf.graph_util.import_graph_def(_pruned(source, [*source.setup, *references]), name="")
    session = tf.compat.v1.Session(graph=graph, config=config or config_pb2.ConfigProto())
    present = {operation.name for operation in graph.get_operations()}
    feeds = {name: path for name, path in source.setup_feeds.items() if node_name(name) in present}
    for target in source.setup:
        session.run(node_name(target), feeds)
    return session


def _handle(graph: Any, function: str, node: NodeDef) -> Any:
    if not function:
        return graph.get_tensor_by_name(f"{node.name}:0")
    attrs = {name: value for name, value in node.attr.items() if not name.startswith("_")}
    return graph.create_op(node.op, [], name=node.name, attrs=attrs).outputs[0]


def _reader(graph: Any, function: str, node: NodeDef) -> list[Any]:
    handle = _handle(graph, function, node)
    if node.op == "VarHandleOp":
        return [tf.raw_ops.ReadVariableOp(resource=handle, dtype=node.attr["dtype"].type)]
    if node.op in _VARIABLES:
        return [handle]
    export = (
        tf.raw_ops.LookupTableExport if node.op == "HashTable" else tf.raw_ops.LookupTableExportV2
    )
    key_type, value_type = node.attr["key_dtype"].type, node.attr["value_dtype"].type
    contents = list(export(table_handle=handle, Tkeys=key_type, Tvalues=value_type))
    if node.op == "MutableDenseHashTableV2":
        # It exports its buckets, and its first two inputs mark those that hold nothing.
        keys = tf.reshape(contents[0], [-1])
        used = tf.reduce_all([keys != tf.reshape(x, [-1]) for x in handle.op.inputs[:2]], 0)
        shape = [-1, *(dim.size for dim in node.attr["value_shape"].shape.dim)]
        contents = [keys[used], tf.reshape(contents[1][used], shape)]
    return contents


def _table(keys: Array, values: Array) -> Table:
    # TensorFlow exports in hash order, which differs from run to run.
    order = np.argsort(keys, kind="stable")
    return Table(keys[order], values[order])


def read_state(source: Source, nodes: Iterable[NodeDef]) -> dict[Place, Array | Table]:
    """The contents of the variables and tables among `nodes` and in the functions they call."""
    nodes = list(nodes)
    functions = called_functions(source.graph_def, nodes)
    bodies = {"": nodes, **{f.signature.name: f.node_def for f in functions}}
    found = {(f, n.name): n for f, body in bodies.items() for n in body if n.op in STATE_OPS}
    if not found:
        return {}
    try:
        with open_session(source, [name for function, name in found if not function]) as session:
            readers = {at: _reader(session.graph, at[0], node) for at, node in found.items()}
            contents = session.run(readers)
    except tf.errors.OpError as error:
        raise ConversionError(
            f"the model's variables and tables cannot be read: {complaint(error)}"
        ) from None
    arrays = {
        at: [np.asarray(part, object if isinstance(part, bytes) else None) for part in parts]
        for at, parts in contents.items()
    }
    return {at: parts[0] if len(parts) == 1 else _table(*parts) for at, parts in arrays.items()}


def _captured_table(handle: Any) -> Table | None:
    # A handle does not tell its table's types. An empty lookup refuses the wrong ones.
    value_types = (tf.int64, tf.string, tf.int32, tf.float32, tf.float64, tf.bool)
    for key_type, value_type in itertools.product((tf.string, tf.int64, tf.int32), value_types):
        try:
            keys, default = tf.zeros([0], key_type), tf.zeros([], value_type)
            tf.raw_ops.LookupTableFindV2(table_handle=handle, keys=keys, default_value=default)
        except tf.errors.OpError:
            continue
        export = tf.raw_ops.LookupTableExportV2
        return _table(
            *map(to_array, export(table_handle=handle, Tkeys=key_type, Tvalues=value_type))
        )
    return None


def read_capture(name: str, tensor: Any) -> Array | Table:
    """The contents of an eager tensor, variable or table that a `tf.function` captured."""
    with context.eager_mode():
        if tensor.dtype != tf.resource:
            return to_array(tensor)
        stated: Any = getattr(getattr(tensor, "_handle_data", None), "shape_and_type", ())
        if len(stated) == 1:
            return to_array(tf.raw_ops.ReadVariableOp(resource=tensor, dtype=stated[0].dtype))
        if table := _captured_table(tensor):
            return table
    raise ConversionError(f"{name} is a resource that is neither a variable nor a lookup table")
