"""Batches that are split between threads, and records and key sets beyond the usual sizes."""

import numpy as np
import pytest

from ortops.cases.example import _wire
from ortops.cases.example._draw import random_record, random_specs
from ortops.cases.example._specs import Spec, parser_case
from ortops.cases.running import assert_same, build_model, run_model, run_oracle
from ortops.schemas.example.parsers import PARSE_EXAMPLE_V2, PARSE_SEQUENCE_EXAMPLE_V2


def assert_as_tensorflow(op, records, specs):
    case = parser_case("large", op, records, specs)
    assert_same(run_model(build_model(case, packed=True)), run_oracle(case))


@pytest.mark.parametrize(
    "op", [PARSE_EXAMPLE_V2, PARSE_SEQUENCE_EXAMPLE_V2], ids=lambda op: op.name
)
@pytest.mark.parametrize("seed", range(4))
def test_many_chunks(op, seed):
    rng = np.random.default_rng(seed)
    specs = list(random_specs(rng, op))
    records = [random_record(rng, specs, fault_rate=0) for _ in range(60)]
    assert_as_tensorflow(op, [records[i] for i in rng.integers(0, 60, 3001)], specs)


def test_the_first_bad_record_is_named():
    records = [_wire.example(a=_wire.ints(1), b=_wire.ints(2))] * 20_000
    records[7001] = _wire.example(a=_wire.ints(1))
    records[7002] = records[19_000] = b"\xff"
    case = parser_case("bad", PARSE_EXAMPLE_V2, records, [Spec("a", "dense"), Spec("b", "dense")])
    with pytest.raises(Exception, match="record 7001: feature 'b' is required"):
        run_model(build_model(case, packed=True))


@pytest.mark.parametrize("boundary", [2**7, 2**14, 2**21])
def test_lengths_that_need_one_more_byte(boundary):
    sizes = range(boundary - 12, boundary + 2)
    records = [_wire.example(x=_wire.texts(b"\x0a" * size)) for size in sizes]
    assert_as_tensorflow(PARSE_EXAMPLE_V2, records, [Spec("x", "dense", "string")])


@pytest.mark.parametrize("bits", [7, 28, 35, 56, 63])
def test_id_lists_of_every_length(bits):
    rng = np.random.default_rng(bits)
    lists = [rng.integers(0, 2**bits, n) >> rng.integers(0, bits, n) for n in range(300)]
    records = [_wire.example(x=_wire.ints(*ids.tolist())) for ids in lists]
    assert_as_tensorflow(PARSE_EXAMPLE_V2, records, [Spec("x", "ragged")])


def test_keys_that_differ_only_in_the_middle():
    keys = [f"{'a' * size}{i:03}{'z' * 9}" for size in (8, 18, 40) for i in range(200)]
    record = _wire.example(**{key: _wire.ints(i) for i, key in enumerate(keys)})
    assert_as_tensorflow(PARSE_EXAMPLE_V2, [record], [Spec(key, "dense") for key in keys[::2]])
