"""The Python ops for `onnx.reference.ReferenceEvaluator`, where they are easiest to debug."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
from onnx.reference.op_run import OpRun

from . import _strings
from .python_ops import PythonKernel
from .schemas import DOMAIN, Op, OpError, all_ops, nodes
from .schemas.nodes import Array

__all__ = ["new_ops"]


def _text_if_valid(item: bytes) -> str | bytes:
    try:
        return item.decode()
    except UnicodeDecodeError:
        return item


def _for_evaluator(array: Array) -> Array:
    if array.dtype != object:
        return array
    return np.fromiter(map(_text_if_valid, array.flat), object, array.size).reshape(array.shape)


class _PythonOp(OpRun):
    op_domain = DOMAIN
    op: ClassVar[Op]
    session: ClassVar[dict[Any, Any]]

    @contextmanager
    def _naming_the_op(self) -> Iterator[None]:
        try:
            yield
        except OpError as error:
            raise OpError(f"{self.op.name}: {error}") from error

    def _load_attributes(self) -> None:
        # The evaluator's own reader refuses attributes that are not UTF-8.
        self.has_linked_attribute = False
        self.attributes_names_ = set()
        with self._naming_the_op():
            attrs = nodes.read_attrs(self.op, self.onnx_node.attribute)
            self._kernel = PythonKernel(self.op, attrs, self.session)

    def _run(self, *inputs: Any) -> tuple[Array, ...]:
        with self._naming_the_op():
            results = self._kernel([_strings.with_bytes(np.asarray(x)) for x in inputs])
        return tuple(map(_for_evaluator, results))


def new_ops() -> list[type[OpRun]]:
    """The `new_ops` of one evaluator. State, such as a cache, belongs to the returned classes.

    String inputs may be `str` or `bytes`. String results are `str`, as the evaluator's own ops
    expect, except that those which are not UTF-8 stay `bytes`.
    """
    session: dict[Any, Any] = {}
    return [
        type(name, (_PythonOp,), {"op": op, "session": session}) for name, op in all_ops().items()
    ]
