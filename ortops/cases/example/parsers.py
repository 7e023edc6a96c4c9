from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ortops.cases import Case, Suite, strings
from ortops.schemas import Op
from ortops.schemas.example import parsers
from ortops.schemas.example.features import SEQUENCE_PARSERS

from ._draw import draw
from ._specs import Spec, parser_case, parser_oracle
from ._wire import (
    UNKNOWN_FIELDS,
    entry,
    example,
    feature,
    feature_lists,
    field,
    floats,
    ints,
    steps,
    texts,
)

_IDS = Spec("ids", "sparse")
_AGE = Spec("age", "dense", default=7)
_EXTREMES = [0, 127, 128, -1, 2**56 - 1, 2**56, 2**63 - 1, -(2**63)]
_PROTOBUF = "TensorFlow's fast parser does not read this as protobuf does"


def _case(op: Op, name: str, records: Sequence[bytes], *specs: Spec, **result: Any) -> Case:
    """An op that takes no batch gets the last record."""
    return parser_case(
        name, op, records if 1 in op.inputs[0].ranks else records[-1], specs, **result
    )


def _every_layout(op: Op) -> tuple[list[bytes], list[Spec]]:
    record = example(
        ids=ints(*_EXTREMES),
        grid=floats(1.5, -0.0, np.inf, np.nan),
        words=texts(b"", b"\0\xff", b"x" * 200),
        unread=floats(1),
        scores=floats(1, 2, 3),
    )
    specs = [
        _IDS,
        Spec("words", "sparse", "string"),
        Spec("grid", "dense", "float32", (2, 2), [[1, 2], [3, 4]]),
        Spec("city", "dense", "string", (1,), [b"\xff\0"]),
    ]
    ragged = [Spec("scores", "ragged", "float32", split_type="int32"), Spec("none", "ragged")]
    if op.name in SEQUENCE_PARSERS:
        record += feature_lists(
            ids=steps(ints(1, 2), b"", ints(), ints(3)),
            pairs=steps(texts(b"a", b"b"), texts(b"", b"d")),
            times=steps(floats(1), floats(), floats(2, 3)),
        )
        specs += [
            replace(_IDS, is_list=True),
            Spec("pairs", "dense", "string", (2,), is_list=True, allow_missing=True),
        ]
        ragged.append(Spec("times", "ragged", "float32", is_list=True, split_type="int32"))
    return [b"", example(ids=ints(5)), record], specs + ragged * op.name.endswith("V2")


def _feature_cases(op: Op) -> Iterator[Case]:
    case = partial(_case, op)
    yield case("sparse_and_dense", [example(age=ints(30)), example(ids=ints(4, 5))], _IDS, _AGE)
    records, specs = _every_layout(op)
    yield case("every_layout", records, *specs)
    yield case("empty_record", [b""], *specs)
    if 1 in op.inputs[0].ranks:
        yield case("empty_batch", [], *specs)
        yield case("many_records", records * 30, *specs)
    if op.name.endswith("V2"):
        yield parser_case("scalar", op, records[-1], specs)
    yield case("extreme_scalars", [example(age=ints(n)) for n in _EXTREMES], _AGE)
    yield case("long_list", [example(ids=ints(*_EXTREMES * 400, *range(3000)))], _IDS)
    alike = [f"shared_head_{i}_shared_tail" for i in range(3)] + ["", "a", "a\0", "é"]
    record = example(**{key: ints(i) for i, key in enumerate(alike)})
    yield case("similar_keys", [record], *(replace(_AGE, key=key) for key in alike[1:]))
    yield case("no_kind", [example(ids=b"")], _IDS)


def _packing_cases(op: Op) -> Iterator[Case]:
    words = Spec("w", "dense", "string", (2,), [b"", b"x" * 40])
    plain = _case(op, "", [b"", example(w=texts(b"a\0", b"bc"))], words)
    batched = plain.inputs[0].ndim
    items = [b"", b"x" * 40] * batched + [b"a\0", b"bc"]
    outputs = [
        np.frombuffer(b"\0".join(items) + b"\0", np.uint8),
        np.cumsum([0, *(len(item) + 1 for item in items)]),
        np.array([2] * (batched + 1)),
    ]

    def packing(name: str, *indices: int, **result: Any) -> Case:
        attrs = {**plain.attrs, "packed_outputs": indices}
        return replace(plain, name=name, attrs=attrs, differs="TensorFlow does not pack", **result)

    yield packing("packed_output", 0, outputs=outputs)
    yield packing("packed_twice", 0, 0, error="must name distinct string outputs, got 0")
    yield packing("packed_out_of_range", -1, error="must name distinct string outputs, got -1")


