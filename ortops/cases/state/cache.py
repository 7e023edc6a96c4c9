from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Result, Step, Suite
from ortops.schemas import Op
from ortops.schemas.nodes import Array
from ortops.schemas.state.cache import (
    CACHE_ADD,
    CACHE_ALL_INDEX_TO_LOCAL,
    CACHE_REMOTE_INDEX_TO_LOCAL,
    LRU_CACHE,
)

_ORACLE = "cachetools.LRUCache"
_TYPES = CACHE_ADD.types["T"]
_HISTORY = ([10, 20, 10], [30, 40], [50, 10])


class _OnCachetools:
    """The oracle keeps one cache in each session, and so needs no handles."""

    def __init__(self, session: dict[Any, Any], **attrs: Any) -> None:
        self.session, self.attrs = session, attrs

    def slots(self) -> dict[int, int]:
        import cachetools

        cache = self.session["cache"]
        # The base class reads an entry without counting that as a use.
        return {key: cachetools.Cache.__getitem__(cache, key) for key in cache}


class _Open(_OnCachetools):
    def __call__(self) -> None:
        import cachetools

        size = np.float32(self.attrs["cache_size"]) * np.float32(self.attrs["load_factor"])
        self.session.setdefault("cache", cachetools.LRUCache(max(int(size), 1)))


class _Add(_OnCachetools):
    def __call__(self, handle: None, ids: Array) -> list[Array]:
        cache = self.session["cache"]
        entered: dict[int, int] = {}
        left: dict[int, int] = {}
        for key in ids.tolist():
            if cache.get(key) is None:
                slot = len(cache)
                if slot == cache.maxsize:
                    evicted, slot = cache.popitem()
                    left[evicted] = slot
                cache[key] = entered[key] = slot
        columns = entered.keys(), entered.values(), left.keys(), left.values()
        return [np.array(list(column), ids.dtype) for column in columns]


class _Find(_OnCachetools):
    def __call__(self, handle: None, ids: Array) -> Any:
        return np.vectorize(self.slots().__getitem__, [ids.dtype])(ids)


class _List(_OnCachetools):
    def __call__(self, handle: None) -> Array:
        ids = {slot: key for key, slot in self.slots().items()}
        return np.array([ids[slot] for slot in range(len(ids))], self.attrs["dtype"])


def _opening(size: int = 3, dtype: str = "int64", **attrs: Any) -> Step:
    return Step(LRU_CACHE, (), {"cache_size": size, "dtype": dtype, **attrs})


def _after(
    op: Op,
    name: str,
    history: Iterable[Any],
    ids: Any = None,
    cache: Step | None = None,
    outputs: Sequence[Any] | None = None,
    error: str | None = None,
) -> Case:
    """Opens a cache, adds each batch of `history`, and then calls `op`."""
    cache = cache or _opening()
    dtype = cache.attrs["dtype"]
    before = [cache, *(Step(CACHE_ADD, [Result(0), np.array(x, dtype)]) for x in history)]
    inputs = [Result(0)] if ids is None else [Result(0), np.array(ids, dtype)]
    attrs = {"dtype": dtype} if ids is None else {}
    expected = outputs and [np.array(output, dtype) for output in outputs]
    return Case(name, op, inputs, attrs, expected, error, before)


def _extremes(dtype: str) -> list[int]:
    return [np.iinfo(dtype).max, np.iinfo(dtype).min, 1]


def _open_cases() -> list[Case]:
    def case(name: str, step: Step, error: str | None = None, *before: Step) -> Case:
        return Case(name, LRU_CACHE, (), step.attrs, error=error, before=before)

    factor = "load_factor must be above 0 and at most 1, got"
    is_open = "the cache 'LruCache' is open with cache_size 3, load_factor 1 and dtype int64, got"
    return [
        case("default_name", _opening()),
        case("private", _opening(shared_name="")),
        case("shared_by_the_process", _opening(container="cases", shared_name="users")),
        case("opened_twice", _opening(), None, _opening()),
        case("no_slots", _opening(0), "cache_size must be at least 1, got 0"),
        case("too_many_slots", _opening(2**31 + 1, "int32"), "at most 1073741824 slots"),
        case("most_slots", _opening(2**63 - 1, load_factor=0.5), f"slots, got {2**62}"),
        case("zero_load", _opening(load_factor=0), f"{factor} 0"),
        case("overload", _opening(load_factor=1.1), f"{factor} 1.1"),
        case("nan_load", _opening(load_factor=np.nan), f"{factor} nan"),
        case("float_ids", _opening(dtype="float32"), "uint32 or uint64, got float32"),
        case("other_size", _opening(4), "is open with cache_size", _opening()),
        case("other_load", _opening(load_factor=0.5), is_open, _opening()),
        case("other_type", _opening(dtype="uint64"), is_open, _opening()),
    ]


def _two_caches(name: str, first: Step, second: Step, entering: list[int]) -> Case:
    """Adds the id 7 through each of two LruCache nodes."""
    seven = np.array([7])
    before = [first, second, Step(CACHE_ADD, [Result(0), seven])]
    outputs = [np.array(x, np.int64) for x in (entering, [0] * len(entering), [], [])]
    differs = "the oracle has no names"
    return Case(name, CACHE_ADD, [Result(1), seven], {}, outputs, before=before, differs=differs)


def _bad_handles(valid: Case) -> list[Case]:
    def given(name: str, handle: Any, error: str) -> Case:
        inputs = [handle, *valid.inputs[1:]]
        return replace(valid, name=name, inputs=inputs, outputs=None, error=error)

    return [
        given("made_up_handle", np.int64(0), "cache must be the handle of an open cache, got 0"),
        given("two_handles", np.array([1, 2]), "cache must have rank 0, got 1"),
    ]


