"""Text classifiers: one on the script tokenizer, and one on Keras's TextVectorization."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tensorflow_text

from benchmarks import documents
from benchmarks.zoo import Model

_TEXTS = tf.TensorSpec([None], tf.string, "text")
_VOCABULARY = documents.WORDS[:10_000]
_WIDTH, _CLASSES, _BUCKETS = 32, 5, 1000


def _save_script_classifier(folder: Path) -> None:
    """The mean of the tokens' embeddings, and a dense layer."""
    rng, module = np.random.default_rng(0), tf.Module()
    ids = tf.lookup.KeyValueTensorInitializer(_VOCABULARY, np.arange(len(_VOCABULARY)))
    module.table = tf.lookup.StaticVocabularyTable(ids, _BUCKETS)
    module.embeddings = tf.Variable(
        rng.normal(size=(len(_VOCABULARY) + _BUCKETS, _WIDTH)), dtype=tf.float32
    )
    module.weights = tf.Variable(rng.normal(size=(_WIDTH, _CLASSES)), dtype=tf.float32)

    @tf.function(input_signature=[_TEXTS], autograph=False)
    def serve(text: Any) -> Any:
        tokens = tensorflow_text.UnicodeScriptTokenizer().tokenize(tf.strings.lower(text, "utf-8"))
        found = tf.ragged.map_flat_values(module.table.lookup, tokens)
        pooled = tf.reduce_mean(tf.gather(module.embeddings, found), axis=1)
        return {"probabilities": tf.nn.softmax(pooled @ module.weights)}

    tf.saved_model.save(module, str(folder), signatures=serve)


def _save_vectorizing_classifier(folder: Path) -> None:
    keras.utils.set_random_seed(0)
    vectorize = keras.layers.TextVectorization(
        max_tokens=20_000, ngrams=2, output_sequence_length=128
    )
    vectorize.adapt(documents.english(np.random.default_rng(0), 2000))
    model = keras.Sequential(
        [
            keras.Input((), dtype="string", name="text"),
            vectorize,
            keras.layers.Embedding(vectorize.vocabulary_size(), _WIDTH),
            keras.layers.GlobalAveragePooling1D(),
            keras.layers.Dense(16, "relu"),
            keras.layers.Dense(_CLASSES, "softmax"),
        ]
    )
    model.export(str(folder), input_signature=[_TEXTS], verbose=False)


SCRIPT_CLASSIFIER = Model("text_script_tokens", _save_script_classifier, documents.mixed)
VECTORIZING_CLASSIFIER = Model(
    "text_vectorization", _save_vectorizing_classifier, documents.english
)
