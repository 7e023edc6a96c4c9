"""Each op's cases, as data. They drive the tests, the conformance kit and the docs' examples.

A module `<family>/<stem>.py` defines one `Suite` for each op of the declarations with that stem.
It must import without TensorFlow or any other oracle.
"""

from .case import Case, Result, Step, Suite, Tolerance, all_suites, strings
from .oracles import Oracle, tensorflow_oracle

__all__ = [
    "Case",
    "Oracle",
    "Result",
    "Step",
    "Suite",
    "Tolerance",
    "all_suites",
    "strings",
    "tensorflow_oracle",
]
