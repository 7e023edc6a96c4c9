"""JSON text to values, keeping what `json.loads` would lose: repeated keys and exact numbers."""

import json
from typing import Any

from ortops.python_ops import OpError, quoted
from ortops.schemas.example.json_example import JSON_DEPTH


class Members(tuple[tuple[str, Any], ...]):
    """An object."""


class Number(str):
    """As it was written."""


class Unquoted(str):
    """NaN or Infinity, which Python writes but JSON does not have."""


def describe(value: Any) -> str:
    return {
        Members: "an object",
        list: "an array",
        str: "a string",
        Number: "a number",
        bool: "a boolean",
        Unquoted: "NaN or Infinity without quotes",
        type(None): "null",
    }[type(value)]


def _depth(value: Any) -> int:
    if isinstance(value, Members):
        value = [item for _, item in value]
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def _fault(error: json.JSONDecodeError) -> int:
    """The first character that cannot be right. Some messages point elsewhere."""
    if error.msg.startswith("Unterminated"):
        return len(error.doc)
    if error.msg.startswith("Illegal trailing comma"):
        return len(error.doc) - len(error.doc[error.pos + 1 :].lstrip())
    return error.doc.rfind("\\", 0, error.pos + 1) if "escape" in error.msg else error.pos


def load(data: bytes) -> Any:
    try:
        value = json.loads(
            data.decode() + " ",  # Without it, a whole escape at the very end counts as invalid.
            object_pairs_hook=Members,
            parse_float=Number,
            parse_int=Number,
            parse_constant=Unquoted,
        )
        if _depth(value) > JSON_DEPTH.value:
            raise RecursionError
    except RecursionError:
        raise OpError(f"the JSON is nested more than {JSON_DEPTH.value} deep") from None
    except UnicodeDecodeError as error:
        raise OpError(f"not valid JSON: invalid UTF-8 at byte {error.start}") from None
    except json.JSONDecodeError as error:
        at = min(len(error.doc[: _fault(error)].encode()), len(data))
        found = quoted(data[at : at + 12]) if at < len(data) else "end"
        raise OpError(f"not valid JSON: unexpected {found} at byte {at}") from None
    return value
