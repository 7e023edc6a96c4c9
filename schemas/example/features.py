"""The features that a parser node reads, as its attributes describe them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from .. import Attrs, OpError
from ..checks import quoted

#: `varlen` is a dense feature whose first size is open, so that its rows are padded.
Layout: TypeAlias = Literal["sparse", "dense", "varlen", "ragged"]

EXAMPLE_PARSERS = ("ParseExample", "ParseSingleExample", "ParseExampleV2")
SEQUENCE_PARSERS = ("ParseSequenceExample", "ParseSingleSequenceExample", "ParseSequenceExampleV2")
PARSERS = (*EXAMPLE_PARSERS, *SEQUENCE_PARSERS)

#: Where the defaults start among the inputs of the ONNX node: after records, offsets and names.
FIRST_DEFAULT_INPUT = 3


@dataclass(frozen=True)
class Feature:
    key: bytes
    #: A feature list of a SequenceExample, rather than a feature of its context or of an Example.
    is_list: bool
    layout: Layout
    dtype: str
    #: The index of each of its outputs in the node. Every feature has `values`. A sparse one adds
    #: `indices` and `shape`, a ragged one `splits`, a ragged list also `inner_splits`, and a dense
    #: list `lengths`, except in ParseSingleSequenceExample.
    outputs: Mapping[str, int]
    #: Of one record's values, or one step's. It starts with -1 for `varlen`.
    shape: tuple[int, ...] = ()
    #: The index of its default among the defaults, if it has one.
    default: int | None = None
    split_type: str = "int64"
    #: A dense list that counts as empty where it is missing.
    allow_missing: bool = False

    @property
    def default_input(self) -> int | None:
        """The index of its default among the inputs of the ONNX node."""
        return None if self.default is None else FIRST_DEFAULT_INPUT + self.default

    @property
    def label(self) -> str:
        """How messages name it."""
        return f"feature{' list' * self.is_list} {quoted(self.key)}"

    def output_type(self, part: str) -> str:
        return self.dtype if part == "values" else self.split_type if "splits" in part else "int64"


def _rows(attrs: Attrs, prefix: str, keys: str, *others: str) -> Iterator[tuple[Any, ...]]:
    columns = [attrs.get(prefix + name, ()) for name in (keys, *others)]
    for name, column in zip(others, columns[1:], strict=True):
        if len(column) != len(columns[0]):
            raise OpError(
                f"attribute {prefix}{name} must have one item for each of the "
                f"{len(columns[0])} {prefix}{keys}, got {len(column)}"
            )
    return zip(*columns, strict=True)


def _dense(attrs: Attrs, prefix: str, is_list: bool) -> Iterator[Feature]:
    optional = set(attrs.get("feature_list_dense_missing_assumed_empty", ()) if is_list else ())
    rows = _rows(attrs, prefix, "dense_keys", "dense_types", "dense_shapes")
    for index, (key, dtype, shape) in enumerate(rows):
        varlen = not prefix and tuple(shape[:1]) == (-1,)
        feature = Feature(
            key,
            is_list,
            "varlen" if varlen else "dense",
            dtype,
            {},
            tuple(shape),
            None if is_list else index,
            allow_missing=key in optional,
        )
        least = 0 if prefix else 1
        if any(size < least for size in shape[varlen:]):
            raise OpError(
                f"the sizes in the shape of {feature.label} must be at least {least}, "
                f"got {list(shape)}"
            )
        yield feature


def _groups(
    op_name: str, attrs: Attrs, prefix: str
) -> Iterator[tuple[Sequence[Feature], Sequence[str]]]:
    """Features whose outputs lie together, and the order of those outputs."""
    is_list = prefix == "feature_list_"
    sparse = _rows(attrs, prefix, "sparse_keys", "sparse_types")
    yield (
        [Feature(key, is_list, "sparse", dtype, {}) for key, dtype in sparse],
        ("indices", "values", "shape"),
    )
    has_lengths = is_list and op_name != "ParseSingleSequenceExample"
    yield list(_dense(attrs, prefix, is_list)), ("values", "lengths")[: 1 + has_lengths]
    ragged = _rows(attrs, prefix, "ragged_keys", "ragged_value_types", "ragged_split_types")
    yield (
        [Feature(key, is_list, "ragged", dtype, {}, split_type=t) for key, dtype, t in ragged],
        ("values", "splits", "inner_splits")[: 2 + is_list],
    )


def features_of(op_name: str, attrs: Attrs) -> list[Feature]:
    """The features of one of the `PARSERS`, in the order of their outputs.

    Attributes that are left out count as empty. Those that contradict each other raise `OpError`.
    """
    features: list[Feature] = []
    first = 0
    for prefix in ("context_", "feature_list_") if op_name in SEQUENCE_PARSERS else ("",):
        for group, parts in _groups(op_name, attrs, prefix):
            for index, feature in enumerate(group):
                outputs = {part: first + n * len(group) + index for n, part in enumerate(parts)}
                features.append(replace(feature, outputs=outputs))
            first += len(group) * len(parts)
    return features


def outputs_of(features: Sequence[Feature]) -> list[tuple[Feature, str]]:
    """The feature and the part that each output of the node holds."""
    parts = [(feature, part) for feature in features for part in feature.outputs]
    return sorted(parts, key=lambda pair: pair[0].outputs[pair[1]])


def packed_outputs_of(features: Sequence[Feature], attrs: Attrs) -> Sequence[int]:
    """The attribute `packed_outputs`, checked."""
    unused = {feature.outputs["values"] for feature in features if feature.dtype == "string"}
    packed: Sequence[int] = attrs.get("packed_outputs", ())
    for index in packed:
        if index not in unused:
            raise OpError(
                f"attribute packed_outputs must name distinct string outputs, got {index}"
            )
        unused.remove(index)
    return packed