def _encoding_cases(op: Op) -> Iterator[Case]:
    def pair(name: str, record: bytes, **result: Any) -> Case:
        """A record that holds the values 1 and 2."""
        spec = Spec("x", "dense", shape=(2,))
        values = np.array([[1, 2]] if 1 in op.inputs[0].ranks else [1, 2])
        return _case(op, name, [record], spec, outputs=[values], **result)

    key, unknown = field(1, b"x"), b"".join(UNKNOWN_FIELDS)
    odd = partial(pair, differs=None if op is parsers.PARSE_SINGLE_SEQUENCE_EXAMPLE else _PROTOBUF)
    yield pair("unpacked", example(x=feature("int64", [1, 2], packed=False)))
    yield pair("concatenated", example(x=floats(9)) + example(y=ints()) + example(x=ints(1, 2)))
    yield pair("repeated_key", field(1, entry(b"x", ints(3)) + entry(b"x", ints(1, 2))))
    yield odd("value_before_key", field(1, field(1, field(2, ints(1, 2)) + key)))
    yield odd("entry_without_value", field(1, field(1, field(1, b"y"))) + example(x=ints(1, 2)))
    yield odd("packed_in_chunks", example(x=field(3, field(1, b"\1") + field(1, b"\2"))))
    yield odd("merged_values", field(1, field(1, key + field(2, ints(1)) + field(2, ints(2)))))
    yield odd("last_kind_wins", example(x=ints(5) + floats(1) + ints(1, 2)))
    yield odd("padded_varints", example(x=b"\x1a\x86\x00\x0a\x04\x81\x80\x00\x02"))
    values = unknown + field(3, unknown + b"\x08\x01\x08\x02")
    entries = unknown + field(1, key + unknown + field(2, values))
    yield odd("unknown_fields", unknown + field(1, entries))

    one = np.array([[1]] if 1 in op.inputs[0].ranks else [1])
    twice = [Spec("x", "dense", shape=(1,))] * 2
    why = "TensorFlow's key table cannot hold a key twice"
    yield _case(op, "key_twice", [example(x=ints(1))], *twice, outputs=[one, one], differs=why)


def _refusals(op: Op) -> Iterator[Case]:
    case, good = partial(_case, op), example(age=ints(1))
    where = f"record {int(1 in op.inputs[0].ranks)}: "

    def bad(name: str, record: bytes, spec: Spec, error: str, **result: Any) -> Case:
        return case(name, [good, record], spec, error=where + error, **result)

    yield bad("required", b"", Spec("age", "dense"), "feature 'age' is required but missing")
    yield bad("wrong_kind", example(age=floats(1)), _AGE, "feature 'age' must hold int64 values")
    yield bad("wrong_empty_kind", example(ids=texts()), _IDS, "feature 'ids' must hold int64")
    yield bad("too_many", example(age=ints(1, 2)), _AGE, "feature 'age' must hold 1 value, got 2")
    yield bad("empty_list", example(age=ints()), _AGE, "feature 'age' must hold 1 value, got 0")

    message = "SequenceExample" if op.name in SEQUENCE_PARSERS else "Example"
    broken = f"the {message} is truncated or corrupt"
    lenient = "TensorFlow lets some malformed records through"
    yield bad("truncated", good[:-1], _AGE, broken, differs=lenient)
    yield bad("truncated_unknown_field", good + b"\x7a\x05", _AGE, broken, differs=lenient)
    yield bad("long_tag", good + b"\xc0\xf8\xff\xff\x3f\x40", _AGE, broken, differs=lenient)
    yield bad("deep_groups", b"\x7b" * 5000 + b"\x7c" * 5000, _AGE, broken, differs=lenient)
    yield bad("repr", repr(good).encode(), _AGE, f"{broken}; it looks like", differs=lenient)
    strict = op is parsers.PARSE_SINGLE_SEQUENCE_EXAMPLE
    for name, spec, value in [
        ("unfinished_varint", _AGE, field(3, field(1, b"\x80"))),
        ("overlong_varint", _IDS, field(3, field(1, b"\1" * 50 + b"\x80" * 10 + b"\1"))),
        ("partial_float", Spec("x", "sparse", "float32"), field(2, field(1, bytes(5)))),
        ("truncated_string", Spec("x", "sparse", "string"), field(1, b"\x0a\x05abc")),
    ]:
        error = broken if strict else f"feature '{spec.key}' is truncated or corrupt"
        yield bad(name, example(**{spec.key: value}), spec, error, differs=lenient)
    for name, record in [
        ("corrupt_unread_feature", example(other=field(3, b"\x0a\x7f"))),
        ("key_is_not_utf8", field(1, entry(b"\xff", ints(1)))),
    ]:
        yield case(name, [record], _AGE, error=broken if strict else None)

    names = ["first"] if 1 in op.inputs[0].ranks else "first"
    yield case("named", [b""], Spec("x", "dense"), names=names, error="record 0 ('first'): feature")
    yield case(
        "too_many_names",
        [good],
        _AGE,
        names=["a", "b"],
        error="names must be empty or one for each of the 1 records, got 2",
        differs="TensorFlow's ParseSingleExample takes no names",
    )
    yield case(
        "default_shape",
        [good],
        replace(_AGE, default=[7]),
        error="the default of feature 'age' must be empty or have the shape [], got [1]",
    )
    yield case(
        "huge_shape",
        [good],
        Spec("age", "dense", shape=(2**40,)),
        error="is above the limit",
        differs="TensorFlow tries to allocate it",
    )


