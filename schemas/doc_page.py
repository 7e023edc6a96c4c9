"""An op's page in the manual, made from its declaration."""

import inspect
from collections.abc import Iterable, Sequence

from .checks import either
from .declaration import Attr, Input, Limit, Op, Output

LIMIT_COLUMNS = ("Limit", "Value", "Of")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def summary(op: Op) -> str:
    return " ".join(inspect.cleandoc(op.doc).split("\n\n")[0].split())


def limit_row(limit: Limit) -> list[str]:
    return [f"`{limit.name}`", f"{limit.value:,}", limit.doc]


def _argument_row(argument: Input | Output) -> list[str]:
    return [f"`{argument.name}`" + " (any number)" * argument.variadic, argument.type, argument.doc]


def _input_row(op: Op, argument: Input) -> list[str]:
    name, dtype, doc = _argument_row(argument)
    ranks = op.inputs[0].ranks if argument.type == "Bytes" else argument.ranks
    return [name, dtype, either(ranks) if ranks else "any", doc]


def _attribute_row(op: Op, attr: Attr) -> list[str]:
    default = list(attr.default) if isinstance(attr.default, tuple) else attr.default
    doc = attr.doc
    if allowed := op.allowed_values(attr):
        doc += f" Allowed: {either(f'`{value}`' for value in allowed)}."
    if attr.minimum is not None:
        doc += f" At least {attr.minimum}."
    return [f"`{attr.name}`", attr.kind, "required" if default is None else f"`{default!r}`", doc]


def page(op: Op, example: str | None) -> str:
    standing = f"Results equal {op.equals}." if op.equals else "This op is defined here."
    if op.stateful:
        standing += " It is stateful: its results depend on the calls before it."
    sections = [f"# {op.name}", inspect.cleandoc(op.doc), standing]
    if op.node_inputs:
        rows = (_input_row(op, argument) for argument in op.node_inputs)
        sections.append(table(["Input", "Type", "Rank", "Meaning"], rows))
    sections.append(table(["Output", "Type", "Meaning"], map(_argument_row, op.outputs)))
    if op.node_attrs:
        rows = (_attribute_row(op, attr) for attr in op.node_attrs)
        sections.append(table(["Attribute", "Kind", "Default", "Meaning"], rows))
    if op.node_types:
        rows = ([variable, ", ".join(names)] for variable, names in op.node_types.items())
        sections.append(table(["Type", "May be"], rows))
    if op.limits:
        sections.append(table(LIMIT_COLUMNS, map(limit_row, op.limits)))
    if example:
        sections += ["## Example", f"```text\n{example}\n```"]
    return "\n\n".join(sections) + "\n"
