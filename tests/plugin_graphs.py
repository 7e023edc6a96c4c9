"""Builds TensorFlow models with declared ops that TensorFlow lacks, as a plugin's user would.

Each op is traced under a stand-in name and renamed in the saved graph. So when the converter
runs, TensorFlow does not know the op, just as on a machine without the plugin.
"""

import functools

import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.framework import op_def_pb2
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.lite.python.convert import register_custom_opdefs
from tensorflow.python.framework import op_def_library, op_def_registry

import ortops
from ortops.schemas.tensorflow_op_def import op_def_text

PREFIX = "StandIn"
FORMS = ("saved_model", "graph_def", "tf1_graph_def")


@functools.cache
def _stand_in(op):
    op_def = text_format.Parse(op_def_text(op), op_def_pb2.OpDef())
    op_def.name = PREFIX + op.name
    op_def.is_stateful = op.name == "LruCache"  # As in Ascend's own definitions.
    register_custom_opdefs([str(op_def)])
    return op_def.name


def call(op, *inputs, **attrs):
    """Adds a node to the graph being traced. Its outputs have unknown shapes."""
    arguments = {argument.name: x for argument, x in zip(op.inputs, inputs, strict=True)}
    defaults = {attr.name: None for attr in op.attrs if attr.default is not None}
    return op_def_library.apply_op(_stand_in(op), **arguments, **defaults | attrs)


def _rename(graph_def):
    """Gives the nodes their real ops, and leaves out the attributes that are at their defaults."""
    for nodes in (graph_def.node, *(function.node_def for function in graph_def.library.function)):
        for node in nodes:
            if node.op.startswith(PREFIX):
                for attr in op_def_registry.get(node.op).attr:
                    if node.attr.get(attr.name) == attr.default_value:
                        del node.attr[attr.name]
                node.op = node.op.removeprefix(PREFIX)


def _as_saved_model(function, specs, folder):
    def named(*inputs):
        return {f"y{i}": y for i, y in enumerate(tf.nest.flatten(function(*inputs)))}

    module = tf.Module()
    module.serve = tf.function(named, input_signature=specs, autograph=False)
    module.variables_used = list(module.serve.get_concrete_function().variables)
    tf.saved_model.save(module, str(folder), module.serve)
    file = folder / "saved_model.pb"
    saved = saved_model_pb2.SavedModel.FromString(file.read_bytes())
    _rename(saved.meta_graphs[0].graph_def)
    file.write_bytes(saved.SerializeToString())
    return ortops.convert(folder)


def _as_graph_def(function, specs, tf1_control_flow):
    if tf1_control_flow:
        tf.compat.v1.disable_control_flow_v2()
    try:
        with tf.Graph().as_default() as graph:
            inputs = [tf.compat.v1.placeholder(s.dtype, s.shape, s.name) for s in specs]
            results = enumerate(tf.nest.flatten(function(*inputs)))
            outputs = [tf.identity(y, f"y{i}").op.name for i, y in results]
    finally:
        tf.compat.v1.enable_control_flow_v2()
    graph_def = graph.as_graph_def(add_shapes=True)
    _rename(graph_def)
    return ortops.convert(graph_def, inputs=[s.name for s in specs], outputs=outputs)


def convert(function, examples, form="graph_def", folder=None):
    """Converts `function` by way of a `form`. Its inputs are x0, x1 ... and its outputs y0, y1 ...

    Each of `examples` is a TensorSpec, or an array whose sizes are then left open.
    """
    specs = [
        tf.TensorSpec(x.shape, x.dtype, f"x{i}")
        if isinstance(x, tf.TensorSpec)
        else tf.TensorSpec([None] * x.ndim, tf.as_dtype(x.dtype), f"x{i}")
        for i, x in enumerate(examples)
    ]
    if form == "saved_model":
        return _as_saved_model(function, specs, folder)
    return _as_graph_def(function, specs, tf1_control_flow=form == "tf1_graph_def")
