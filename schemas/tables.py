"""Writes and reads the tensor that holds a lookup table. LookupTableFind's page has the layout."""

import struct

import numpy as np

from .declaration import OpError
from .nodes import Array

_HEADER = struct.Struct("<IHH")
_PADDING = 8
_MOST_ENTRY_BYTES = 2**32 - 1
#: Up to this many keys, spare chains cost little memory and save most key comparisons.
_SMALL = 4096


def key_bytes(keys: Array) -> list[bytes]:
    """The keys as a table holds them."""
    if keys.dtype.kind == "O":
        return list(keys.flat)
    return list(keys.astype("<i8").ravel().view("V8").tolist())


def _low_bytes(numbers: Array, width: int) -> Array:
    return numbers.astype("<i8").view(np.uint8).reshape(-1, 8)[:, :width]


def _chains(keys: list[bytes], count: int) -> Array:
    import farmhash

    hashes = np.fromiter(map(farmhash.fingerprint64, keys), np.uint64, len(keys))
    # The high half of a 128-bit product, from two products that fit in 64 bits.
    factor, half = np.uint64(count), np.uint64(32)
    high, low = (hashes >> half) * factor, (hashes & np.uint64(0xFFFFFFFF)) * factor
    return np.asarray((high + (low >> half)) >> half, np.int64)


def write_table(keys: Array, values: Array) -> Array:
    """The table for distinct keys, `bytes` or integers, and their integer values.

    It depends only on the set of entries, so equal tables are equal tensors.
    """
    items, values = key_bytes(keys), np.asarray(values, np.int64).ravel()
    chain_count = max(len(items) * (4 if len(items) <= _SMALL else 1), 1)
    chains = _chains(items, chain_count)
    by_key = np.array(sorted(range(len(items)), key=items.__getitem__), np.int64)
    order = by_key[np.argsort(chains[by_key], kind="stable")]
    items, values = [items[i] for i in order.tolist()], values[order]

    lengths = np.fromiter(map(len, items), np.int64, len(items))
    length_width = max((int(lengths.max(initial=0)).bit_length() + 7) // 8, 1)
    value_width = int(np.maximum(values, ~values).max(initial=0)).bit_length() // 8 + 1
    heads = np.hstack([_low_bytes(lengths, length_width), _low_bytes(values, value_width)])
    bounds = np.concatenate([[0], np.cumsum(lengths + heads.shape[1])])
    if bounds[-1] > _MOST_ENTRY_BYTES:
        raise OpError(f"a table may hold {_MOST_ENTRY_BYTES} bytes of entries, got {bounds[-1]}")
    in_head = np.zeros(bounds[-1], bool)
    in_head[bounds[:-1, None] + np.arange(heads.shape[1])] = True
    entries = np.empty(bounds[-1], np.uint8)
    entries[in_head], entries[~in_head] = heads.ravel(), np.frombuffer(b"".join(items), np.uint8)

    starts = bounds[np.searchsorted(chains[order], np.arange(chain_count + 1))].astype("<u4")
    header = _HEADER.pack(chain_count, length_width, value_width)
    return np.frombuffer(header + starts.tobytes() + entries.tobytes() + bytes(_PADDING), np.uint8)


def read_table(table: Array) -> dict[bytes, int]:
    """The entries of a table, with the keys as `key_bytes` gives them."""
    data, damaged = table.tobytes(), OpError("table is damaged")
    if len(data) < _HEADER.size:
        raise damaged
    chain_count, length_width, value_width = _HEADER.unpack_from(data)
    at, end = _HEADER.size + 4 * (chain_count + 1), len(data) - _PADDING
    if not (chain_count and 1 <= length_width <= 4 and 1 <= value_width <= 8 and at <= end):
        raise damaged
    if int.from_bytes(data[at - 4 : at], "little") != end - at:
        raise damaged
    entries = {}
    while at < end:
        value_at, key_at = at + length_width, at + length_width + value_width
        at = key_at + int.from_bytes(data[at:value_at], "little")
        entries[data[key_at:at]] = int.from_bytes(data[value_at:key_at], "little", signed=True)
    if at != end:
        raise damaged
    return entries
