"""UTF-8, and the Unicode 16 tables. Their terms are those of cpp/core/unicode/LICENSE."""

import functools
import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from importlib import resources

import numpy as np

from ortops.python_ops import Array

#: Well-formed UTF-8 by the table in the Unicode standard, and every start of it, or else one byte.
_SEQUENCE = re.compile(
    rb"""[\xc2-\xdf] [\x80-\xbf]
    | (?: \xe0[\xa0-\xbf] | \xed[\x80-\x9f] | [\xe1-\xec\xee\xef][\x80-\xbf] ) [\x80-\xbf]?
    | (?: \xf0[\x90-\xbf] | \xf4[\x80-\x8f] | [\xf1-\xf3][\x80-\xbf] ) [\x80-\xbf]{0,2}
    | .""",
    re.VERBOSE | re.DOTALL,
)
LAST_CODE_POINT = 0x10FFFF
REPLACEMENT = 0xFFFD


def sequences(text: bytes) -> Iterator[tuple[int, int | None]]:
    """Where each sequence starts, and its code point if it is valid."""
    for found in _SEQUENCE.finditer(text):
        character = found[0].decode(errors="ignore")
        yield found.start(), ord(character) if character else None


@functools.cache
def _tables() -> dict[str, list[int]]:
    return dict(json.loads((resources.files(__package__) / "unicode_tables.json").read_bytes()))


def _look_up(table: str, code_point: int) -> int:
    steps = _tables()[table]
    return steps[bisect_right(steps, code_point << 8 | 0xFF) - 1] & 0xFF


def scripts_of(code_points: Array) -> tuple[Array, Array]:
    """A number for the script of each code point, and whether it is white space."""
    steps, wide = np.array(_tables()["ScriptClassSteps"]), code_points.astype(np.int64)
    numbers = steps[steps.searchsorted(wide << 8 | 0xFF, "right") - 1] & 0xFF
    numbers[(wide < 0) | (wide > LAST_CODE_POINT)] = -1
    is_space = (numbers == 1) | (numbers == 3)
    return numbers - is_space, is_space


def is_cased(character: str) -> bool:
    return _look_up("CaseContextSteps", ord(character)) == 1


def is_case_ignorable(character: str) -> bool:
    return _look_up("CaseContextSteps", ord(character)) == 2


def simple_lower_case(character: str) -> str:
    distance = _tables()["LowerCaseDistances"][_look_up("LowerCaseSteps", ord(character))]
    return chr(ord(character) + distance)
