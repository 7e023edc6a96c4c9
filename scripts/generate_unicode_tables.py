"""Writes the Unicode 16 tables of the C++ kernels and of the Python ops.

Usage: python scripts/generate_unicode_tables.py

Scripts and white space come from unicodedataplus 16.0.0. It has no case mappings, so those are read
from the ICU 77 in TensorFlow 2.22. A table is a list of steps: from this code point on, this value.
"""

import json
import textwrap
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import tensorflow as tf
import unicodedataplus

ROOT = Path(__file__).parents[1]
CHARACTERS = [chr(code) for code in range(0x110000)]
#: The classes that the kernels know by number. A class of white space follows its script's.
FIXED_CLASSES = [("Common", False), ("Common", True), ("Ogham", False), ("Ogham", True)]
FIXED_CLASSES += [("Latin", False)]

HEADER = """\
// Unicode 16.0 data, under the terms in LICENSE. Written by scripts/generate_unicode_tables.py.
// A step is a code point times 256, plus the value that holds from there up to the next step.
#pragma once

#include <cstdint>

namespace ortops::unicode {{
// clang-format off
{arrays}// clang-format on
}}  // namespace ortops::unicode
"""


def steps(values: Sequence[int]) -> list[int]:
    runs = groupby(enumerate(values), key=lambda item: item[1])
    return [next(run)[0] << 8 | value for value, run in runs]


def numbered(values: Sequence[object], fixed: Sequence[object]) -> tuple[list[int], list[object]]:
    distinct = list(dict.fromkeys([*fixed, *values]))
    assert len(distinct) < 255
    numbers = {value: number for number, value in enumerate(distinct)}
    return [numbers[value] for value in values], distinct


def script_classes() -> list[int]:
    def is_space(c: str) -> bool:
        return c in "\t\n\v\f\r\x85" or unicodedataplus.category(c) in ("Zs", "Zl", "Zp")

    assert unicodedataplus.unidata_version == "16.0.0"
    return numbered([(unicodedataplus.script(c), is_space(c)) for c in CHARACTERS], FIXED_CLASSES)[
        0
    ]


def lowered(template: str) -> list[str]:
    """Each character in the template, lower-cased. A digit stands in for those TensorFlow drops."""
    texts = [
        template.format("0" if c == "\0" or "\ud800" <= c <= "\udfff" else c) for c in CHARACTERS
    ]
    return [text.decode() for text in tf.strings.lower(texts, "utf-8").numpy()]


def lower_case_distances() -> list[int]:
    lower = lowered("{}")
    # The one character that becomes two is known to the ops.
    assert [c for c, text in zip(CHARACTERS, lower, strict=True) if len(text) > 1] == ["\u0130"]
    return [0 if text == "0" else ord(text[0]) - code for code, text in enumerate(lower)]


def case_contexts() -> list[int]:
    """1 for a cased character, and 2 for one that is skipped in the search for such."""
    final = [[text[-1] == "\u03c2" for text in lowered(t)] for t in ("{}\u03a3", "A{}\u03a3")]
    return [1 if alone else 2 if after_a else 0 for alone, after_a in zip(*final, strict=True)]


def wrapped(items: Sequence[str]) -> str:
    return textwrap.fill(", ".join(items), 100, initial_indent="  ", subsequent_indent="  ")


def main() -> None:
    indices, distances = numbered(lower_case_distances(), [0])
    tables = {
        "ScriptClassSteps": steps(script_classes()),
        "CaseContextSteps": steps(case_contexts()),
        "LowerCaseSteps": steps(indices),
        "LowerCaseDistances": distances,
    }
    arrays, members = [], []
    for name, table in tables.items():
        text = wrapped([f"{item:#x}" if name.endswith("Steps") else str(item) for item in table])
        arrays.append(f"inline constexpr int32_t k{name}[] = {{\n{text}}};\n")
        members.append(f"{json.dumps(name)}: [\n{wrapped(list(map(str, table)))}]")
    (ROOT / "cpp/core/unicode/tables.h").write_text(HEADER.format(arrays="".join(arrays)))
    (ROOT / "ortops/python_ops/text/unicode_tables.json").write_text(
        "{\n" + ",\n".join(members) + "\n}\n"
    )


if __name__ == "__main__":
    main()
