"""Reads cases in ONNX's backend test layout, as another runtime's tests would."""

import onnx
from onnx.backend.test.loader import load_model_tests

import ortops
from ortops.cases import Tolerance
from ortops.cases.running import assert_same
from ortops.schemas import nodes


def read_tensors(folder, kind):
    count = len(list(folder.glob(f"test_data_set_0/{kind}_*.pb")))
    return [onnx.load_tensor(folder / f"test_data_set_0/{kind}_{i}.pb") for i in range(count)]


def run_accepted_cases(root, backend="native"):
    """Holds each to its stored outputs, and returns the names of their ops."""
    accepted = load_model_tests(str(root), "accepted")
    for case in accepted:
        folder = root / "accepted" / case.name
        feeds = {tensor.name: nodes.to_array(tensor) for tensor in read_tensors(folder, "input")}
        expected = [nodes.to_array(tensor) for tensor in read_tensors(folder, "output")]
        rounds = case.rtol + case.atol
        tolerance = Tolerance("as exported", case.rtol, case.atol) if rounds else None
        results = ortops.InferenceSession(folder / "model.onnx", backend=backend).run(None, feeds)
        assert_same(results, expected, tolerance)
    return {case.name.split("_")[1] for case in accepted}
