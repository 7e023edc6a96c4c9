from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from .. import Attr, Attrs, Call, Dim, Input, Op, OpError, Output, Shape, add, multiply
from ..checks import either, quoted
from ..lookup.table_find import FALLBACKS

Tensor = TypeVar("Tensor")

NUMERIC = ("copy", "normalize")
BAGS = ("sum", "mean", "sqrtn")
COUNTS = ("count", "multi_hot")
_CHOICES = {
    "encoding": (*NUMERIC, "embed", *BAGS, *COUNTS),
    "layout": ("dense", "sparse", "packed"),
    "mapping": ("none", "table", "buckets"),
    "weighting": ("none", "all", "positive"),
    "negative_id": ("refuse", "skip", "wrap"),
    "large_id": ("refuse", "skip"),
    "fallback": FALLBACKS,
}


@dataclass(frozen=True)
class Column:
    """One item of each of the op's lists, whose names are these with an `s`."""

    name: str
    encoding: str
    layout: str = "dense"
    mapping: str = "none"
    weighting: str = "none"
    negative_id: str = "refuse"
    large_id: str = "refuse"
    depth: int = 0
    default_value: int = 0
    oov_bucket: int = 0
    fallback: str = "hash"

    @property
    def inputs(self) -> list[str]:
        return [
            "values",
            *["offsets"] * (self.layout == "packed"),
            *["indices", "dense_shape"] * (self.layout == "sparse"),
            *["weights"] * (self.weighting != "none"),
            *{"none": [], "table": ["table"], "buckets": ["boundaries"]}[self.mapping],
            *["matrix"] * (self.encoding in ("embed", *BAGS)),
            *["shift", "scale"] * (self.encoding == "normalize"),
        ]


def attrs_of(columns: Sequence[Column]) -> dict[str, Any]:
    lists = {f"{f.name}s": [getattr(column, f.name) for column in columns] for f in fields(Column)}
    return {
        name: tuple(item.encode() if isinstance(item, str) else item for item in items)
        for name, items in lists.items()
    }


def _check(column: Column) -> None:
    for name, choices in _CHOICES.items():
        if (choice := getattr(column, name)) not in choices:
            raise OpError(f"{name}s must hold {either(choices)}, got {quoted(choice)}")
    is_plain = column.layout != "sparse" and column.weighting == "none"
    if (
        (column.encoding in (*NUMERIC, "embed") and not is_plain)
        or (column.encoding in NUMERIC and column.mapping != "none")
        or (column.layout == "packed" and column.mapping != "table")
    ):
        raise OpError(f"column {quoted(column.name)}: its options do not go with its encoding")


def columns_of(
    attrs: Attrs, inputs: Sequence[Tensor]
) -> Iterator[tuple[Column, dict[str, Tensor]]]:
    """Each column, with its inputs by name."""
    lists = [attrs.get(f"{field.name}s", ()) for field in fields(Column)]
    if not lists[0] or any(len(items) != len(lists[0]) for items in lists):
        raise OpError("the attributes must list the same columns, and at least one")
    rows: Any = (
        [x.decode(errors="replace") if isinstance(x, bytes) else x for x in row]
        for row in zip(*lists, strict=True)
    )
    columns = [Column(*row) for row in rows]
    for column in columns:
        _check(column)
    if (count := sum(len(column.inputs) for column in columns)) != len(inputs):
        raise OpError(f"expected {count} inputs, got {len(inputs)}")
    rest = iter(inputs)
    return ((column, {name: next(rest) for name in column.inputs}) for column in columns)


