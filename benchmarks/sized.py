"""A case of any size for every op. Its work is proportional to `n`, a multiple of 1000."""

import json
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ortops.cases import Case, Result, Step, strings
from ortops.cases.decoding._writers import photograph, with_pillow
from ortops.cases.example import _wire as wire
from ortops.cases.example._specs import Spec, parser_case
from ortops.cases.ocr._polygons import box, packed
from ortops.cases.records.split_tf_records import _framed
from ortops.cases.sampling import deformable_offsets
from ortops.schemas import builtin_ops
from ortops.schemas.features.encode_features import Column, attrs_of
from ortops.schemas.nodes import Array
from ortops.schemas.tables import write_table

OPS = builtin_ops()
i32, i64, f32 = np.int32, np.int64, np.float32


def call(name: str, *inputs: Any, before: Sequence[Step] = (), **attrs: Any) -> Case:
    arrays = [np.array(x) if isinstance(x, int | list) else x for x in inputs]
    return Case("sized", OPS[name], arrays, attrs, before=before)


def floats(*shape: int) -> Array:
    return np.random.default_rng(0).random(shape, f32)


def ids(count: int, below: int = 0) -> Array:
    return np.random.default_rng(1).integers(0, below or count, count)


def words(n: int) -> Array:
    return np.char.mod(b"W\xc3\xb6rd%d", ids(n // 10)).astype(object)


def documents(n: int) -> Array:
    """Many short rows, and one that is as long as they are together."""
    line = " Mixed текст, 漢字 and emoji 🙂 on one line. ".encode()
    return strings([line] * (n // 100) + [line * (n // 100)])


def splits(n: int) -> Array:
    return np.arange(0, n + 1, 10)


def sparse(n: int) -> tuple[Array, Array, Array]:
    return np.stack([np.arange(n) // 5 * 2, np.arange(n) % 5], 1), floats(n), i64([n // 2, 5])


def image(n: int, dtype: type = np.uint8) -> Array:
    return (floats(n // 200, 200, 3) * 255).astype(dtype)


def parser(name: str, n: int) -> Case:
    op, is_batched = OPS[name], "Single" not in name
    specs = [Spec("ids", "sparse"), Spec("words", "dense", "string", (2,), [b"", b""])]
    values = wire.ints(*range(100, 200))
    long = wire.field(3, wire.field(1, wire.varint(300) * n))
    record = wire.example(ids=values if is_batched else long, words=wire.texts(b"a", b"b"))
    if "Sequence" in name:
        specs.append(Spec("steps", "sparse", is_list=True))
        step = wire.steps(wire.ints(1, 2, 300))
        record += wire.feature_lists(steps=step * (10 if is_batched else n // 10))
    return parser_case("sized", op, [record] * (n // 100) if is_batched else record, specs)


def json_examples(name: str, n: int) -> Case:
    feature = {"ids": {"int64List": {"value": list(range(100))}}}
    return call(name, strings([json.dumps({"features": {"feature": feature}})] * (n // 100)))


def encoded(n: int, file_format: str) -> bytes:
    tile = photograph(np.random.default_rng(0), 5, 200)
    pixels = np.tile(tile, (n // 1000, 1, 1)) + (image(n) >> 5)
    return with_pillow(pixels, file_format, compress_level=1)


def encoded_features(name: str, n: int) -> Case:
    keys = np.unique(words(n))
    table = write_table(keys, np.arange(len(keys)))
    indices, _, shape = sparse(n // 10)
    columns = [Column("words", "mean", "sparse", "table"), Column("number", "copy")]
    inputs = words(n), indices, shape, table, floats(len(keys), 8), floats(shape[0])
    return call(name, *inputs, **attrs_of(columns))


def page(n: int) -> tuple[Array, list[Array]]:
    """Lines of text as a mask, and as polygons."""
    tops = range(0, n // 200 - 9, 10)
    mask = np.zeros((n // 200, 200), np.uint8)
    for top in tops:
        mask[top + 2 : top + 8, 10:190] = 1
    return mask, packed(*(box(10, top + 2, 189, top + 7) for top in tops))


def lines(n: int) -> tuple[Array, Array, Array]:
    count = n // 1000
    return image(n).ravel(), i32(np.arange(count) * 3000), i32([[10, 100, 3]] * count)


def cache(name: str, n: int, *inputs: Any, **attrs: Any) -> Case:
    steps = [Step(OPS["LruCache"], (), {"cache_size": n, "dtype": "int64"})]
    steps += [Step(OPS["CacheAdd"], [Result(0), np.arange(n)])] * (name != "CacheAdd")
    return call(name, Result(0), *inputs, before=steps, **attrs)


def dequeue(name: str, n: int) -> Case:
    enqueue = Step(OPS["BatchEnqueue"], [floats(n), np.uint32(0)], {"batch_size": n})
    return call(name, np.uint32(0), before=[enqueue], output_type="float32", output_shape=(n,))


def non_zero_shape(name: str, n: int) -> Case:
    listing = Step(OPS["NonZeroWithValue"], [floats(n // 100, 100).round()])
    return call(name, Result(0, 0), Result(0, 1), Result(0, 2), before=[listing])


def deformable(name: str, n: int) -> Case:
    case = deformable_offsets.random_case("sized", (1, n // 500, 50, 8))
    return deformable_offsets.gradient_of(case) if "Grad" in name else case


def segments(name: str, n: int) -> Case:
    inputs = [floats(n // 10, 8)]
    inputs += [ids(n // 10)] * name.startswith("Sparse")
    inputs.append(ids(n // 10, n // 50) if "Unsorted" in name else np.arange(n // 10) // 5)
    return call(name, *inputs, *[n // 50] * ("Unsorted" in name or "Num" in name))


def resize(name: str, n: int) -> Case:
    scaling = [f32([0.7, 1.3]), f32([0, 0])] * (name == "ScaleAndTranslate")
    return call(name, image(n)[None], i32([n // 300, 260]), *scaling)


def servers() -> Array:
    return np.array([[s, s << 40, 320 << 24] for s in range(8)], np.uint64)


SEGMENT_REDUCTION = re.compile("Segment(Max|Mean|Min|Prod|SqrtN|Sum)")
UTF8 = {"input_encoding": "UTF-8"}
NGRAMS = {"separator": b" ", "ngram_widths": (1, 3), "left_pad": b"<", "right_pad": b">"}
NGRAMS |= {"pad_width": -1, "preserve_short_sequences": False}

#: Each takes an op's name and `n`.
MAKERS = {
    "Assert": lambda op, n: call(op, np.ones(n, bool)),
    "DecodeAndResizeImages": lambda op, n: call(
        op, strings([encoded(10_000, "JPEG")] * (n // 10_000 + 1)), i32([32, 32])
    ),
    "DecodeImageV3": lambda op, n: call(op, strings(encoded(n, "PNG"))),
    "EmbeddingLocalIndex EmbeddingRankId": lambda op, n: call(op, servers(), ids(n)),
    "DecodeJSONExample": json_examples,
    "ParseExample ParseExampleV2 ParseSingleExample": parser,
    "ParseSequenceExample ParseSequenceExampleV2 ParseSingleSequenceExample": parser,
    "AsString": lambda op, n: call(op, floats(n // 10)),
    "Bucketize": lambda op, n: call(op, floats(n), boundaries=(0.1, 0.5, 0.7)),
    "DecodePaddedRaw": lambda op, n: call(op, words(n), i32(16), out_type="int32"),
    "DecodeRaw": lambda op, n: call(op, strings([bytes(100)] * (n // 100)), out_type="float32"),
    "EncodeFeatures": encoded_features,
    "LowerBound UpperBound": lambda op, n: call(op, np.sort(floats(1, 1000)), floats(1, n)),
    "SparseCross": lambda op, n: call(
        op, words(n).reshape(-1, 2), ids(n // 10).reshape(-1, 2), N=0, out_type="int64"
    ),
    "StringToHashBucket StringToHashBucketFast": lambda op, n: call(op, words(n), num_buckets=99),
    "StringToHashBucketStrong": lambda op, n: call(op, words(n), num_buckets=99, key=(1, 2)),
    "Unique UniqueWithCounts": lambda op, n: call(op, ids(n) << 32),
    "NonZeroWithValue": lambda op, n: call(op, floats(n // 100, 100).round()),
    "NonZeroWithValueShape NonZeroWithValueShapeV2": non_zero_shape,
    "RandomChoiceWithMask": lambda op, n: call(op, floats(n) < 0.5, count=n // 10, seed=1),
    "ScatterElements ScatterElementsV2": lambda op, n: call(
        op, floats(n // 100, 100), ids(n, 100).reshape(-1, 100), floats(n // 100, 100), axis=1
    ),
    "LookupTableFind": lambda op, n: call(
        op, ids(n), write_table(np.arange(n // 10), np.arange(n // 10))
    ),
    "BatchDilatePolys": lambda op, n: call(
        op, *page(n)[1], f32(page(n)[0]), i32(1), i32(1), f32(0.5), f32(1.5)
    ),
    "OCRDetectionPostHandle": lambda op, n: call(op, image(n), *page(n)[1]),
    "OCRDetectionPreHandle": lambda op, n: call(op, image(n)),
    "OCRFindContours": lambda op, n: call(op, np.uint8(floats(n // 200, 200) < 0.3)),
    "OCRIdentifyPreHandle": lambda op, n: call(op, *lines(n), size=(16, 64)),
    "OCRRecognitionPreHandle": lambda op, n: call(
        op, *lines(n), i32(ids(n // 1000, 3)), floats(n // 1000), piece_height=16, piece_width=64
    ),
    "ResizeAndClipPolys": lambda op, n: call(
        op, *page(n)[1], f32(1.5), f32(1.5), i32(n // 100), i32(200)
    ),
    "PackStrings UnpackStrings StringLength StringStrip": lambda op, n: call(op, words(n)),
    "RaggedGather": lambda op, n: call(
        op, floats(n), ids(n // 10), splits(n), OUTPUT_RAGGED_RANK=1
    ),
    "RaggedRange": lambda op, n: call(op, 0, ids(n // 10, 20), 1),
    "RaggedTensorToSparse": lambda op, n: call(op, floats(n), splits(n)),
    "RaggedTensorToTensor": lambda op, n: call(
        op, -1, floats(n), f32(0), splits(n), row_partition_types=(b"ROW_SPLITS",)
    ),
    "RepeatRows": lambda op, n: call(op, floats(n), ids(n, 3)),
    "RowSplitsToSegmentIds": lambda op, n: call(op, splits(n)),
    "SegmentIdsToRowSplits": lambda op, n: call(op, np.arange(n) // 10, n // 10),
    "SplitTFRecords": lambda op, n: call(
        op, np.frombuffer(_framed([bytes(90)]) * (n // 100), np.uint8), 0, 0
    ),
    "MaskedRNN": lambda op, n: call(
        op,
        floats(20, n // 1000, 8),
        floats(20, n // 1000) < 0.9,
        *(floats(rows, 64) - 0.5 for rows in (8, 16, 2)),
        cell="LSTM",
        sequence="held",
    ),
    "ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ScaleAndTranslate": resize,
    "DeformableOffsets DeformableOffsetsGrad": deformable,
    "DenseImageWarp": lambda op, n: call(op, image(n, f32)[None], floats(1, n // 200, 200, 2)),
    "DenseImageWarpGrad": lambda op, n: call(
        op, *[image(n, f32)[None]] * 2, floats(1, n // 200, 200, 2)
    ),
    "ResizeV2": lambda op, n: call(op, image(n), [n // 300, 260], interpolation="area"),
    "WarpAffineV2": lambda op, n: call(
        op,
        image(n),
        f32([[0.9, 0, 5], [0.1, 1, 0]]),
        [n // 200, 200],
        interpolation="bilinear",
        border_type="constant",
    ),
    "Bincount DenseBincount": lambda op, n: call(op, i32(ids(n, 1000)), i32(1000), floats(n)),
    "RaggedBincount": lambda op, n: call(op, splits(n), ids(n, 10), 10, floats(n)),
    "SparseBincount": lambda op, n: call(op, sparse(n)[0], ids(n, 4), sparse(n)[2], 4, floats(n)),
    " ".join(filter(SEGMENT_REDUCTION.search, OPS)): segments,
    "SparseConcat": lambda op, n: call(
        op, *(part for part in sparse(n) for _ in range(2)), concat_dim=1, T="float32"
    ),
    "SparseFillEmptyRows": lambda op, n: call(op, *sparse(n), f32(0)),
    "SparseReorder": lambda op, n: call(op, sparse(n)[0][ids(n).argsort()], *sparse(n)[1:]),
    "SparseReshape": lambda op, n: call(op, *sparse(n)[::2], [-1, 2]),
    "SparseSlice": lambda op, n: call(op, *sparse(n), [1, 1], [n, 3]),
    "SparseTensorDenseMatMul": lambda op, n: call(op, *sparse(n), floats(5, 4)),
    "SparseToDense": lambda op, n: call(op, *sparse(n)[::2], floats(n), f32(0)),
    "BatchEnqueue": lambda op, n: call(
        op, floats(n), np.uint32(0), batch_size=1000, queue_depth=2**20
    ),
    "CacheAdd": lambda op, n: cache(op, n, ids(n, 10 * n)),
    "CacheAllIndexToLocal": lambda op, n: cache(op, n, dtype="int64"),
    "CacheRemoteIndexToLocal": lambda op, n: cache(op, n, ids(n)),
    "Dequeue": dequeue,
    "LruCache": lambda op, n: call(op, cache_size=n, dtype="int64"),
    "ReduceJoin": lambda op, n: call(op, words(n), i32(0), separator=b" "),
    "StaticRegexFullMatch": lambda op, n: call(op, documents(n), pattern=rb"(.*\s)*x"),
    "StaticRegexReplace": lambda op, n: call(op, documents(n), pattern=rb"[,.]", rewrite=rb" \0"),
    "StringJoin": lambda op, n: call(op, words(n), words(n)),
    "StringLower": lambda op, n: call(op, documents(n), encoding="utf-8"),
    "StringNGrams": lambda op, n: call(op, words(n), splits(n // 10), **NGRAMS),
    "StringSplit StringSplitV2": lambda op, n: call(op, documents(n), strings(" ")),
    "UnicodeDecode UnicodeDecodeWithOffsets": lambda op, n: call(op, documents(n), **UTF8),
    "UnicodeEncode": lambda op, n: call(
        op, i32(ids(n, 0x3000)), splits(n), output_encoding="UTF-8"
    ),
    "UnicodeScriptTokenizeStrings": lambda op, n: call(op, documents(n)),
    "UnicodeScriptTokenizeWithOffsets": lambda op, n: call(op, i32(ids(n, 0x3000)), splits(n)),
    "UnsortedSegmentJoin": lambda op, n: call(op, words(n), ids(n // 10, 3), 3),
}
SIZED = {name: partial(maker, name) for names, maker in MAKERS.items() for name in names.split()}
