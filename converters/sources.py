"""Opens each kind of model that can be converted."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf import message, text_format
from tensorflow.core.framework import graph_pb2
from tensorflow.core.protobuf import meta_graph_pb2, saved_model_pb2
from tensorflow.python.util import nest

from .definitions import node_name, reachable, stateful_names, stateful_nodes
from .graph import ConversionError

_INITIALIZERS = ("InitializeTable", "LookupTableImport")


@dataclass(frozen=True)
class Source:
    graph_def: Any
    #: Tensor names, such as `x:0`, by the names that users know them by.
    inputs: Mapping[str, str]
    outputs: Mapping[str, str]
    #: The nodes that fill the variables and tables, in order, and the paths that they are fed.
    setup: Sequence[str] = ()
    setup_feeds: Mapping[str, bytes] = field(default_factory=dict)
    #: The eager tensors that a `tf.function` captured, by the name of their placeholder.
    captures: Mapping[str, Any] = field(default_factory=dict)
    #: The nodes that run although no output needs them.
    targets: Sequence[str] = ()


def _read(path: Path, proto: Any, kind: str) -> Any:
    try:
        if path.suffix == ".pbtxt":
            return text_format.Parse(path.read_text("utf-8-sig"), proto)
        proto.ParseFromString(path.read_bytes())
    except (message.DecodeError, text_format.ParseError, UnicodeDecodeError) as error:
        raise ConversionError(f"{path} is not a whole TensorFlow {kind}: {error}") from None
    return proto


def _tensor_name(name: str) -> str:
    return name if ":" in name else f"{name}:0"


def _tensors(infos: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, info in sorted(infos.items()):
        if info.HasField("coo_sparse"):
            for part in ("indices", "values", "dense_shape"):
                yield f"{key}.{part}", getattr(info.coo_sparse, f"{part}_tensor_name")
        elif info.HasField("composite_tensor"):
            components = enumerate(info.composite_tensor.components)
            yield from ((f"{key}.{index}", part.name) for index, part in components)
        else:
            yield key, _tensor_name(info.name)


def _signature(meta_graph: Any, name: str | None) -> Any:
    names = sorted(key for key in meta_graph.signature_def if not key.startswith("__saved_model"))
    name = name or (names[0] if len(names) == 1 else "serving_default")
    if not names:
        raise ConversionError("the SavedModel has no signatures; save it with `signatures=`")
    if name not in names:
        raise ConversionError(f"there is no signature {name!r}; choose from: {', '.join(names)}")
    return meta_graph.signature_def[name]


def _open_saved_model(folder: Path, signature: str | None) -> Source:
    files = sorted(folder.glob("saved_model.pb*"))
    if not files:
        inside = sorted(str(path.parent) for path in folder.glob("*/saved_model.pb*"))
        hint = f"; did you mean {inside[-1]}?" if inside else ""
        raise ConversionError(f"{folder} is not a SavedModel: it has no saved_model.pb{hint}")
    meta_graphs = _read(files[0], saved_model_pb2.SavedModel(), "SavedModel").meta_graphs
    if not meta_graphs:
        raise ConversionError(f"{files[0]} holds no graph")
    # The plain serving graph, before those for training or for accelerators.
    meta_graph = min(
        meta_graphs, key=lambda g: ("serve" not in g.meta_info_def.tags, len(g.meta_info_def.tags))
    )
    chosen, collections = _signature(meta_graph, signature), meta_graph.collection_def

    assets = list(meta_graph.asset_file_def) or [
        meta_graph_pb2.AssetFileDef.FromString(packed.value)
        for packed in collections["saved_model_assets"].any_list.value
    ]
    feeds = {a.tensor_info.name: os.fsencode(folder / "assets" / a.filename) for a in assets}
    setup = []
    if meta_graph.saver_def.restore_op_name:
        feeds[meta_graph.saver_def.filename_tensor_name] = os.fsencode(
            folder / "variables/variables"
        )
        setup.append(meta_graph.saver_def.restore_op_name)
    initializers = [
        *(info.name for info in meta_graph.signature_def["__saved_model_init_op"].outputs.values()),
        *collections["saved_model_main_op"].node_list.value,
        *collections["legacy_init_op"].node_list.value,
    ]
    setup += initializers[:1] or collections["table_initializer"].node_list.value
    inputs, outputs = dict(_tensors(chosen.inputs)), dict(_tensors(chosen.outputs))
    return Source(meta_graph.graph_def, inputs, outputs, setup, feeds)


def _open_graph(
    graph_def: Any, inputs: Sequence[str] | None, outputs: Sequence[str] | None
) -> Source:
    nodes = {node.name: node for node in graph_def.node}
    if not outputs:
        read = {node_name(name) for node in graph_def.node for name in node.input}
        ends = [f"{n.name}:0" for n in graph_def.node if n.input and n.name not in read]
        raise ConversionError(f"name the graph's outputs; it ends in: {', '.join(ends[-20:])}")
    if inputs is None:
        inputs = [f"{n.name}:0" for n in reachable(nodes, outputs) if n.op == "Placeholder"]
    setup = [node.name for node in graph_def.node if node.op.startswith(_INITIALIZERS)]
    fed, fetched = ({name: _tensor_name(name) for name in names} for names in (inputs, outputs))
    return Source(graph_def, fed, fetched, setup)


def _keys(structure: Any, fallback: Callable[[int], str]) -> list[str]:
    """A name for each tensor of a nest: its spec's name, its key in a dict, or the fallback."""
    keys: list[str] = []
    for path, leaf in nest.flatten_with_tuple_paths(structure):
        parts = [x for x in tf.nest.flatten(leaf, expand_composites=True) if hasattr(x, "dtype")]
        key = path[-1] if path and isinstance(path[-1], str) else None
        key = (isinstance(leaf, tf.TensorSpec) and leaf.name) or key
        for index in range(len(parts)):
            name = key and (f"{key}.{index}" if len(parts) > 1 else key)
            keys.append(name if name and name not in keys else fallback(len(keys)))
    return keys


