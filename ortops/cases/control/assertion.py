import numpy as np

from ortops.cases import Case, Oracle, Suite
from ortops.cases.oracles import TENSORFLOW
from ortops.schemas.control.assertion import ASSERT
from ortops.schemas.nodes import Array


def _in_tensorflow(condition: Array, *, message: str) -> Array:
    import tensorflow as tf

    tf.raw_ops.Assert(condition=tf.reduce_all(condition), data=[message])
    return np.array(True)


def _cases() -> list[Case]:
    return [
        Case("all_true", ASSERT, [np.array([True, True])], {"message": "ids must be positive"}),
        Case("scalar", ASSERT, [np.array(True)]),
        Case("empty", ASSERT, [np.zeros((0, 2), bool)]),
        Case("one_false", ASSERT, [np.array([True, False])], {"message": "no"}, error="no"),
        Case("default_message", ASSERT, [np.array(False)], error="assertion failed"),
    ]


def _draw(rng: np.random.Generator) -> Case:
    return Case("random", ASSERT, [rng.random(rng.integers(0, 9, rng.integers(3))) < 0.95])


SUITE = Suite(ASSERT, Oracle(TENSORFLOW, _in_tensorflow, refuses=True), _cases, _draw)
