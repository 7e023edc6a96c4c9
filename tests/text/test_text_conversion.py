"""Text models as users write them, held to TensorFlow."""

import keras
import numpy as np
import pytest
import tensorflow as tf
import tensorflow_text

import ortops
from ortops.cases.text._texts import BATCHES
from tests.tensorflow_models import assert_converts, op_types

FUSED = "UnicodeScriptTokenizeStrings"
VECTOR = tf.TensorSpec([None], tf.string)
TEXTS = np.concatenate(list(BATCHES.values()))
VECTORS = [[batch] for batch in (TEXTS, TEXTS[:1], *BATCHES.values())]
TOKENIZER = tensorflow_text.UnicodeScriptTokenizer()


def computing(model):
    """An output that is also another's takes an Identity."""
    return [op for op in op_types(model) if op != "Identity"]


@pytest.mark.parametrize("keep_whitespace", [False, True])
@pytest.mark.parametrize("method", ["tokenize", "tokenize_with_offsets"])
def test_tokenizer_is_one_node(method, keep_whitespace):
    tokenize = getattr(tensorflow_text.UnicodeScriptTokenizer(keep_whitespace), method)
    model = assert_converts(tokenize, [VECTOR], *VECTORS, backends=("native", "python"))
    assert computing(model) == [FUSED]


@pytest.mark.parametrize(
    ("shape", "batches", "most_nodes"),
    [
        ([], list(TEXTS), 3),
        ([3], [TEXTS[:3], TEXTS[-3:]], 1),
        ([None, 1], [TEXTS[:, None], TEXTS[:0, None]], 6),
        (
            [None, None],
            [TEXTS[:12].reshape(3, 4), TEXTS[:0].reshape(2, 0), TEXTS[:0].reshape(0, 2)],
            16,
        ),
    ],
    ids=["scalar", "fixed", "column", "matrix"],
)
def test_tokenizer_on_other_shapes(shape, batches, most_nodes):
    specs = [tf.TensorSpec(shape, tf.string)]
    model = assert_converts(TOKENIZER.tokenize_with_offsets, specs, *([x] for x in batches))
    assert [op for op in op_types(model) if op.startswith(("Unicode", "Ragged"))] == [FUSED]
    assert len(computing(model)) <= most_nodes


def test_tokenizer_on_ragged_input():
    def tokenize(texts):
        return TOKENIZER.tokenize_with_offsets(tf.strings.split(texts, ","))

    model = assert_converts(tokenize, [VECTOR], *VECTORS)
    assert [op for op in op_types(model) if op.startswith(("Unicode", "Ragged"))] == [FUSED]
    assert len(computing(model)) <= 7


class Variant(tensorflow_text.UnicodeScriptTokenizer):
    """The tokenizer with one step changed, which the fused op must not stand in for."""

    def __init__(self, decoding=None, unit="BYTE", shift=1, other_text=False):
        super().__init__()
        self.changes = decoding or {}, unit, shift, other_text

    def _tokenize_with_offsets_encode_decode_wrapper(self, texts):
        decoding, unit, shift, other_text = self.changes
        code_points, firsts = tf.strings.unicode_decode_with_offsets(texts, "UTF-8", **decoding)
        lengths = tf.strings.length(texts + "!" if other_text else texts, unit=unit)
        lasts = tf.concat([firsts[:, 1:], tf.cast(tf.expand_dims(lengths, 1), tf.int64)], 1)
        tokens, starts, limits = self._tokenize_codepoints_with_offsets(code_points)
        return (
            tf.strings.unicode_encode(tokens, "UTF-8"),
            tf.gather(firsts, starts, batch_dims=1),
            tf.gather(lasts, (limits - [1]) * shift, batch_dims=1),
        )