def _example_cases(op: Op) -> Iterator[Case]:
    case = partial(_case, op)
    pairs = Spec("x", "dense", shape=(-1, 2), default=-1)
    words = Spec("w", "dense", "string", (-1,), [b"pad"])
    records = [example(x=ints(1, 2)), b"", example(x=ints(3, 4, 5, 6), w=texts(b"a", b""))]
    yield case("variable_length", records, pairs, words)
    yield case("variable_length_all_missing", [b""], pairs, words)
    yield case("no_kind_takes_default", [example(age=b"")], _AGE)
    yield case("not_a_multiple", [example(x=ints(1))], pairs, error="a multiple of 2 values, got 1")
    yield case("no_padding", [b""], replace(pairs, default=()), error="must be one padding value")
    yield case("zero_size", [b""], replace(pairs, shape=(-1, 0)), error="at least 1, got [-1, 0]")
    valid = case("", [b""], _AGE)
    yield replace(
        valid,
        name="default_type",
        inputs=[*valid.inputs[:2], strings("7")],
        error="the default of feature 'age' must be int64, got string",
        differs="TensorFlow takes the type from the default",
    )


def _sequence_cases(op: Op) -> Iterator[Case]:
    case = partial(_case, op)
    dense = Spec("x", "dense", is_list=True)
    records = [feature_lists(x=steps(*map(ints, range(count)))) for count in (1, 0, 3)]
    yield case("padded_lists", records, dense)
    yield case("assumed_empty", [b""], replace(dense, allow_missing=True))
    yield case("missing_list", [b""], dense, error="feature list 'x' is required but missing")
    yield case("context_with_no_kind", [example(age=b"")], _AGE, error="must hold 1 value, got 0")
    for name, step, error in [
        ("step_of_wrong_kind", floats(1), "int64 values, got float32"),
        ("step_too_long", ints(1, 2), "1 value, got 2"),
        ("step_with_no_kind", b"", "1 value, got 0"),
    ]:
        record = feature_lists(x=steps(ints(1), step))
        yield case(name, [record], dense, error=f"step 1 of feature list 'x' must hold {error}")
    yield case("open_shape", [b""], replace(dense, shape=(-1,)), error="at least 0, got [-1]")


def _suite(op: Op) -> Suite:
    own = _sequence_cases if op.name in SEQUENCE_PARSERS else _example_cases
    groups = (_feature_cases, own, _packing_cases, _encoding_cases, _refusals)
    return Suite(
        op,
        parser_oracle(op),
        lambda: [case for group in groups for case in group(op)],
        partial(draw, op),
    )


EXAMPLE = _suite(parsers.PARSE_EXAMPLE)
SINGLE_EXAMPLE = _suite(parsers.PARSE_SINGLE_EXAMPLE)
EXAMPLE_V2 = _suite(parsers.PARSE_EXAMPLE_V2)
SEQUENCE_EXAMPLE = _suite(parsers.PARSE_SEQUENCE_EXAMPLE)
SINGLE_SEQUENCE_EXAMPLE = _suite(parsers.PARSE_SINGLE_SEQUENCE_EXAMPLE)
SEQUENCE_EXAMPLE_V2 = _suite(parsers.PARSE_SEQUENCE_EXAMPLE_V2)
