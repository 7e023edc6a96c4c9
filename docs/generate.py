"""Writes the pages that are made from the code. Usage: python -m docs.generate"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from ortops.cases import Case, Result, all_suites
from ortops.cases.running import run_python_ops
from ortops.converters.coverage import convertible_ops
from ortops.schemas import DOMAIN, OPSET, Op, builtin_ops, checks, doc_page, family_of
from ortops.schemas.declaration import SHARED_LIMITS
from ortops.schemas.nodes import type_of

DOCS = Path(__file__).parent
_LONGEST_EXAMPLE = 1800


def _shown(value: Any) -> str:
    if isinstance(value, Result):
        return f"output {value.output} of step {value.step}"
    if isinstance(value, tuple):
        return " with offsets ".join(map(_shown, value))
    array = np.asarray(value, object if isinstance(value, bytes) else None)
    shortest = array.astype(str).astype(float) if array.dtype.kind == "f" else array
    return f"{type_of(array)}{list(array.shape)} {shortest.tolist()}"


def _example_lines(case: Case) -> Iterator[str]:
    for number, step in enumerate(case.steps):
        if case.before:
            yield f"step {number}: {step.op.name}"
        yield from (f"{name} = {value!r}" for name, value in step.attrs.items())
        arguments = checks.paired(step.op.inputs, len(step.inputs))
        for argument, value in zip(arguments, step.inputs, strict=True):
            yield f"{argument.name}: {_shown(value)}"
        yield ""
    for index, value in enumerate(run_python_ops(case)):
        yield f"-> {case.op.outputs[min(index, len(case.op.outputs) - 1)].name}: {_shown(value)}"


def _example(op: Op) -> str | None:
    accepted = (case for case in all_suites()[op.name].cases() if not case.error)
    texts = ("\n".join(_example_lines(case)) for case in accepted)
    return next((text for text in texts if len(text) <= _LONGEST_EXAMPLE), None)


def _index() -> str:
    sections = [
        "# Op reference",
        f"The ops of the domain `{DOMAIN}`, opset {OPSET}. "
        "[Their encoding](../model-format.md) in a model is the same for all.",
    ]
    for family, ops in groupby(sorted(builtin_ops().values(), key=family_of), family_of):
        rows = ([f"[{op.name}]({op.name}.md)", doc_page.summary(op)] for op in ops)
        sections += [f"## {family}", doc_page.table(["Op", "Summary"], rows)]
    return "\n\n".join(sections) + "\n"


def _tensorflow_ops() -> str:
    rows = (
        [subject.replace("_", " "), ", ".join(ops)] for subject, ops in convertible_ops().items()
    )
    return (
        "# TensorFlow ops that convert\n\n"
        "Any other op is refused by name, unless its inputs are all constant, in which case it is\n"
        "computed while [converting](converting.md). An op may also be refused in a form that\n"
        "cannot be matched exactly, or for a type that ONNX Runtime has no kernel for.\n\n"
        f"{doc_page.table(['Subject', 'Ops'], rows)}\n"
    )


def _limits() -> str:
    users = {limit: ["all"] for limit in SHARED_LIMITS}
    for op in builtin_ops().values():
        for limit in set(op.limits) - set(SHARED_LIMITS):
            users.setdefault(limit, []).append(f"[{op.name}](ops/{op.name}.md)")
    rows = (
        [*doc_page.limit_row(limit), ", ".join(users[limit])]
        for limit in sorted(users, key=lambda limit: limit.name)
    )
    return doc_page.table([*doc_page.LIMIT_COLUMNS, "Ops"], rows)


def with_section(page: Path, name: str, text: str) -> str:
    """The page, with `text` between its two comments of that name."""
    before, _, after = page.read_text().split(marker := f"<!-- generated: {name} -->")
    return f"{before}{marker}\n\n{text}\n\n{marker}{after}"


def pages() -> dict[Path, str]:
    ops = builtin_ops().values()
    return {
        DOCS / "ops/README.md": _index(),
        DOCS / "limits.md": with_section(DOCS / "limits.md", "limits", _limits()),
        DOCS / "tensorflow-ops.md": _tensorflow_ops(),
        **{DOCS / f"ops/{op.name}.md": doc_page.page(op, _example(op)) for op in ops},
    }


if __name__ == "__main__":
    (DOCS / "ops").mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text)
