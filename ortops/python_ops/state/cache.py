import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ortops.python_ops import Array, OpError, implements, quoted, require
from ortops.schemas.state.cache import (
    CACHE_ADD,
    CACHE_ALL_INDEX_TO_LOCAL,
    CACHE_REMOTE_INDEX_TO_LOCAL,
    CACHE_SLOTS,
    LRU_CACHE,
)

from ._resources import find_resource, open_resource, unique_name


@dataclass
class _Cache:
    capacity: int
    dtype: str
    settings: str
    #: The slot of each resident id, from the least to the most recently used.
    slots: OrderedDict[int, int] = field(default_factory=OrderedDict)
    lock: threading.Lock = field(default_factory=threading.Lock)


def _shown(factor: np.float32) -> str:
    return str(factor).removesuffix(".0")


def _capacity(cache_size: int, factor: np.float32) -> int:
    require(
        0 < factor <= 1,
        f"attribute load_factor must be above 0 and at most 1, got {_shown(factor)}",
    )
    capacity = cache_size if factor == 1 else max(1, int(np.float32(cache_size) * factor))
    require(
        capacity <= CACHE_SLOTS.value,
        f"a cache may have at most {CACHE_SLOTS.value} slots, got {capacity}",
    )
    return capacity


@implements(LRU_CACHE)
class LruCache:
    def __init__(
        self,
        session: dict[Any, Any],
        *,
        cache_size: int,
        load_factor: float,
        container: str,
        shared_name: str,
        dtype: str,
    ) -> None:
        factor = np.float32(load_factor)
        capacity = _capacity(cache_size, factor)
        settings = f"cache_size {cache_size}, load_factor {_shown(factor)} and dtype {dtype}"
        name = f"cache\0{container}\0{shared_name}" if shared_name else unique_name(session)
        self._handle, self._cache = open_resource(
            session,
            name,
            shared=bool(container and shared_name),
            make=lambda: _Cache(capacity, dtype, settings),
        )
        require(
            self._cache.settings == settings,
            f"the cache {quoted(shared_name)} is open with {self._cache.settings}, got {settings}",
        )

    def __call__(self) -> int:
        return self._handle


class _CacheUser:
    def __init__(self, session: dict[Any, Any]) -> None:
        self._session = session

    def _find(self, handle: Array, argument: str, dtype: str) -> _Cache:
        cache = find_resource(self._session, handle.item())
        if not isinstance(cache, _Cache):
            raise OpError(f"cache must be the handle of an open cache, got {handle}")
        require(
            dtype == cache.dtype, f"{argument} must be {cache.dtype}, as the cache is, got {dtype}"
        )
        return cache


@implements(CACHE_ADD)
class CacheAdd(_CacheUser):
    def __call__(self, handle: Array, ids: Array) -> list[Array]:
        cache = self._find(handle, "ids", ids.dtype.name)
        require(
            len(np.unique(ids)) <= cache.capacity,
            f"ids may hold at most {cache.capacity} distinct ids, the cache's capacity, got more",
        )
        entered, left = [], []
        with cache.lock:
            for key in ids.tolist():
                if key not in cache.slots:
                    slot = len(cache.slots)
                    if slot == cache.capacity:
                        oldest, slot = cache.slots.popitem(last=False)
                        left.append((oldest, slot))
                    cache.slots[key] = slot
                    entered.append((key, slot))
                cache.slots.move_to_end(key)
        return [
            column
            for pairs in (entered, left)
            for column in np.array(pairs, ids.dtype).reshape(-1, 2).T
        ]


@implements(CACHE_REMOTE_INDEX_TO_LOCAL)
class CacheRemoteIndexToLocal(_CacheUser):
    def __call__(self, handle: Array, ids: Array) -> Array:
        cache = self._find(handle, "ids", ids.dtype.name)
        with cache.lock:
            try:
                slots = [cache.slots[key] for key in ids.ravel().tolist()]
            except KeyError as absent:
                raise OpError(f"ids must be in the cache, got {absent}, which is not") from None
        return np.array(slots, ids.dtype).reshape(ids.shape)


@implements(CACHE_ALL_INDEX_TO_LOCAL)
class CacheAllIndexToLocal(_CacheUser):
    def __init__(self, session: dict[Any, Any], *, dtype: str) -> None:
        super().__init__(session)
        self._dtype = dtype

    def __call__(self, handle: Array) -> Array:
        cache = self._find(handle, "attribute dtype", self._dtype)
        with cache.lock:
            return np.array(sorted(cache.slots, key=cache.slots.__getitem__), self._dtype)
