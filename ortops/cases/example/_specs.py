"""Cases from lists of features, and the same calls in TensorFlow."""

import inspect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, strings
from ortops.cases.oracles import TENSORFLOW, from_tensorflow, to_tensorflow
from ortops.schemas import Op
from ortops.schemas.example.features import SEQUENCE_PARSERS, features_of
from ortops.schemas.nodes import Array, numpy_type


@dataclass(frozen=True)
class Spec:
    key: str
    layout: str
    dtype: str = "int64"
    shape: tuple[int, ...] = ()
    #: Empty makes the feature required.
    default: Any = ()
    is_list: bool = False
    split_type: str = "int64"
    allow_missing: bool = False


def parser_case(
    name: str, op: Op, records: Any, specs: Sequence[Spec], names: Any = (), **result: Any
) -> Case:
    attrs: dict[str, tuple[Any, ...]] = defaultdict(tuple)
    defaults = []
    for spec in specs:
        context = "context_" if op.name in SEQUENCE_PARSERS else ""
        prefix = f"{'feature_list_' if spec.is_list else context}{spec.layout}_"
        attrs[f"{prefix}keys"] += (spec.key.encode(),)
        attrs[prefix + ("value_types" if spec.layout == "ragged" else "types")] += (spec.dtype,)
        if spec.layout == "ragged":
            attrs[f"{prefix}split_types"] += (spec.split_type,)
        if spec.layout == "dense":
            attrs[f"{prefix}shapes"] += (spec.shape,)
        if spec.layout == "dense" and not spec.is_list:
            defaults.append(np.array(spec.default, numpy_type(spec.dtype)))
        if spec.allow_missing:
            attrs[f"{prefix}missing_assumed_empty"] += (spec.key.encode(),)
    return Case(name, op, [strings(records), strings(names), *defaults], dict(attrs), **result)


def _tensorflow_arguments(name: str, attrs: dict[str, Any]) -> dict[str, Any]:
    """All that any of TensorFlow's parsers might want, but for records, names and defaults."""
    import tensorflow as tf

    arguments: dict[str, Any] = {"num_sparse": len(attrs.get("sparse_keys", ()))}
    for key, items in attrs.items():
        if key.endswith("_shapes"):
            arguments[key] = [[None if size == -1 else size for size in shape] for shape in items]
        elif key.endswith("_keys") and name.endswith("V2"):
            arguments[key] = tf.constant(items, tf.string)
        else:
            arguments[key] = list(items)
        if key.endswith("_keys"):
            arguments["N" + key.removesuffix("_keys")] = len(items)
    missing = "feature_list_dense_missing_assumed_empty"
    if name == "ParseSequenceExampleV2":
        flags = [key in attrs[missing] for key in attrs["feature_list_dense_keys"]]
        arguments[missing] = tf.constant(flags, tf.bool)
    return arguments


def call_tensorflow(op: Op, serialized: Any, names: Array, *defaults: Array, **attrs: Any) -> Any:
    """`serialized` is a tensor, which may be symbolic."""
    import tensorflow as tf

    if op.name == "ParseSingleSequenceExample" and not names.size:
        names = strings("")
    tensors = [to_tensorflow(default) for default in defaults]
    arguments = {
        **_tensorflow_arguments(op.name, attrs),
        "serialized": serialized,
        "names": to_tensorflow(names),
        "debug_name": to_tensorflow(names),
        "dense_defaults": tensors,
        "context_dense_defaults": tensors,
    }
    function = getattr(tf.raw_ops, op.name)
    wanted = inspect.signature(function).parameters
    return function(**{key: value for key, value in arguments.items() if key in wanted})


def parser_oracle(op: Op) -> Oracle:
    def run(serialized: Array, *others: Array, **attrs: Any) -> list[Any]:
        tensors = call_tensorflow(op, to_tensorflow(serialized), *others, **attrs)
        results: list[Any] = from_tensorflow(tensors)
        for feature in features_of(op.name, attrs):
            # TensorFlow never sets these.
            if feature.layout == "ragged" and serialized.ndim == 0:
                results[feature.outputs["splits"]] = None
        return results

    return Oracle(TENSORFLOW, run, refuses=True)
