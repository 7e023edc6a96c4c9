"""Rewrites a model's ortops nodes into calls of their Python ops."""

import itertools
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument

from ortops import _strings
from ortops._library import register_once
from ortops.python_ops import PythonKernel
from ortops.schemas import DOMAIN, Info, Op, OpError, all_ops, checks, nodes, packed_edges
from ortops.schemas.declaration import TYPE_CODES
from ortops.schemas.graphs import drop_unused_initializers, subgraphs
from ortops.schemas.nodes import Array
from ortops.schemas.registry import user_ops

from . import bridge

_RUN_ID = "ortops.run_id"


def _carriers(dtype: str) -> list[str]:
    """The types of the tensors that stand in for one of type `dtype` on the way through PyOp."""
    if dtype == "string":
        return ["uint8", "int64", "int64"]
    return [dtype if dtype in bridge.CARRIED_TYPES else "float32"]


@contextmanager
def _refusing_as_native(op: Op) -> Iterator[None]:
    try:
        yield
    except OpError as error:
        raise InvalidArgument(f"{op.name}: {error}") from None


class _CarriedKernel:
    """A node's Python op, taking and returning carriers. Constants do not travel at all."""

    def __init__(
        self,
        op: Op,
        kernel: PythonKernel,
        inputs: Sequence[Array | str],
        output_types: Sequence[str],
    ) -> None:
        self._op, self._kernel, self._inputs, self._output_types = op, kernel, inputs, output_types

    def __call__(self, carried: Sequence[Array]) -> list[Array]:
        arriving = iter(carried)
        inputs = []
        for source in self._inputs:
            if not isinstance(source, str):
                inputs.append(source)
            elif source == "string":
                inputs.append(_strings.unpack(next(arriving), next(arriving), next(arriving)))
            else:
                inputs.append(next(arriving).astype(nodes.numpy_type(source), copy=False))
        with _refusing_as_native(self._op):
            results = self._kernel(inputs)
        leaving: list[Array] = []
        for result, dtype in zip(results, self._output_types, strict=True):
            parts = _strings.pack(result) if dtype == "string" else [result]
            leaving += map(np.asarray, parts, _carriers(dtype))
        return leaving


class PythonNodes:
    """Lowers `model` in place: all of its ortops nodes, or only those of users' ops."""

    def __init__(
        self, model: onnx.ModelProto, options: onnxruntime.SessionOptions, everything: bool
    ) -> None:
        self._model = model
        self._ops = all_ops() if everything else user_ops()
        self._kernels: list[bridge.Kernel] = []
        self._session: dict[Any, Any] = {}
        self._names = (f"ortops.pyop.{number}" for number in itertools.count())
        packed_edges.import_domain(model, "", nodes.STANDARD_OPSETS[""])
        packed_edges.import_domain(model, bridge.DOMAIN, 1)
        self._lower_graph(model.graph, ChainMap(), ChainMap())
        packed_edges.declare_vector(model.graph.input.add(), _RUN_ID, "int64", 1)
        drop_unused_initializers(model.graph)
        del self._model
        register_once(options, bridge.LIBRARY_PATH)

    def wrap(self, run: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
        """Makes a session's `run` serve the lowered nodes and raise what they raise."""

        def run_with_python(names: Sequence[str], feeds: Mapping[str, Any], options: Any) -> Any:
            run_id = bridge.next_id()
            state = bridge.runs[run_id] = bridge.Run(self._kernels)
            try:
                return run(names, {**feeds, _RUN_ID: np.array([run_id], np.int64)}, options)
            except Exception:
                if state.error is None:
                    raise
            finally:
                del bridge.runs[run_id]
            try:
                raise state.error
            finally:
                state.error = None  # The traceback would otherwise keep the session in a cycle.

        return run_with_python

    def _lower_graph(
        self,
        graph: onnx.GraphProto,
        types: ChainMap[str, str],
        constants: ChainMap[str, onnx.TensorProto],
    ) -> None:
        fed = {value.name for value in graph.input}
        constants = constants.new_child({t.name: t for t in graph.initializer if t.name not in fed})
        types = types.new_child({t.name: nodes.type_name(t.data_type) for t in graph.initializer})
        for value in (*graph.input, *graph.value_info, *graph.output):
            types[value.name] = nodes.type_name(value.type.tensor_type.elem_type)
        for node in [graph.node.pop() for _ in range(len(graph.node))][::-1]:
            if node.domain == DOMAIN and (op := self._ops.get(node.op_type)):
                with _refusing_as_native(op):
                    self._lower_node(graph, op, node, types, constants)
            else:
                for subgraph in subgraphs(node):
                    self._lower_graph(subgraph, types, constants)
                graph.node.append(node)

    def _lower_node(
        self,
        graph: onnx.GraphProto,
        op: Op,
        node: onnx.NodeProto,
        types: Mapping[str, str],
        constants: Mapping[str, onnx.TensorProto],
    ) -> None:
        def add(op_type: str, *inputs: str, domain: str = bridge.DOMAIN, **attrs: int) -> str:
            output = next(self._names)
            graph.node.append(helper.make_node(op_type, inputs, [output], domain=domain, **attrs))  # type: ignore[arg-type]
            return output

        attrs = nodes.read_attrs(op, node.attribute)
        output_types = self._checked_output_types(op, node, attrs, types)
        sources: list[Array | str] = []
        ticket = add("Begin", _RUN_ID, index=len(self._kernels))
        for name in node.input:
            if name in constants and not constants[name].external_data:
                sources.append(constant := nodes.to_array(constants[name]))
                constant.flags.writeable = False
                continue
            sources.append(dtype := types[name])
            parts = [name]
            if dtype == "string":
                parts = packed_edges.part_names(next(self._names))
                graph.node.append(helper.make_node("PackStrings", [name], parts, domain=DOMAIN))
            elif dtype not in bridge.CARRIED_TYPES:
                parts = [add("Cast", name, domain="", to=TYPE_CODES["float32"])]
            for part, carrier in zip(parts, _carriers(dtype), strict=True):
                ticket = add(f"Put_{carrier}", ticket, part)
        kernel = PythonKernel(op, attrs, self._session)
        self._kernels.append(_CarriedKernel(op, kernel, sources, output_types))

        ticket = add("Gather", ticket, add("Run", ticket), domain="")
        indices = itertools.count()
        for name, dtype in zip(node.output, output_types, strict=True):
            parts = [add(f"Get_{c}", ticket, index=next(indices)) for c in _carriers(dtype)]
            if dtype == "string":
                packed_edges.add_unpacking(self._model, graph, parts, name)
            elif dtype in bridge.CARRIED_TYPES:
                graph.node[-1].output[0] = name
            else:
                graph.node.append(helper.make_node("Cast", parts, [name], to=TYPE_CODES[dtype]))

    @staticmethod
    def _checked_output_types(
        op: Op, node: onnx.NodeProto, attrs: Mapping[str, Any], types: Mapping[str, str]
    ) -> list[str]:
        inputs = [Info(types.get(name, "undefined")) for name in node.input]
        expected = [info.dtype for info in checks.infer(op, inputs, attrs)]
        if len(expected) != len(node.output):
            raise OpError(f"expected {len(expected)} outputs, got {len(node.output)}")
        for index, (name, dtype) in enumerate(zip(node.output, expected, strict=True)):
            if types.get(name) != dtype:
                raise OpError(f"output {index} must be {dtype}, got {types.get(name)}")
        return expected