def _open_function(function: Any) -> Source:
    # Tracing renames the specs, so the user's own are preferred.
    specs = getattr(function, "input_signature", None)
    if hasattr(function, "get_concrete_function"):
        try:
            function = function.get_concrete_function()
        except TypeError as error:
            if function.input_signature is not None:
                raise
            raise ConversionError("a tf.function needs an input_signature") from error
    graph = function.graph
    captures = {inside.op.name: outside for outside, inside in graph.captures}
    fed = [tensor for tensor in graph.inputs if tensor.op.name not in captures]
    input_keys = _keys(specs or function.structured_input_signature, lambda i: fed[i].op.name)
    output_keys = _keys(function.structured_outputs, "output_{}".format)
    graph_def = graph.as_graph_def(add_shapes=True)
    stateful = stateful_nodes(graph_def.node, stateful_names(graph_def))
    return Source(
        graph_def,
        {key: tensor.name for key, tensor in zip(input_keys, fed, strict=True)},
        {key: tensor.name for key, tensor in zip(output_keys, graph.outputs, strict=False)},
        captures=captures,
        targets=[*stateful, *(operation.name for operation in graph.control_outputs)],
    )


def open_model(
    model: Any,
    signature: str | None = None,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
) -> Source:
    if isinstance(model, str | os.PathLike):
        path = Path(model)
        path = path.parent if path.stem == "saved_model" and path.is_file() else path
        if path.is_dir():
            if inputs or outputs:
                raise ConversionError("a SavedModel is converted by signature, not by tensor names")
            return _open_saved_model(path, signature)
        if path.suffix in (".keras", ".h5"):
            raise ConversionError(
                f"{path} is a Keras file; `model.export(folder)` makes a SavedModel"
            )
        model = _read(path, graph_pb2.GraphDef(), "GraphDef")
    if signature:
        raise ConversionError("only a SavedModel has signatures")
    if isinstance(model, graph_pb2.GraphDef):
        return _open_graph(model, inputs, outputs)
    if hasattr(model, "get_concrete_function") or hasattr(model, "structured_outputs"):
        return _open_function(model)
    raise TypeError(f"expected a path, a GraphDef or a tf.function, got {type(model).__name__}")
