"""Finds the declarations: every `Op` in a module `<family>/<stem>.py`, and those of users."""

import functools
import importlib
from collections.abc import Iterator, Mapping
from types import ModuleType

from .declaration import Op

_user_ops: dict[str, Op] = {}


def family_modules(package: str) -> Iterator[ModuleType]:
    """Imports each `<family>/<stem>.py` of a package."""
    from pathlib import Path  # Loading a model does not need it, and it is slow to import.

    root = Path(importlib.import_module(package).__path__[0])
    for path in sorted(root.glob("*/[!_]*.py")):
        yield importlib.import_module(f"{package}.{path.parent.name}.{path.stem}")


@functools.cache
def _homes() -> dict[Op, str]:
    homes: dict[Op, str] = {}
    for module in family_modules(str(__package__)):
        for op in vars(module).values():
            if isinstance(op, Op):
                homes.setdefault(op, "/".join(module.__name__.split(".")[-2:]))
    return homes


@functools.cache
def builtin_ops() -> Mapping[str, Op]:
    """The ops that have a kernel in the shared library."""
    return {op.name: op for op in sorted(_homes(), key=lambda op: op.name)}


def all_ops() -> Mapping[str, Op]:
    return {**builtin_ops(), **_user_ops}


def user_ops() -> Mapping[str, Op]:
    return _user_ops


def stem_of(op: Op) -> str:
    """`<family>/<stem>`, which names the files of a built-in op in every folder."""
    return _homes()[op]


def family_of(op: Op) -> str:
    return stem_of(op).split("/")[0]


def register(op: Op) -> Op:
    """Adds a user's op to the domain, for this process."""
    if op.name not in builtin_ops():
        _user_ops[op.name] = op
    elif builtin_ops()[op.name] is not op:
        raise ValueError(f"ortops already has an op named {op.name}; choose another name")
    return op
