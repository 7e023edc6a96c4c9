"""`UnicodeScriptTokenizer`, whose trace of over a thousand nodes becomes one.

The identities in `ragged_bookkeeping` leave a short expression for each of its results, and each is
recognised here on its own. One that is written differently is converted op by op.
"""

from typing import NamedTuple

import numpy as np

from ...schemas import Info, add
from ...schemas.text.unicode_script import UNICODE_SCRIPT_TOKENIZE_STRINGS as FUSED
from ..builder import Builder
from ..emitter import Emitter
from ..graph import Node, Value
from ..partitions import (
    counts_up,
    first_size,
    joined_rows,
    row_count,
    row_ids,
    row_limits,
    row_starts,
    size_of,
    vector,
)
from ..patterns import Found, Matcher, Pattern, anything, match, named, op, where
from ..registry import lowers, simplifies

_TOKENIZE = "UnicodeScriptTokenizeWithOffsets"
_REPLACING = {"errors": b"replace", "replacement_char": 0xFFFD, "replace_control_characters": False}


class _Tokens(NamedTuple):
    text: Value
    starts: Value
    limits: Value
    splits: Value


def _decoded(output: int) -> Matcher:
    """An output of the node that made the tokenizer's code points."""
    return where(anything, lambda value, found: value is _sibling(found["code_points"], output))


def _sibling(value: Value, index: int) -> Value | None:
    return value.node.outputs[index] if value.node and index < len(value.node.outputs) else None


def _fused(builder: Builder, tokenize: Node) -> _Tokens | None:
    """The same tokens straight from strings, if these code points are decoded plainly from some."""
    code_points, splits = tokenize.inputs
    decode = code_points.made_by("UnicodeDecode", "UnicodeDecodeWithOffsets", index=1)
    if not (decode and splits is decode.outputs[0] and splits.dtype == "int64"):
        return None
    if decode.problem or not _REPLACING.items() <= decode.attrs.items():
        return None
    each = tokenize.outputs[2].shape
    infos = [Info("string", each), Info("int64", each), Info("int64", each), splits.info]
    attrs = {"keep_whitespace": tokenize.attrs["keep_whitespace"]}
    return _Tokens(*builder.merged(FUSED.name, decode.inputs, infos, attrs))


def _read_size_from(builder: Builder, source: Value) -> None:
    """The first reader of a size serves all later ones, and must not keep replaced nodes alive."""
    for dtype in ("int32", "int64"):
        size_of(builder, source, dtype)


@simplifies("UnicodeDecode", "UnicodeDecodeWithOffsets")
def row_count_from_strings(builder: Builder, node: Node) -> None:
    if node.inputs[0].rank == 1:
        _read_size_from(builder, node.inputs[0])


@simplifies(_TOKENIZE)
def row_splits_from_strings(builder: Builder, node: Node) -> list[Value] | None:
    fused = _fused(builder, node)
    _, inner_splits, starts, limits, _ = node.outputs
    starts.shape = limits.shape = fused.starts.shape if fused else starts.shape
    inner_splits.shape = (add(first_size(starts), 1),)
    if not fused:
        return None
    _read_size_from(builder, fused.starts)
    return [*node.outputs[:4], fused.splits]


@simplifies("UnicodeEncode")
def tokens_from_strings(builder: Builder, node: Node) -> Value | None:
    values, splits = node.inputs
    tokenize = values.made_by(_TOKENIZE)
    # Decoding leaves nothing invalid, so the encoder's way with errors does not matter.
    if node.problem or not (tokenize and splits is tokenize.outputs[1]):
        return None
    fused = _fused(builder, tokenize)
    return fused.text if fused else None


def _gather(source: Pattern, indices: Pattern) -> Matcher:
    return op("GatherV2", source, indices, 0, batch_dims=0)


def _token_offsets(output: int) -> Matcher:
    return named("offsets", op(_TOKENIZE, "code_points", anything, output=output))


def _from_row_start(offsets: Pattern, splits: Pattern) -> Matcher:
    return op("AddV2", offsets, _gather(row_starts(splits), row_ids("token_splits")))


def _counts_from_one(value: Value, found: Found) -> bool:
    splits = _sibling(found["code_points"], 0)
    if splits is None or value.shape != (row_count(splits),):
        return False
    if value.constant is not None:
        return np.array_equal(value.constant, np.arange(value.constant.size) + 1)
    return bool(match(row_limits(where(anything, lambda whole, _: counts_up(whole))), value))


def _is_decoded_input(value: Value, found: Found) -> bool:
    decode = found["code_points"].node
    return decode is not None and value is decode.inputs[0]


def _joins_two_parts(value: Value, found: Found) -> bool:
    joined, splits = joined_rows(value), _sibling(found["code_points"], 0)
    is_pairs = value.node is not None and value.node.inputs[3].equals([2])
    return (
        is_pairs
        and splits is not None
        and joined == (_sibling(found["ends"], 0), row_count(splits))
    )


# `byte_starts[:, 1:]`, and then `concat([that, lengths], axis=1)`: where each code point ends.
_SECONDS = op("Minimum", op("AddV2", row_starts(_decoded(0)), 1), row_limits(_decoded(0)))
_LATER = named("later", op("RaggedRange", _SECONDS, row_limits(_decoded(0)), 1, output=1))
_LENGTHS = op("StringLength", where(anything, _is_decoded_input), unit=b"BYTE")
_BOTH_VALUES = op(
    "ConcatV2",
    _gather(_decoded(2), _LATER),
    vector(op("Reshape", op("Cast", op("ExpandDims", _LENGTHS, 1)), anything)),
    0,
)
_BOTH_SPLITS = op(
    "ConcatV2",
    where(anything, lambda value, found: value is _sibling(found["later"], 0)),
    op(
        "AddV2",
        where(anything, _counts_from_one),
        where(anything, lambda size, found: size.elements == found["later"].shape),
    ),
    0,
)
_START_PLACES = _from_row_start(_token_offsets(2), _decoded(0))
_LIMIT_PLACES = _from_row_start(op("Sub", _token_offsets(3), 1), where(anything, _joins_two_parts))


def _tokens_of(builder: Builder, found: Found) -> _Tokens | None:
    tokenize = found["offsets"].node
    fused = _fused(builder, tokenize) if tokenize else None
    return fused if fused and fused.splits is found["token_splits"] else None


@simplifies("GatherV2")
def byte_starts_from_strings(builder: Builder, node: Node) -> Value | None:
    found = match(_gather("byte_starts", _START_PLACES), node.outputs[0])
    if not (found and match(_decoded(2), found["byte_starts"], **found)):
        return None
    fused = _tokens_of(builder, found)
    return fused.starts if fused else None


@simplifies("GatherV2")
def byte_limits_from_strings(builder: Builder, node: Node) -> Value | None:
    ends = named("ends", op("RaggedGather", "both_splits", "both_values", anything, output=1))
    found = match(_gather(ends, _LIMIT_PLACES), node.outputs[0])
    found = found and match(_BOTH_VALUES, found["both_values"], **found)
    found = found and match(_BOTH_SPLITS, found["both_splits"], **found)
    fused = _tokens_of(builder, found) if found else None
    return fused.limits if fused else None


@lowers(FUSED.name)
def lower_fused_tokenizer(out: Emitter, node: Node) -> list[Value]:
    return out.op(FUSED, *node.inputs, **node.attrs)
