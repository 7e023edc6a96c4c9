"""Models of event sequences: recurrent layers, and loops over ragged rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from benchmarks.zoo import Model

_EVENTS = [f"event_{number}" for number in range(2000)]
_RECORDS = tf.TensorSpec([None], tf.string, "records")


def _draw_sessions(rng: np.random.Generator, size: int) -> Any:
    def session(length: int) -> bytes:
        events = [{"bytes_list": {"value": [str(e).encode()]}} for e in rng.choice(_EVENTS, length)]
        dwell = [{"float_list": {"value": pair}} for pair in rng.random((length, 2)).tolist()]
        lists = {"event": {"feature": events}, "dwell": {"feature": dwell}}
        return tf.train.SequenceExample(feature_lists={"feature_list": lists}).SerializeToString()

    return np.array([session(length) for length in rng.integers(3, 40, size)], object)


def _draw_histories(rng: np.random.Generator, size: int) -> Any:
    def history(length: int) -> bytes:
        ids = {"int64_list": {"value": rng.integers(0, 5000, length).tolist()}}
        return tf.train.Example(features={"feature": {"history": ids}}).SerializeToString()

    return np.array([history(length) for length in rng.integers(0, 60, size)], object)


def _save(serve: Callable[[Any], Any], tracked: Any, folder: Path) -> None:
    archive = keras.export.ExportArchive()
    archive.track(tracked)
    archive.add_endpoint("serve", serve, [_RECORDS])
    archive.write_out(str(folder), verbose=False)


def _save_session_model(make_layer: Callable[[], Any], folder: Path) -> None:
    events = keras.Input([None], dtype="string")
    dwell, mask = keras.Input([None, 2]), keras.Input([None], dtype="bool")
    ids = keras.layers.StringLookup(vocabulary=_EVENTS)(events)
    steps = keras.layers.Concatenate()([keras.layers.Embedding(len(_EVENTS) + 1, 16)(ids), dwell])
    scores = keras.layers.Dense(10, "softmax")(make_layer()(steps, mask=mask))
    model = keras.Model([events, dwell, mask], scores)

    def serve(records: Any) -> Any:
        spec = {
            "event": tf.io.FixedLenSequenceFeature([], tf.string),
            "dwell": tf.io.FixedLenSequenceFeature([2], tf.float32),
        }
        _, lists, lengths = tf.io.parse_sequence_example(records, sequence_features=spec)
        return model([lists["event"], lists["dwell"], tf.sequence_mask(lengths["event"])])

    _save(serve, model, folder)


def _save_recent_items(folder: Path) -> None:
    module = tf.Module()
    module.table = tf.Variable(tf.random.normal([5000, 16]))

    def serve(records: Any) -> Any:
        rows = tf.io.parse_example(records, {"history": tf.io.RaggedFeature(tf.int64)})["history"]
        spec = tf.RaggedTensorSpec([None], tf.int64, 0, tf.int32)
        recent = tf.map_fn(lambda row: tf.unique(row).y[-10:], rows, fn_output_signature=spec)
        return tf.reduce_sum(tf.gather(module.table, recent), axis=1)

    _save(serve, module, folder)


LSTM = Model(
    "Masked LSTM", partial(_save_session_model, lambda: keras.layers.LSTM(32)), _draw_sessions
)
GRU = Model(
    "Bidirectional GRU",
    partial(_save_session_model, lambda: keras.layers.Bidirectional(keras.layers.GRU(24))),
    _draw_sessions,
)
RAGGED_LOOP = Model("Loop over ragged rows", _save_recent_items, _draw_histories)
