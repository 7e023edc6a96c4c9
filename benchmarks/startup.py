"""From starting a process to its first prediction, in time and in peak memory.

It takes the zoo's TF Transform model, and any that ORTOPS_MODELS names (see `models.py`).
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx

import ortops
from benchmarks.harness import Group, Workload
from benchmarks.models import outside_models
from benchmarks.zoo.tabular import TRANSFORM

# Each program reports its numeric outputs and its memory, and leaves without tearing anything down.
_REPORT = """
import json, os
numbers = [float(x) for _, y in sorted(results.items()) if y.dtype.kind == "f" for x in y.flat]
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
print(json.dumps([numbers, peak / 1024]), flush=True)
os._exit(0)
"""
_ORTOPS = """
import sys, ortops
session = ortops.InferenceSession(sys.argv[1])
values = session.run(None, {session.get_inputs()[0].name: [open(sys.argv[2], "rb").read()]})
results = {output.name: value for output, value in zip(session.get_outputs(), values)}
"""
# The TF1 loader, which makes no Python object for the model's functions.
_TENSORFLOW = """
import sys, tensorflow as tf
session = tf.compat.v1.Session(graph=tf.Graph())
meta_graph = tf.compat.v1.saved_model.load(session, ["serve"], sys.argv[1])
signature = meta_graph.signature_def["serving_default"]
feeds = {info.name: [open(sys.argv[2], "rb").read()] for info in signature.inputs.values()}
results = session.run({key: info.name for key, info in signature.outputs.items()}, feeds)
"""


def _start(program: str, *arguments: Path) -> Any:
    command = [sys.executable, "-c", program + _REPORT, *map(str, arguments)]
    # An installed package has its bytecode. A checkout gets it from the first start, if allowed.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(command, env=variables, capture_output=True, check=True)
    return json.loads(done.stdout)


def _check_and_weigh(ours: Any, theirs: Any) -> str:
    np.testing.assert_allclose(ours[0], theirs[0], rtol=1e-4, atol=1e-5)
    return f"peak memory {ours[1]:.0f} against {theirs[1]:.0f} MiB: {theirs[1] / ours[1]:.2f}"


def _workloads() -> Iterator[Workload]:
    for model in (TRANSFORM, *outside_models()):
        with tempfile.TemporaryDirectory() as scratch:
            saved, converted, record = (Path(scratch, x) for x in ("saved", "m.onnx", "record"))
            model.save(saved)
            onnx.save(ortops.convert(saved), converted)
            record.write_bytes(model.draw(np.random.default_rng(0), 1)[0])
            yield Workload(
                model.name,
                partial(_start, _ORTOPS, converted, record),
                {"TensorFlow": partial(_start, _TENSORFLOW, saved, record)},
                _check_and_weigh,
            )


STARTUP = Group("Start to first prediction", _workloads, mean=25, floor=25)
