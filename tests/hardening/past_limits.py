"""Input just past each limit. Usage: python -m tests.hardening.past_limits

Both backends must refuse it at once, and name the limit. It is a program, so that it can run under
a cap on memory that is far below what the input asks for.
"""

import mmap
import struct
import time
from dataclasses import replace

import numpy as np

import ortops
from benchmarks.sized import OPS, call, f32, i32, image
from ortops.cases import all_suites, strings
from ortops.cases.example._specs import Spec, parser_case
from ortops.cases.ocr._polygons import box, packed
from ortops.cases.running import build_model, run_python_ops
from ortops.cases.sampling import deformable_offsets
from ortops.schemas.declaration import SHARED_LIMITS
from tests.hardening.hostile import options, outcome

SECONDS = 3


def zeros(*shape, dtype=np.uint8):
    """Read-only, and so outside the cap."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE, mmap.PROT_READ)
    return np.frombuffer(pages, dtype).reshape(shape)


def named(op, name):
    return next(case for case in all_suites()[op].cases() if case.name == name)


def bmp_header(height, width):
    sizes = struct.pack("<IiiHH", 40, width, height, 1, 24)
    return strings(b"BM" + bytes(8) + struct.pack("<I", 54) + sizes + bytes(24))


def long_record(size):
    case = parser_case("long", OPS["ParseExampleV2"], [], [Spec("ids", "sparse")])
    return replace(case, inputs=[(zeros(size), np.array([0, size])), *case.inputs[1:]])


def repeated(polygon, count):
    data, _, sizes = packed(polygon)
    return data, np.zeros(count, i32), np.repeat(sizes, count)


def dilate(polygons, score):
    return call("BatchDilatePolys", *polygons, score, i32(0), i32(0), f32(0), f32(1))


def clip(polygons):
    return call("ResizeAndClipPolys", *polygons, f32(1), f32(1), i32(9), i32(9))


def deformable(stride):
    case = deformable_offsets.random_case("far", (1, 3, 3, 1))
    return replace(case, attrs={**case.attrs, "strides": (1, stride, 1, 1)})


WARP = {"interpolation": "bilinear", "border_type": "constant"}
#: Each takes the least value that is past the limit.
PAST = {
    "max_cache_slots": lambda n: call("LruCache", cache_size=n, dtype="int64"),
    "max_coordinate": lambda n: clip(packed(box(0, 0, n, 5))),
    "max_crop_bytes": lambda n: call(
        "OCRDetectionPostHandle", image(1000), *repeated(box(0, 0, 999, 999), n // 3_000_000 + 1)
    ),
    "max_deformable_setting": deformable,
    "max_edge_rows": lambda n: dilate(
        repeated(box(0, 0, 3, 2**16 - 1), n // 2**17 + 2), zeros(2**16, 4, dtype=f32)
    ),
    "max_format_width": lambda n: call("AsString", f32([1]), width=n),
    "max_image_frames": lambda _: named("DecodeImageV3", "gif_endless"),
    "max_image_pixels": lambda n: call("DecodeImageV3", bmp_header(n // 2**14 + 1, 2**14)),
    "max_indexed_elements": lambda n: call("RandomChoiceWithMask", zeros(n, dtype=bool), count=1),
    "max_jpeg_scans": lambda _: named("DecodeImageV3", "jpeg_scans"),
    "max_json_depth": lambda n: call(
        "DecodeJSONExample", strings('{"other":' + "[" * (n - 1) + "]" * (n - 1) + "}")
    ),
    "max_mask_pixels": lambda n: call("OCRFindContours", zeros(n // 2**14 + 1, 2**14)),
    "max_ngram_width": lambda _: named("StringNGrams", "too_wide"),
    "max_output_bytes": lambda n: call("SparseToDense", 0, [n], np.uint8(1), np.uint8(0)),
    "max_queued_batches": lambda n: call(
        "BatchEnqueue", zeros(n), np.uint32(0), batch_size=1, queue_depth=2 * n
    ),
    "max_rank": lambda n: call("Bucketize", np.zeros((1,) * n, f32), boundaries=(1.0,)),
    "max_record_bytes": long_record,
    "max_resize_side": lambda n: call("ResizeBilinear", image(1000)[None], i32([n, 1])),
    "max_resize_weights": lambda _: named("ScaleAndTranslate", "wide_kernel"),
    "max_sampled_side": lambda n: call("ResizeV2", image(1000), [n, 1], interpolation="nearest"),
    "max_string_bytes": lambda _: named("StringNGrams", "too_much_text"),
    "max_timeout_ms": lambda n: call("Dequeue", np.uint32(0), output_shape=(1,), timeout_ms=n),
    "max_vertices": lambda n: clip(repeated(np.zeros((2**16, 2), i32), n // 2**16 + 1)),
    "max_warped_pixels": lambda n: call(
        "WarpAffineV2", zeros(n // 2**16, 2**16, 1), np.eye(2, 3, dtype=f32), [1, 1], **WARP
    ),
}
LIMITS = {*SHARED_LIMITS, *(limit for op in OPS.values() for limit in op.limits)}


def run_kernel(case):
    built = build_model(case, "unknown")
    return ortops.InferenceSession(built.model, options()).run(None, built.feeds)


if __name__ == "__main__":
    for limit in sorted(LIMITS, key=lambda limit: limit.name):
        case = PAST[limit.name](limit.value + 1)
        # A Python op gets its records as `bytes`, so they are copied before it sees them.
        for run in (run_kernel, run_python_ops)[: 1 if limit.name == "max_record_bytes" else 2]:
            start = time.process_time()
            answer = outcome(lambda: run(case))  # noqa: B023
            seconds = time.process_time() - start
            if not isinstance(answer, Exception) or str(limit.value) not in str(answer):
                print(f"{limit.name}: {run.__name__} gave {repr(answer)[:300]}")
            elif seconds > SECONDS:
                print(f"{limit.name}: {run.__name__} took {seconds:.1f} s to refuse")
