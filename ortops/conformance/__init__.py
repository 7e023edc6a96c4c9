"""Holds an implementation of `ai.ortops` to the ops' cases, and exports them for other runtimes."""

from .export import export
from .runtimes import backend_runtime, builtin_runtimes
from .trials import Outcome, Runtime, Trial, attempt, trials

__all__ = [
    "Outcome",
    "Runtime",
    "Trial",
    "attempt",
    "backend_runtime",
    "builtin_runtimes",
    "export",
    "trials",
]
