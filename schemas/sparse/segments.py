from .. import INDICES, Call, Dim, Input, Op, Output, Shape
from ._sizes import stated_size

_FLOATS = ("float32", "float64")
_NUM_SEGMENTS = Input("num_segments", "Tnumsegments", "The number of segments.", rank=0)
_SORTED_IDS = Input(
    "segment_ids", "Tindices", "The segment of each row. They never decrease.", rank=1
)
_OUTPUT = Output("output", "T", "One row for each segment.")


def _shapes(call: Call) -> list[Shape]:
    data, ids = call["data"].shape, call["segment_ids"].shape
    count: Dim = stated_size(call["num_segments"]) if "num_segments" in call.inputs else None
    return [None if data is None or ids is None else (count, *data[len(ids) :])]


def _declare(name: str, doc: str, dtypes: tuple[str, ...], *inputs: Input) -> Op:
    return Op(
        name=name,
        doc=doc,
        inputs=(Input("data", "T", "The rows."), *inputs),
        outputs=(_OUTPUT,),
        types={"T": dtypes, **{argument.type: INDICES for argument in inputs}},
        shapes=_shapes,
        equals="TensorFlow 2.22",
    )


def _sorted(reduction: str, result: str, empty: str = "0") -> Op:
    doc = f"""The {result} of each run of rows with the same segment id.

    The last id is that of the last segment. An empty segment gives {empty}.
    """
    return _declare(f"Segment{reduction}", doc, (*_FLOATS, *INDICES), _SORTED_IDS)


def _unsorted(reduction: str, result: str, empty: str) -> Op:
    doc = f"""The {result} of the rows with each segment id, which come in any order.

    A row with a negative id is left out. An empty segment gives {empty}.
    """
    ids = Input("segment_ids", "Tindices", "The segment of each row. `data` starts with its shape.")
    return _declare(f"UnsortedSegment{reduction}", doc, (*_FLOATS, *INDICES), ids, _NUM_SEGMENTS)


def _sparse(reduction: str, result: str, *count: Input) -> Op:
    doc = f"""Picks rows, and gives for each segment {result}.

    An empty segment gives 0. Rows are added in order; TensorFlow adds them in groups, which can
    round differently.
    """
    picks = Input("indices", "Tidx", "The rows to pick, one for each segment id.", rank=1)
    name = f"SparseSegment{reduction}" + "WithNumSegments" * len(count)
    return _declare(name, doc, _FLOATS, picks, _SORTED_IDS, *count)


_ROOT = "their sum over the square root of their number"

SEGMENT_SUM = _sorted("Sum", "sum")
SEGMENT_MEAN = _sorted("Mean", "mean")
SEGMENT_PROD = _sorted("Prod", "product", "1")
SEGMENT_MAX = _sorted("Max", "maximum")
SEGMENT_MIN = _sorted("Min", "minimum")
UNSORTED_SEGMENT_SUM = _unsorted("Sum", "sum", "0")
UNSORTED_SEGMENT_PROD = _unsorted("Prod", "product", "1")
UNSORTED_SEGMENT_MAX = _unsorted("Max", "maximum", "the type's lowest finite value")
UNSORTED_SEGMENT_MIN = _unsorted("Min", "minimum", "the type's highest finite value")
SPARSE_SEGMENT_SUM = _sparse("Sum", "their sum")
SPARSE_SEGMENT_MEAN = _sparse("Mean", "their mean")
SPARSE_SEGMENT_SQRT_N = _sparse("SqrtN", _ROOT)
COUNTED_SPARSE_SEGMENT_SUM = _sparse("Sum", "their sum", _NUM_SEGMENTS)
COUNTED_SPARSE_SEGMENT_MEAN = _sparse("Mean", "their mean", _NUM_SEGMENTS)
COUNTED_SPARSE_SEGMENT_SQRT_N = _sparse("SqrtN", _ROOT, _NUM_SEGMENTS)
