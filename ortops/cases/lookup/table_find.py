from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite, strings
from ortops.cases.features._draws import random_shape, random_values
from ortops.cases.oracles import TENSORFLOW, from_tensorflow, to_tensorflow
from ortops.schemas.lookup.table_find import FALLBACKS, LOOKUP_TABLE_FIND
from ortops.schemas.nodes import Array
from ortops.schemas.tables import read_table, write_table


def find_in_tensorflow(
    keys: Array, table: Array, *, default_value: int, num_oov_buckets: int, fallback: str
) -> Array:
    import tensorflow as tf

    entries, is_text = read_table(table), keys.dtype.kind == "O"
    known = strings(list(entries)) if is_text else np.frombuffer(b"".join(entries), "<i8")
    wanted = to_tensorflow(keys if is_text else keys.astype(np.int64))
    values = tf.constant(default_value, tf.int64, keys.shape)
    if fallback == "identity" and not is_text:
        values = tf.where((wanted >= 0) & (wanted < num_oov_buckets), wanted, values)
    elif num_oov_buckets and fallback == "modulo" and not is_text:
        values += wanted % num_oov_buckets
    elif num_oov_buckets:
        text = wanted if is_text else tf.as_string(wanted)
        values += tf.strings.to_hash_bucket_fast(text, num_oov_buckets)
    if entries:
        initializer = tf.lookup.KeyValueTensorInitializer(
            to_tensorflow(known), tf.range(len(known), dtype=tf.int64)
        )
        positions = tf.lookup.StaticHashTable(initializer, -1).lookup(wanted)
        found = tf.gather(tf.constant(list(entries.values()), tf.int64), tf.maximum(positions, 0))
        values = tf.where(positions < 0, values, found)
    return from_tensorflow(values)[0]


def _cases() -> list[Case]:
    def case(name: str, keys: Array, table: Array, attrs: Any = (), **result: Any) -> Case:
        return Case(name, LOOKUP_TABLE_FIND, [keys, table], dict(attrs), **result)

    def damaged(name: str, table: bytes) -> Case:
        array = np.frombuffer(table, np.uint8)
        return case(name, strings(["a"]), array, error="table is damaged")

    cities = write_table(strings(["Oslo", "Lima"]), np.array([0, 1]))
    awkward = strings([b"", b"\0", b"a\0", b"a", b"\xff" * 300, b"x" * 70_000])
    extremes = np.array([-(2**63), -129, -1, 0, 128, 2**63 - 1])
    numbers = write_table(extremes, extremes[::-1])
    many = strings([f"user{i}" for i in range(6000)])
    unknown = np.array([-(2**63) + 1, -7, 5, 128, 2**40])
    one = write_table(strings(["a"]), np.array([1])).tobytes()
    return [
        case("cities", strings(["Lima", "Rome", "Oslo"]), cities, outputs=[np.array([1, -1, 0])]),
        case(
            "buckets",
            strings([["Lima", "Rome"], ["", "Bern"]]),
            cities,
            {"default_value": 2, "num_oov_buckets": 100},
        ),
        case("awkward_keys", awkward[::-1], write_table(awkward, np.arange(6))),
        case("extreme_numbers", extremes, numbers),
        case("int32_keys", np.array([-129, 128, 3], np.int32), numbers),
        case("hashed_numbers", unknown, numbers, {"num_oov_buckets": 11}),
        case("remainders", unknown, numbers, {"num_oov_buckets": 11, "fallback": "modulo"}),
        case("identity", unknown, numbers, {"num_oov_buckets": 11, "fallback": "identity"}),
        case("many", many, write_table(many[::5], np.arange(1200))),
        case("large_table", many[::7], write_table(many[100:], np.arange(5900))),
        case("empty_table", strings("a"), write_table(strings([]), np.arange(0))),
        case("no_keys", strings([]).reshape(0, 2), cities),
        damaged("no_header", one[:7]),
        damaged("truncated", one[:-1]),
        damaged("too_many_chains", b"\xff" * 4 + one[4:]),
        damaged("wide_values", one[:6] + b"\x09" + one[7:]),
        damaged("key_past_the_end", one[:-11] + b"\xff" + one[-10:]),
    ]


def _draw(rng: np.random.Generator) -> Case:
    dtype = rng.choice(["string", "int64", "int32"])
    known = np.unique(random_values(rng, dtype, (int(rng.integers(30)),)))
    values = rng.integers(-(2**62), 2**62, known.size) >> rng.integers(63)
    attrs = {
        "default_value": int(rng.integers(-2, 50)),
        "num_oov_buckets": int(rng.choice([0, 1, 7, 2**40])),
        "fallback": str(rng.choice(FALLBACKS)),
    }
    keys = random_values(rng, dtype, random_shape(rng))
    return Case("random", LOOKUP_TABLE_FIND, [keys, write_table(known, values)], attrs)


FIND = Suite(LOOKUP_TABLE_FIND, Oracle(TENSORFLOW, find_in_tensorflow), _cases, _draw)
