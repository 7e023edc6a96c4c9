from ortops.python_ops import Array, implements
from ortops.schemas.text.string_lower import STRING_LOWER

from ._elements import each
from ._unicode import is_case_ignorable, is_cased, simple_lower_case


def _lower_utf8(string: bytes) -> bytes:
    """`str.lower` follows the same rules, but for whichever Unicode its Python has."""
    text = string.decode(errors="replace")

    def is_cased_in(positions: range) -> bool:
        return next((is_cased(text[i]) for i in positions if not is_case_ignorable(text[i])), False)

    def lower(i: int) -> str:
        if text[i] == "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}":
            return "i\N{COMBINING DOT ABOVE}"
        if (
            text[i] == "\N{GREEK CAPITAL LETTER SIGMA}"
            and is_cased_in(range(i - 1, -1, -1))
            and not is_cased_in(range(i + 1, len(text)))
        ):
            return "\N{GREEK SMALL LETTER FINAL SIGMA}"
        return simple_lower_case(text[i])

    return "".join(map(lower, range(len(text)))).encode()


@implements(STRING_LOWER)
def string_lower(strings: Array, *, encoding: str) -> Array:
    return each(_lower_utf8 if encoding else bytes.lower, strings)
