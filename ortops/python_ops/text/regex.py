import re
from typing import Any

import re2

from ortops.python_ops import Array, OpError, implements, quoted, require
from ortops.python_ops.ragged._splits import check_string_bytes, within_limit
from ortops.schemas.text.regex import STATIC_REGEX_FULL_MATCH, STATIC_REGEX_REPLACE

from ._elements import each

_ESCAPE = re.compile(rb"\\(.?)", re.DOTALL)
#: How far RE2 steps over an empty match: a character, even a surrogate, or else a byte.
_CHARACTER = re.compile(
    rb"""[\xc2-\xdf] [\x80-\xbf]
    | (?: \xe0[\xa0-\xbf] | [\xe1-\xef][\x80-\xbf] ) [\x80-\xbf]
    | (?: \xf0[\x90-\xbf] | \xf4[\x80-\x8f] | [\xf1-\xf3][\x80-\xbf] ) [\x80-\xbf]{2}
    | .""",
    re.VERBOSE | re.DOTALL,
)


def _compiled(pattern: bytes) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = quoted(error.args[0])
        raise OpError(f"pattern {quoted(pattern)} is not a regular expression: {reason}") from None


def _rewritten(rewrite: bytes, found: Any) -> bytes:
    return _ESCAPE.sub(lambda e: e[1] if e[1] == b"\\" else found[int(e[1])] or b"", rewrite)


@implements(STATIC_REGEX_REPLACE)
def static_regex_replace(
    strings: Array, *, pattern: bytes, rewrite: bytes, replace_global: bool
) -> Array:
    regex = _compiled(pattern)
    require(
        all(
            e == b"\\" or (e.isdigit() and int(e) <= regex.groups) for e in _ESCAPE.findall(rewrite)
        ),
        f"rewrite {quoted(rewrite)} may have a backslash only before another or before a group's "
        f"number, at most {regex.groups}",
    )
    check_string_bytes(max(map(len, strings.flat), default=0) * len(rewrite))

    # The binding's `sub` follows Python's rules for empty matches, where RE2 has its own.
    def replace(string: bytes) -> bytes:
        parts: list[bytes] = []
        copied = position = 0
        while found := regex.search(string, position):
            if parts and found.span() == (copied, copied):
                if not (character := _CHARACTER.match(string, position)):
                    break
                position = character.end()
                continue
            parts += [string[copied : found.start()], _rewritten(rewrite, found)]
            copied = position = found.end()
            if not replace_global:
                break
        return b"".join([*parts, string[copied:]])

    return within_limit(each(replace, strings))


@implements(STATIC_REGEX_FULL_MATCH)
def static_regex_full_match(strings: Array, *, pattern: bytes) -> Array:
    regex = _compiled(pattern)
    return each(lambda string: regex.fullmatch(string) is not None, strings, bool)