@pytest.mark.parametrize(
    "changes",
    [
        {"decoding": {"errors": "ignore"}},
        {"decoding": {"errors": "strict"}},
        {"decoding": {"replacement_char": ord("x")}},
        {"decoding": {"replace_control_characters": True}},
        {"unit": "UTF8_CHAR"},
        {"shift": 0},
        {"other_text": True},
    ],
    ids=str,
)
def test_variants_convert_op_by_op(changes):
    model = assert_converts(Variant(**changes).tokenize_with_offsets, [VECTOR], *VECTORS)
    assert "UnicodeDecodeWithOffsets" in op_types(model)


def test_pooled_tokens():
    table = np.random.default_rng(0).normal(size=(50, 4)).astype(np.float32)

    def embed(texts):
        ids = tf.strings.to_hash_bucket_fast(TOKENIZER.tokenize(texts), len(table))
        return tf.reduce_sum(tf.gather(table, ids), axis=1), tf.size(ids)

    model = assert_converts(embed, [VECTOR], *VECTORS)
    assert [op for op in op_types(model) if op.startswith(("Unicode", "Assert"))] == [FUSED]


VECTORIZATIONS = [
    {},
    {"output_sequence_length": 6, "ngrams": 2},
    {"ragged": True, "standardize": "lower"},
    {"split": "character", "standardize": "strip_punctuation"},
    {"split": None, "standardize": None},
    {"output_mode": "multi_hot", "ngrams": (1, 3)},
    {"output_mode": "count", "max_tokens": 12, "pad_to_max_tokens": True},
    {"output_mode": "tf_idf"},
]


@pytest.mark.parametrize("options", VECTORIZATIONS, ids=str)
def test_text_vectorization(options):
    layer = keras.layers.TextVectorization(**options)
    layer.adapt(["a b, B ok", "Grüße мир", "5 surrogate a b", "overlong"])
    assert_converts(layer, [VECTOR], *VECTORS)


FUNCTIONS = {
    "add_scalar": lambda x: "<" + x + ">",
    "add_broadcast": lambda x: x[:, None] + x[None, :],
    "join": lambda x: tf.strings.join([x, "and", x], " "),
    "reduce_join": lambda x: tf.strings.reduce_join(tf.stack([x, x], 1), separator=","),
    "ragged_join": lambda x: tf.strings.reduce_join(tf.strings.split(x), axis=1, separator="_"),
    "ngrams": lambda x: tf.strings.ngrams(tf.strings.split(x), [1, 3], pad_values=("<", ">")),
    "sparse_split": lambda x: tf.compat.v1.string_split(x, " ,"),
    "bytes_split": tf.strings.bytes_split,
    "unicode_split": lambda x: tf.strings.unicode_split_with_offsets(x, "UTF-8"),
    "padded_code_points": lambda x: tf.strings.unicode_decode(x, "UTF-8").to_tensor(-1),
    "lengths": lambda x: tf.strings.length(tf.strings.strip(x), unit="UTF8_CHAR"),
    "regex_tensors": lambda x: tf.strings.regex_replace(x, tf.constant(r"\pL+"), tf.constant("w")),
    "regex_match": lambda x: tf.strings.regex_full_match(x, tf.constant(r"\s*")),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(name):
    assert_converts(FUNCTIONS[name], [VECTOR], *VECTORS)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (tensorflow_text.case_fold_utf8, "CaseFoldUTF8"),
        (tensorflow_text.WhitespaceTokenizer().tokenize, "WhitespaceTokenizeWithOffsetsV2"),
        (tf.strings.upper, "StringUpper"),
        (lambda x: tf.strings.substr(x, 0, 1), "Substr"),
        (lambda x: tf.strings.unicode_decode(x, "UTF-16-BE"), "UnicodeDecode .*UTF-16-BE"),
        (lambda x: tf.strings.regex_replace(x, x[0], ""), "RegexReplace .*must be constant"),
    ],
)
def test_what_is_missing_is_refused_by_name(function, message):
    with pytest.raises(ValueError, match=message):
        ortops.convert(tf.function(lambda x: function(x), input_signature=[VECTOR]))
