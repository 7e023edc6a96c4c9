"""TensorFlow at its fastest from Python: a graph callable, without eager mode's overhead."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import config_pb2

from benchmarks.harness import Contender

EXECUTORS = {
    "TensorFlow, inline": config_pb2.ConfigProto(inter_op_parallelism_threads=-1),
    # The shared pool takes its size from the process's first session, which may be an inline one.
    "TensorFlow, pooled": config_pb2.ConfigProto(use_per_session_threads=True),
}


def graph_callables(
    build: Callable[[Any], tuple[Sequence[Any], Sequence[Any]]], arrays: Sequence[Any]
) -> dict[str, Contender]:
    """A peer for each of TensorFlow's two executors, both with all cores for the kernels.

    `build(session)` makes or loads the graph, and returns the tensors to feed and to fetch.
    """
    peers: dict[str, Contender] = {}
    for name, config in EXECUTORS.items():
        with tf.Graph().as_default():
            session = tf.compat.v1.Session(config=config)
            feeds, fetches = build(session)
        options = config_pb2.CallableOptions(
            feed=[tensor.name for tensor in feeds], fetch=[tensor.name for tensor in fetches]
        )
        peers[name] = partial(session._make_callable_from_options(options), *arrays)
    return peers


def function_callables(function: Callable[..., Any], arrays: Sequence[Any]) -> dict[str, Contender]:
    """Peers that compute `function(*arrays)`, with the first size of each array left open."""

    def build(session: Any) -> tuple[list[Any], list[Any]]:
        feeds = [
            tf.compat.v1.placeholder(
                tf.string if array.dtype == object else array.dtype,
                [None, *array.shape[1:]][: array.ndim],
            )
            for array in map(np.asarray, arrays)
        ]
        fetches = tf.nest.flatten(function(*feeds), expand_composites=True)
        session.run(
            [tf.compat.v1.global_variables_initializer(), tf.compat.v1.tables_initializer()]
        )
        return feeds, fetches

    return graph_callables(build, arrays)
