"""Patterns over the typed graph, for rules that look through many nodes.

A pattern is one of:
- a `str`, which names any value. All places with one name must hold the same value;
- a number or a list, for a constant with those contents;
- the result of `op`, `either`, `named` or `where`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from .graph import Value

Found: TypeAlias = Mapping[str, Value]
#: Gives each way to extend what has been found so that the value matches.
Matcher: TypeAlias = Callable[[Value, Found], Iterator[Found]]
Pattern: TypeAlias = Matcher | str | int | list[Any]


def _matches(pattern: Pattern, value: Value, found: Found) -> Iterator[Found]:
    if callable(pattern):
        yield from pattern(value, found)
    elif isinstance(pattern, str):
        if found.get(pattern, value) is value:
            yield {**found, pattern: value}
    elif value.equals(pattern):
        yield found


def _all_match(pairs: Sequence[tuple[Pattern, Value]], found: Found) -> Iterator[Found]:
    if not pairs:
        yield found
        return
    for extended in _matches(*pairs[0], found):
        yield from _all_match(pairs[1:], extended)


def match(pattern: Pattern, value: Value, **known: Value) -> Found | None:
    """The values that the pattern names, and the value itself as `root`. None if it differs."""
    return next(_matches(pattern, value, {**known, "root": value}), None)


def op(name: str, *inputs: Pattern, output: int = 0, **attrs: Any) -> Matcher:
    """An output of a node with these inputs. Attributes that are not given may have any value."""

    def matcher(value: Value, found: Found) -> Iterator[Found]:
        node = value.made_by(name, index=output)
        if node and len(node.inputs) == len(inputs) and attrs.items() <= node.attrs.items():
            yield from _all_match(list(zip(inputs, node.inputs, strict=True)), found)

    return matcher


def either(*patterns: Pattern) -> Matcher:
    return lambda value, found: (way for p in patterns for way in _matches(p, value, found))


def named(name: str, pattern: Pattern) -> Matcher:
    return lambda value, found: _all_match([(name, value), (pattern, value)], found)


def where(pattern: Pattern, holds: Callable[[Value, Found], object]) -> Matcher:
    """`holds` sees the value, and what the pattern has named up to the end of this place."""
    return lambda value, found: (
        way for way in _matches(pattern, value, found) if holds(value, way)
    )


def anything(value: Value, found: Found) -> Iterator[Found]:
    yield found


def sliced(pattern: Pattern, *index: int | slice) -> Matcher:
    """`x[index]`, as Python's subscript writes it."""
    slices = [item if isinstance(item, slice) else slice(item, item + 1) for item in index]

    def mask(flags: Sequence[bool]) -> int:
        return sum(flag << axis for axis, flag in enumerate(flags))

    return op(
        "StridedSlice",
        pattern,
        [item.start or 0 for item in slices],
        [item.stop or 0 for item in slices],
        [item.step or 1 for item in slices],
        begin_mask=mask([item.start is None for item in slices]),
        end_mask=mask([item.stop is None for item in slices]),
        shrink_axis_mask=mask([isinstance(item, int) for item in index]),
        ellipsis_mask=0,
        new_axis_mask=0,
    )


def recast(pattern: Pattern) -> Matcher:
    """The pattern, behind any number of casts between int32 and int64.

    Such casts keep every size and position, as long as those are below 2**31.
    """

    def matcher(value: Value, found: Found) -> Iterator[Found]:
        if (cast := value.made_by("Cast")) and {value.dtype, cast.inputs[0].dtype} == {
            "int32",
            "int64",
        }:
            yield from matcher(cast.inputs[0], found)
        yield from _matches(pattern, value, found)

    return matcher
