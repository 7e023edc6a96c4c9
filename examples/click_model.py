"""Writes a small click model as a SavedModel, and a TFRecord file to score with it.

    python examples/click_model.py FOLDER

The weights are random. The model has what real ones have in front of their layers: a parser, a
vocabulary, hash buckets and a list of varying length.
"""

import argparse
from pathlib import Path

import numpy as np
import tensorflow as tf

COUNTRIES = ["br", "de", "in", "jp", "us"]
INTERESTS = ["books", "cars", "cooking", "films", "games", "music", "sport", "travel"]
FEATURES = {
    "age": tf.io.FixedLenFeature([], tf.float32, default_value=35.0),
    "country": tf.io.FixedLenFeature([], tf.string, default_value=""),
    "interests": tf.io.VarLenFeature(tf.string),
    "visits": tf.io.FixedLenFeature([], tf.int64),
}


class ClickModel(tf.Module):
    def __init__(self, rng: np.random.Generator) -> None:
        def weights(*shape: int) -> tf.Variable:
            return tf.Variable(rng.normal(0, 0.5, shape).astype(np.float32))

        ids = tf.range(1, len(COUNTRIES) + 1, dtype=tf.int64)
        self.countries = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(COUNTRIES, ids), default_value=0
        )
        self.country_vectors = weights(len(COUNTRIES) + 1, 4)
        self.interest_vectors = weights(64, 4)
        self.hidden = weights(10, 16)
        self.final = weights(16, 1)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="examples")])
    def serve(self, examples: tf.Tensor) -> dict[str, tf.Tensor]:
        features = tf.io.parse_example(examples, FEATURES)
        numbers = [features["age"] / 50, tf.math.log(tf.cast(features["visits"], tf.float32) + 1)]
        country = tf.gather(self.country_vectors, self.countries.lookup(features["country"]))
        buckets = tf.strings.to_hash_bucket_fast(features["interests"].values, 64)
        interests = tf.math.unsorted_segment_sum(
            tf.gather(self.interest_vectors, buckets),
            features["interests"].indices[:, 0],
            tf.size(examples),
        )
        inputs = tf.concat([tf.stack(numbers, 1), country, interests], 1)
        probability = tf.sigmoid(tf.nn.relu(inputs @ self.hidden) @ self.final)[:, 0]
        label = tf.gather(["skip", "click"], tf.cast(probability > 0.5, tf.int32))
        return {"probability": probability, "label": label}


def random_example(rng: np.random.Generator) -> bytes:
    example = tf.train.Example()
    feature = example.features.feature
    if rng.random() < 0.9:
        feature["age"].float_list.value.append(rng.integers(16, 80))
    feature["country"].bytes_list.value.append(rng.choice([*COUNTRIES, "nz"]).encode())
    for interest in rng.choice(INTERESTS, rng.integers(4), replace=False):
        feature["interests"].bytes_list.value.append(interest.encode())
    feature["visits"].int64_list.value.append(rng.geometric(0.1))
    return example.SerializeToString(deterministic=True)


def write(folder: Path) -> None:
    rng = np.random.default_rng(0)
    model = ClickModel(rng)
    tf.saved_model.save(model, str(folder / "saved_model"), signatures=model.serve)
    with tf.io.TFRecordWriter(str(folder / "clicks.tfrecord")) as writer:
        for _ in range(1000):
            writer.write(random_example(rng))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write(parser.parse_args().folder)
