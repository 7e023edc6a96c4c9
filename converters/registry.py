"""The three kinds of rule, by the TensorFlow op that they apply to."""

from __future__ import annotations

import importlib
import pkgutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias, TypeVar

if TYPE_CHECKING:
    from .builder import Builder
    from .emitter import Emitter
    from .graph import Node, Value

#: One value for each of the node's outputs. None declines, and the next rule is tried.
Outcome: TypeAlias = "Value | Sequence[Value] | None"
Simplification: TypeAlias = Callable[["Builder", "Node"], Outcome]
Lowering: TypeAlias = Callable[["Emitter", "Node"], Outcome]
Rule = TypeVar("Rule")

SIMPLIFICATIONS: dict[str, list[Simplification]] = defaultdict(list)
FUSIONS: dict[str, list[Lowering]] = defaultdict(list)
LOWERINGS: dict[str, list[Lowering]] = defaultdict(list)


def _registering(rules: dict[str, list[Rule]], ops: Sequence[str]) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        for op in ops:
            rules[op].append(rule)
        return rule

    return register


def simplifies(*ops: str) -> Callable[[Simplification], Simplification]:
    """A rule that runs as a node is imported, and replaces it by other TensorFlow values.

    It may also refine the shapes or elements of the node's own outputs, and return None.
    """
    return _registering(SIMPLIFICATIONS, ops)


def fuses(*ops: str) -> Callable[[Lowering], Lowering]:
    """A rule that writes ONNX for a pattern that ends in this op. It runs before `lowers` rules."""
    return _registering(FUSIONS, ops)


def lowers(*ops: str) -> Callable[[Lowering], Lowering]:
    """A rule that writes ONNX for one op. It raises `Unsupported` for a form that it cannot."""
    return _registering(LOWERINGS, ops)


def load_rules() -> None:
    package = importlib.import_module(f"{__package__}.rules")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
