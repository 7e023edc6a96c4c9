"""Which TensorFlow ops convert, and by what."""

from tensorflow.python.framework import op_def_registry

from ..schemas import builtin_ops, family_of
from . import importer, stock
from .registry import LOWERINGS, SIMPLIFICATIONS, load_rules


def convertible_ops() -> dict[str, list[str]]:
    """Each op's name, under the subject of the rule that converts it."""
    load_rules()
    subjects = dict.fromkeys(stock.handlers(), "others, through tf2onnx")
    for rules in (SIMPLIFICATIONS, LOWERINGS):
        for op, (rule, *_) in rules.items():
            if rules is LOWERINGS or op not in subjects:
                subjects[op] = rule.__module__.partition(".rules.")[2].partition(".")[0]
    subjects |= dict.fromkeys(importer.STRUCTURAL_OPS, "structure")
    subjects = {op: subject for op, subject in subjects.items() if op_def_registry.get(op)}
    subjects |= {op.name: family_of(op) for op in builtin_ops().values() if op.tensorflow}
    grouped: dict[str, list[str]] = {}
    for op, subject in sorted(subjects.items()):
        grouped.setdefault(subject, []).append(op)
    return dict(sorted(grouped.items()))