def _add_cases() -> list[Case]:
    case = partial(_after, CACHE_ADD)
    evicts = case("evicts", _HISTORY[:1], _HISTORY[1], outputs=[[30, 40], [2, 1], [20], [1]])
    skewed = np.random.default_rng(0).zipf(1.1, (12, 900))
    private, seven_tenths = _opening(shared_name=""), _opening(10, load_factor=0.7)
    return [
        evicts,
        case("fills", [], _HISTORY[0], outputs=[[10, 20], [0, 1], [], []]),
        case("returns", _HISTORY[:2], _HISTORY[2], outputs=[[50, 10], [0, 2], [10, 30], [0, 2]]),
        case("empty", _HISTORY, []),
        case("zero_is_an_id", [], [0, 0], outputs=[[0], [0], [], []]),
        case("more_ids_than_slots", _HISTORY, [1, 2, 10, 1] * 50),
        case("one_slot", [[1], [1, 1]], [2], _opening(1, load_factor=0.1)),
        case("load_factor_in_float32", [range(7)], [9], seven_tenths, [[9], [0], [0], [0]]),
        case("long_history", skewed[1:], skewed[0], _opening(1000)),
        *(case(dtype, [[4, 5]], _extremes(dtype), _opening(3, dtype)) for dtype in _TYPES),
        _two_caches("same_name", _opening(), _opening(), []),
        _two_caches("other_name", _opening(), _opening(shared_name="items"), [7]),
        _two_caches("no_name", private, private, [7]),
        case("too_many_ids", [], [1, 2, 3, 4], error="at most 3 distinct ids"),
        case("matrix", [], [[1]], error="ids must have rank 1, got 2"),
        replace(
            case("other_type", [], [1], error="ids must be int64, as the cache is, got int32"),
            inputs=[Result(0), np.array([1], np.int32)],
        ),
        *_bad_handles(evicts),
    ]


def _find_cases() -> list[Case]:
    case = partial(_after, CACHE_REMOTE_INDEX_TO_LOCAL)
    vector = case("vector", _HISTORY, [10, 50, 40], outputs=[[2, 0, 1]])
    many = np.arange(40_000) * 2**20
    late_faults = [*many[:30_000], 7, *many, 8]
    return [
        vector,
        case("scalar", _HISTORY, 40),
        case("matrix", _HISTORY, [[10, 10], [40, 50]]),
        case("empty", [], np.zeros((2, 0))),
        case("many", [many], many[::-1], _opening(len(many))),
        *(case(t, [_extremes(t)], _extremes(t)[::-1], _opening(3, t)) for t in _TYPES),
        case("evicted", _HISTORY, [10, 20], error="must be in the cache, got 20, which is not"),
        case("zero_in_an_empty_cache", [], [0], error="got 0, which is not"),
        case("negative", [], [-5], _opening(3, "int32"), error="got -5, which is not"),
        case("first_fault", [many], late_faults, _opening(len(many)), error="got 7, which is not"),
        *_bad_handles(vector),
    ]


def _list_cases() -> list[Case]:
    case = partial(_after, CACHE_ALL_INDEX_TO_LOCAL)
    full = case("full", _HISTORY, outputs=[[50, 40, 10]])
    lookup = Step(CACHE_REMOTE_INDEX_TO_LOCAL, [Result(0), np.array([1])])
    unused = case("lookups_are_not_uses", [[1, 2, 3], [4]], outputs=[[4, 2, 3]])
    return [
        full,
        case("empty", [], outputs=[[]]),
        replace(unused, before=[*unused.before[:2], lookup, unused.before[2]]),
        *(case(dtype, [_extremes(dtype)], cache=_opening(5, dtype)) for dtype in _TYPES),
        replace(
            case("other_type", [], error="dtype must be int64, as the cache is, got uint32"),
            attrs={"dtype": "uint32"},
        ),
        *_bad_handles(full),
    ]


def _draw_opening(rng: np.random.Generator) -> Step:
    factor = float(rng.choice([1, rng.uniform(0.7, 1)]))
    return _opening(int(rng.integers(1, 80)), str(rng.choice(_TYPES)), load_factor=factor)


def _draw(op: Op, rng: np.random.Generator) -> Case:
    cache = _draw_opening(rng)
    size, dtype = cache.attrs["cache_size"], cache.attrs["dtype"]
    pool = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, 2 * size, dtype)
    *history, last = (rng.choice(pool, rng.integers(0, size + 2)) for _ in range(6))
    if op is CACHE_REMOTE_INDEX_TO_LOCAL:
        last = rng.permutation(history[rng.integers(-2, 0)])
    return _after(op, "random", history, None if op is CACHE_ALL_INDEX_TO_LOCAL else last, cache)


def _suite(op: Op, oracle: type, cases: Any) -> Suite:
    return Suite(op, Oracle(_ORACLE, oracle), cases, partial(_draw, op))


OPEN = replace(
    _suite(LRU_CACHE, _Open, _open_cases),
    draw=lambda rng: Case("random", LRU_CACHE, (), _draw_opening(rng).attrs),
)
ADD = _suite(CACHE_ADD, _Add, _add_cases)
FIND = _suite(CACHE_REMOTE_INDEX_TO_LOCAL, _Find, _find_cases)
LIST = _suite(CACHE_ALL_INDEX_TO_LOCAL, _List, _list_cases)
