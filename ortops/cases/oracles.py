"""Implementations from outside ortops that cases are held to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ortops.schemas import Op
from ortops.schemas.nodes import Array

TENSORFLOW = "TensorFlow"


@dataclass(frozen=True)
class Oracle:
    name: str
    #: Written like a Python op, and importing its library only when called. It may return None
    #: for an output that it does not define.
    run: Callable[..., Any]
    #: Whether it must also refuse what we refuse.
    refuses: bool = False


def to_tensorflow(array: Array) -> Any:
    import tensorflow as tf

    return tf.convert_to_tensor(array, tf.string if array.dtype == np.dtype(object) else None)


def from_tensorflow(results: Any) -> list[Array]:
    """The tensors in any nest of results, as a flat list: of arrays, except in a graph."""
    import tensorflow as tf

    if not tf.executing_eagerly():
        return list(tf.nest.flatten(results))
    return [
        np.asarray(tensor.numpy(), object if tensor.dtype == tf.string else None)
        for tensor in tf.nest.flatten(results)
    ]


def tensorflow_oracle(op: Op, name: str | None = None) -> Oracle:
    """The op of `tf.raw_ops` that has the same inputs and attributes."""

    def run(*inputs: Array, **attrs: Any) -> Any:
        import tensorflow as tf

        tensors = [to_tensorflow(array) for array in inputs]
        arguments = {
            argument.name: tensors[index:] if argument.variadic else tensors[index]
            for index, argument in enumerate(op.inputs)
        }
        results = from_tensorflow(getattr(tf.raw_ops, name or op.name)(**arguments, **attrs))
        return results[0] if len(op.outputs) == 1 and not op.outputs[0].variadic else results

    return Oracle(TENSORFLOW, run, refuses=True)
