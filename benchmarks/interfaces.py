"""What the ways into a model cost: the session, the Python ops, loading and converting."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import tensorflow as tf

import ortops
from benchmarks.harness import Group, Workload
from benchmarks.zoo.tabular import TRANSFORM


def _stock_session(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(ortops.get_library_path())
    return onnxruntime.InferenceSession(path, options)


def _packed(name: str, records: list[bytes]) -> dict[str, Any]:
    data = np.frombuffer(b"".join(records), np.uint8)
    return {f"{name}.data": data, f"{name}.offsets": np.cumsum([0, *map(len, records)])}


def _same_numbers(ours: Any, theirs: Any) -> None:
    for got, want in zip(ours, theirs, strict=True):
        if want.dtype != object:  # A stock session returns `str`.
            np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-5)


def _workloads() -> Iterator[Workload]:
    with tempfile.TemporaryDirectory() as scratch:
        saved, path = Path(scratch, "saved"), Path(scratch, "model.onnx")
        TRANSFORM.save(saved)
        path.write_bytes(ortops.convert(saved).SerializeToString())
        native, python = (ortops.InferenceSession(path, backend=b) for b in ("native", "python"))
        stock, name = _stock_session(path), native.get_inputs()[0].name
        for size in (1, 256):
            records = list(TRANSFORM.draw(np.random.default_rng(0), size))
            ours = partial(native.run, None, {name: records})
            ready = {"stock session": partial(stock.run, None, _packed(name, records))}
            packing = {"stock session": lambda x=records: stock.run(None, _packed(name, x))}
            in_python = partial(python.run, None, {name: records})
            compare = partial(Workload, check=_same_numbers)
            yield compare(f"run, batch {size}, against input that is packed already", ours, ready)
            yield compare(f"run, batch {size}, against packing with NumPy", ours, packing)
            yield compare(f"Python backend, batch {size}", in_python, {"native backend": ours})

        def same_outputs(session: Any, loaded: Any) -> None:
            expected = loaded.signatures["serving_default"].structured_outputs
            assert {output.name for output in session.get_outputs()} == expected.keys()

        loading = {"tf.saved_model.load": partial(tf.saved_model.load, saved)}
        yield Workload("load", partial(ortops.InferenceSession, path), loading, same_outputs)
        yield Workload(
            "convert and load",
            lambda: ortops.InferenceSession(ortops.convert(saved)),
            loading,
            same_outputs,
        )


INTERFACES = Group("Interfaces, on the Transform graph", _workloads, mean=0, floor=0)