def _shapes(call: Call) -> list[Shape]:
    batches: list[Dim] = []
    widths: list[Dim] = []
    for column, inputs in columns_of(call.attrs, call.variadic):
        shape = inputs["values"].shape
        if column.layout == "dense":
            batches.append(inputs["values"].dim(0))
        elif column.layout == "packed":
            batches.append(add(inputs["offsets"].dim(0), -1))
        else:
            batches.append((inputs["dense_shape"].value or [None])[0])
        per_row = multiply(*shape[1:]) if shape and column.encoding in (*NUMERIC, "embed") else 1
        each = inputs["matrix"].dim(1) if "matrix" in inputs else 1
        width = column.depth if column.encoding in COUNTS else multiply(per_row, each)
        widths.append(width if shape else None)
    known = [width for width in widths if isinstance(width, int)]
    total = None if len(known) < len(widths) else sum(known)
    batch = next((size for size in batches if size is not None), None)
    return [(batch, total if call.attrs["combine"] == "concat" else widths[0])]


def _choices(name: str, doc: str) -> Attr:
    return Attr(f"{name}s", "strings", f"{doc}: {either(f'`{c}`' for c in _CHOICES[name])}.")


ENCODE_FEATURES = Op(
    name="EncodeFeatures",
    doc="""Looks up, embeds, counts or scales many features, and joins them into one matrix.

    It is a model's whole input layer in one node. Each column of the layer has one item in each
    list attribute, and takes its inputs in this order:

    | Input | Present if | Type and shape |
    | --- | --- | --- |
    | values | always | dense: `[batch, ...]`; sparse: a vector; packed: uint8 |
    | offsets | the layout is `packed` | int64, of one string a row, to be mapped by a table |
    | indices, dense shape | the layout is `sparse` | int64, of a matrix; rows in any order |
    | weights | the weighting is not `none` | float32, one for each value |
    | table | the mapping is `table` | as for LookupTableFind |
    | boundaries | the mapping is `buckets` | float32, as for Bucketize |
    | matrix | the encoding is `embed`, `sum`, `mean` or `sqrtn` | float32 `[ids, width]` |
    | shift, scale | the encoding is `normalize` | float32, one for each value of a row |

    The mapping turns values into ids, and the encoding turns a row's ids into numbers:

    | Encoding | Result for a row |
    | --- | --- |
    | `copy`, `normalize` | Its values as float32, or `(values - shift) / scale` |
    | `embed` | The matrix's row for each id, side by side; zeros for a skipped id |
    | `sum` | The sum of those rows, each times its weight, added in order |
    | `mean` | That over the sum of the weights, or zeros if it is 0 |
    | `sqrtn` | That over the root of the sum of the squared weights, or zeros if it is 0 |
    | `count` | For each id below `depth`, the sum of its weights |
    | `multi_hot` | For each id below `depth`, 1 if it occurs |

    The first three take no sparse values and no weights, and the first two no mapping.
    """,
    inputs=(Input("inputs", "T", "The inputs of each column in turn.", variadic=True),),
    outputs=(Output("output", "float32", "A row for each row of the batch."),),
    types={"T": ("float32", "int32", "int64", "string", "uint8")},
    attrs=(
        Attr("names", "strings", "What error messages call each column."),
        _choices("encoding", "What each column makes of a row"),
        _choices("layout", "How its values come"),
        _choices("mapping", "How they become ids"),
        _choices("weighting", "Whether there are weights, and which of them count"),
        _choices("negative_id", "What becomes of an id below 0"),
        _choices("large_id", "What becomes of an id past the matrix or the depth"),
        Attr("depths", "ints", "The width of a `count` or `multi_hot` column.", minimum=0),
        Attr("default_values", "ints", "For a table, LookupTableFind's `default_value`."),
        Attr("oov_buckets", "ints", "For a table, its `num_oov_buckets`.", minimum=0),
        _choices("fallback", "For a table, its `fallback`"),
        Attr(
            "combine",
            "string",
            "Lay the columns side by side, or add them, which needs equal widths.",
            default="concat",
            allowed=("concat", "add"),
        ),
    ),
    shapes=_shapes,
    equals="TensorFlow 2.22",
    tensorflow=False,
)
