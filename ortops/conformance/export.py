import json
import re
from collections.abc import Iterable
from pathlib import Path

from ortops.schemas import nodes

from .trials import Trial, foreign_tolerance


def export(trials: Iterable[Trial], folder: Path) -> int:
    """Writes ONNX's backend test layout under `accepted/` and `refused/`, and returns the count."""
    count = 0
    for trial in trials:
        case, model = trial.case, trial.built.model
        name = re.sub(r"[^\w.+-]", "_", f"test_{case.op.name}_{trial.name}")
        home = folder / ("refused" if case.error else "accepted") / name
        data_set = home / "test_data_set_0"
        data_set.mkdir(parents=True)
        (home / "model.onnx").write_bytes(model.SerializeToString())
        for kind, values, arrays in (
            ("input", model.graph.input, trial.built.feeds.values()),
            ("output", model.graph.output, trial.expected or ()),
        ):
            for index, (value, array) in enumerate(zip(values, arrays, strict=False)):
                tensor = nodes.to_tensor(array, value.name)
                (data_set / f"{kind}_{index}.pb").write_bytes(tensor.SerializeToString())
        if case.error:
            notes: dict[str, object] = {"error": case.error}
        elif tolerance := foreign_tolerance(case):
            notes = {"rtol": tolerance.rtol, "atol": tolerance.atol, "reason": tolerance.reason}
        else:
            notes = {"rtol": 0, "atol": 0}
        (home / "data.json").write_text(json.dumps(notes) + "\n")
        count += 1
    return count
