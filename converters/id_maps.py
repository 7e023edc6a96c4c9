"""Chains that give each key an id: lookups, hashes, masks and out-of-vocabulary buckets.

However it is spelt, such a chain is a table and a rule for all other keys, and so one node.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

import farmhash
import numpy as np

from ..schemas import INDICES, OpError
from ..schemas.nodes import Array
from ..schemas.tables import write_table
from .graph import Node, Table, Unsupported, Value

FINDS = ("LookupTableFind", "LookupTableFindV2")
SELECTS = ("Select", "SelectV2")
#: Adding a number to a table's ids makes another table. Up to this size, that costs nothing.
_MOST_SHIFTED = 4096


@dataclass(frozen=True, eq=False)
class Entries:
    """Sorted keys and their ids."""

    keys: Array
    ids: Array

    @functools.cached_property
    def table(self) -> Array:
        try:
            return write_table(self.keys, self.ids)
        except OpError as error:
            raise Unsupported(str(error)) from None


_NO_ENTRIES = Entries(np.zeros(0, np.int64), np.zeros(0, np.int64))


@dataclass(frozen=True)
class IdMap:
    """A function of each element of `source`, in the terms of LookupTableFind."""

    source: Value
    default_value: int = 0
    num_oov_buckets: int = 0
    fallback: str = "hash"
    entries: Entries = field(default=_NO_ENTRIES)

    @property
    def attrs(self) -> dict[str, Any]:
        return {n: getattr(self, n) for n in ("default_value", "num_oov_buckets", "fallback")}

    @property
    def fallback_range(self) -> tuple[int, int]:
        default, last = self.default_value, max(self.num_oov_buckets - 1, 0)
        if self.fallback == "identity":
            return min(default, 0), max(default, last)
        return default, default + last

    @property
    def range(self) -> tuple[int, int]:
        low, high = self.fallback_range
        return int(self.entries.ids.min(initial=low)), int(self.entries.ids.max(initial=high))

    def unknown(self, keys: Array) -> Array:
        """The ids that these keys would have if there were no entries."""
        buckets = self.num_oov_buckets
        if self.fallback == "identity":
            return np.where((keys >= 0) & (keys < buckets), keys, self.default_value)
        if buckets <= 1:
            return np.full(keys.size, self.default_value, np.int64)
        if self.fallback == "modulo":
            return np.asarray(self.default_value + keys % buckets)
        texts = keys if keys.dtype.kind == "O" else (b"%d" % key for key in keys.tolist())
        hashes = np.fromiter(map(farmhash.fingerprint64, texts), np.uint64, keys.size)
        return self.default_value + (hashes % np.uint64(buckets)).astype(np.int64)

    def at(self, keys: Array) -> Array:
        """The ids of sorted keys, among which are all the keys of the entries."""
        if keys.size == self.entries.keys.size:
            return self.entries.ids
        ids = self.unknown(keys)
        if self.entries.keys.size:
            ids[np.searchsorted(keys, self.entries.keys)] = self.entries.ids
        return ids


def uniform(value: Value) -> Any:
    """The number or string that every element equals, if there is one."""
    if value.constant is not None:
        return value.constant.item() if value.constant.size == 1 else None
    if filled := value.made_by("Fill"):
        return uniform(filled.inputs[1])
    if value.dtype != "string" and (like := value.made_by("ZerosLike", "OnesLike")):
        return int(like.op == "OnesLike")
    return None


def unwidened(value: Value) -> Value:
    cast = value.made_by("Cast")
    return cast.inputs[0] if cast and (cast.inputs[0].dtype, value.dtype) == INDICES else value


def _union(a: Array, b: Array) -> Array:
    few, many = sorted((a, b), key=len)
    if few is many or not few.size:
        return many
    places = np.searchsorted(many, few)
    is_new = many[np.minimum(places, many.size - 1)] != few
    return np.insert(many, places[is_new], few[is_new]) if is_new.any() else many


def choose(condition: IdMap, if_true: IdMap, if_false: IdMap) -> IdMap:
    """`condition` gives 0 or 1, and has no buckets."""
    maps = condition, if_true, if_false
    keys = functools.reduce(_union, (each.entries.keys for each in maps))
    ids = np.where(*(each.at(keys) for each in maps))
    # Entries that come out unchanged are shared, so that their table is built once.
    unchanged = (m.entries for m in maps if m.entries.keys is keys and (m.entries.ids == ids).all())
    otherwise = if_true if condition.default_value else if_false
    return replace(otherwise, entries=next(unchanged, Entries(keys, ids)))


def is_key(source: Value, key: Any) -> IdMap:
    keys = np.array([key], object if isinstance(key, bytes) else np.int64)
    return IdMap(source, entries=Entries(keys, np.ones(1, np.int64)))


def _operand(value: Value, source: Value) -> IdMap | None:
    if isinstance(number := uniform(value), int) and _spares_shape(value, source):
        return IdMap(source, number)
    found = id_map(value)
    return found if found and found.source is source else None


def _spares_shape(value: Value, source: Value) -> bool:
    """Whether broadcasting with `value` leaves the shape of `source` as it is."""
    if value.shape is None or source.shape is None:
        return value.shape == ()
    return value.shape in (source.shape, *((1,) * n for n in range(len(source.shape) + 1)))


def _condition(value: Value, source: Value) -> IdMap | None:
    if not (node := value.made_by("Equal", "NotEqual")):
        return None
    tested, other = node.inputs if uniform(node.inputs[1]) is not None else node.inputs[::-1]
    if (wanted := uniform(other)) is None or not _spares_shape(other, source):
        return None
    if unwidened(tested) is source:
        equal = is_key(source, wanted)
    elif found := _operand(tested, source):
        low, high = found.fallback_range
        if low < high and low <= wanted <= high:
            return None
        entries = Entries(found.entries.keys, (found.entries.ids == wanted).astype(np.int64))
        equal = IdMap(source, int(low == wanted), entries=entries)
    else:
        return None
    return equal if node.op == "Equal" else choose(equal, IdMap(source, 0), IdMap(source, 1))


def _identity_column(node: Node) -> IdMap | None:
    """`where((ids < 0) | (ids >= count), default, ids)`"""
    condition, default, ids = node.inputs
    either = condition.made_by("LogicalOr")
    below = either and either.inputs[0].made_by("Less")
    above = either and either.inputs[1].made_by("GreaterEqual")
    if not (below and above and below.inputs[0] is ids is above.inputs[0]):
        return None
    count, filler = above.inputs[1], uniform(default)
    if not below.inputs[1].equals(0) or count.shape != () or (uniform(count) or 0) <= 0:
        return None
    fits = filler is not None and _spares_shape(default, ids)
    return IdMap(unwidened(ids), filler, uniform(count), "identity") if fits else None


def _select(node: Node) -> IdMap | None:
    if column := _identity_column(node):
        return column
    if not (branch := id_map(node.inputs[1]) or id_map(node.inputs[2])):
        return None
    condition = _condition(node.inputs[0], branch.source)
    if_true, if_false = (_operand(value, branch.source) for value in node.inputs[1:])
    return choose(condition, if_true, if_false) if condition and if_true and if_false else None


_table_entries: WeakKeyDictionary[Table, Entries] = WeakKeyDictionary()


def entries_of(table: Table) -> Entries:
    """Where the values are not integers, the ids are their positions."""
    if table not in _table_entries:
        keys = table.keys if table.keys.dtype.kind == "O" else table.keys.astype(np.int64)
        ids = table.values if holds_ids(table) else np.arange(keys.size)
        _table_entries[table] = Entries(keys, ids.astype(np.int64))
    return _table_entries[table]


def holds_ids(table: Table) -> bool:
    return table.values.dtype.kind == "i" and table.values.ndim == 1


def _find(node: Node) -> IdMap | None:
    handle, keys, default = node.inputs
    table = handle.resource
    if isinstance(table, Table) and holds_ids(table) and uniform(default) is not None:
        return IdMap(unwidened(keys), uniform(default), entries=entries_of(table))
    return None


def _hash(node: Node) -> IdMap:
    source = node.inputs[0]
    text = source.made_by("AsString")
    is_plain = text and text.attrs["width"] <= 1 and not text.attrs["fill"]
    if text and is_plain and text.inputs[0].dtype in INDICES:
        source = unwidened(text.inputs[0])
    return IdMap(source, 0, node.attrs["num_buckets"])


def _remainder(node: Node) -> IdMap | None:
    value, divisor = node.inputs
    if (uniform(divisor) or 0) > 0 and _spares_shape(divisor, value):
        return IdMap(unwidened(value), 0, uniform(divisor), "modulo")
    return None


def _shift(node: Node) -> IdMap | None:
    value, other = node.inputs if uniform(node.inputs[1]) is not None else node.inputs[::-1]
    amount, found = uniform(other), id_map(value)
    if amount is None or not found or not _spares_shape(other, found.source):
        return None
    (low, high), limits = found.range, np.iinfo(value.dtype)
    if low + amount < limits.min or high + amount > limits.max:
        return None
    if found.fallback == "identity" or found.entries.keys.size > _MOST_SHIFTED:
        return None
    entries = Entries(found.entries.keys, found.entries.ids + amount)
    return replace(found, default_value=found.default_value + amount, entries=entries)


def _cast(node: Node) -> IdMap | None:
    found, limits = id_map(node.inputs[0]), np.iinfo(node.outputs[0].dtype)
    return found if found and limits.min <= found.range[0] <= found.range[1] <= limits.max else None


_READERS: dict[str, Callable[[Node], IdMap | None]] = {
    **dict.fromkeys(FINDS, _find),
    **dict.fromkeys(SELECTS, _select),
    **dict.fromkeys(("Add", "AddV2"), _shift),
    "StringToHashBucketFast": _hash,
    "FloorMod": _remainder,
    "Cast": _cast,
}


def id_map(value: Value) -> IdMap | None:
    """The chain that ends in `value`, taken as far back as it goes."""
    if value.dtype not in INDICES or not value.node or value.node.op not in _READERS:
        return None
    if IdMap not in value.findings:
        value.findings[IdMap] = _READERS[value.node.op](value.node)
    found: IdMap | None = value.findings[IdMap]
    return found
