"""State that outlives a run, found by a handle: the fingerprint of its name."""

import itertools
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import farmhash

Resource = TypeVar("Resource")

_lock = threading.Lock()
# Sessions own their resources, so one that is shared goes with the last session that opened it.
_shared: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def open_resource(
    session: dict[Any, Any], name: str, shared: bool, make: Callable[[], Resource]
) -> tuple[int, Resource]:
    """The handle and the resource of this name, which is made unless it exists."""
    handle = farmhash.fingerprint64(name.encode()) >> 1
    owned = session.setdefault(__name__, {})
    with _lock:
        scope = _shared if shared else owned
        if (resource := scope.get(handle)) is None:
            resource = scope[handle] = make()
    owned[handle] = resource
    return handle, resource


def find_resource(session: dict[Any, Any], handle: int) -> Any:
    return session.get(__name__, {}).get(handle) or _shared.get(handle)


def unique_name(session: dict[Any, Any]) -> str:
    return str(next(session.setdefault(unique_name, itertools.count())))
