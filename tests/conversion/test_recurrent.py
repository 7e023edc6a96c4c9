import keras
import numpy as np
import pytest
import tensorflow as tf
import tf_keras

from tests.tensorflow_models import assert_converts, op_types

RNG = np.random.default_rng(0)
IDS = [
    [[[1, 2, 0, 0], [0, 3, 0, 4], [0, 0, 0, 0], [0, 0, 5, 6]]],
    [[[0, 0]]],
    [[[7]]],
    [RNG.integers(0, 9, (20, 30))],
    [np.zeros((0, 3))],
]
SPEC = [tf.TensorSpec([None, None], tf.int32)]


def convert(library, mask_zero, make_layers):
    library.utils.set_random_seed(0)
    embedding = library.layers.Embedding(9, 3, mask_zero=mask_zero)
    model = library.Sequential([embedding, *make_layers(library.layers)])
    model(tf.ones([1, 2], tf.int32))
    model.set_weights([RNG.normal(size=w.shape) / 2 for w in model.get_weights()])
    return op_types(assert_converts(lambda ids: model(ids), SPEC, *IDS))


@pytest.mark.parametrize("library", [keras, tf_keras], ids=["keras3", "keras2"])
@pytest.mark.parametrize("mask_zero", [False, True])
@pytest.mark.parametrize("kind", ["LSTM", "GRU"])
def test_layers_become_one_node_each(library, mask_zero, kind):
    def stack(layers):
        layer = getattr(layers, kind)
        both_ways = layers.Bidirectional(layer(4, return_sequences=True))
        return [both_ways, layer(3, return_sequences=True, use_bias=False), layer(5)]

    ops = convert(library, mask_zero, stack)
    assert ops.count("MaskedRNN") == 4
    assert "Loop" not in ops


@pytest.mark.parametrize("library", [keras, tf_keras], ids=["keras3", "keras2"])
def test_other_cells_stay_loops(library):
    def stack(layers):
        simple = layers.SimpleRNN(4, return_sequences=True)
        odd = layers.LSTM(3, activation="relu", return_sequences=True)
        return [simple, odd, layers.GRU(2, reset_after=False)]

    assert convert(library, True, stack).count("Loop") == 3


@pytest.mark.parametrize("return_sequences", [False, True])
def test_initial_state_and_lengths(return_sequences):
    layer = keras.layers.LSTM(4, return_sequences=return_sequences, return_state=True)
    layer.build((None, None, 4))

    def run(x, lengths):
        mask = tf.sequence_mask(lengths, tf.shape(x)[1])
        return layer(x, mask=mask, initial_state=[x[:, 0], x[:, -1]])

    specs = [tf.TensorSpec([None, None, 4]), tf.TensorSpec([None], tf.int64)]
    model = assert_converts(run, specs, [RNG.normal(size=(3, 5, 4)), [5, 0, 2]])
    assert "Loop" not in op_types(model)
