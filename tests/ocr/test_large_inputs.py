"""Inputs large enough for threads, and on which a quadratic algorithm would not finish."""

import numpy as np
import onnxruntime
import pytest

import ortops
from ortops.cases import Case, Result, Step
from ortops.cases.ocr._images import noise
from ortops.cases.ocr._polygons import box, confirmed_rectangle, opencv_hull, packed, unpacked
from ortops.cases.ocr.contours import checkerboard, rings, spiral
from ortops.cases.running import assert_same, build_model, run_model, run_oracle, run_python_ops
from ortops.schemas.ocr.contours import OCR_FIND_CONTOURS
from ortops.schemas.ocr.detection import OCR_DETECTION_POST_HANDLE
from ortops.schemas.ocr.polygons import BATCH_DILATE_POLYS
from ortops.schemas.ocr.recognition import OCR_RECOGNITION_PRE_HANDLE

MASKS = {
    "checkerboard": lambda: checkerboard(1920),
    "spiral": lambda: spiral(1920),
    "rings": lambda: rings(1920),
    "diagonals": lambda: (np.add.outer(np.arange(1920), np.arange(1920)) % 5 < 2).astype(np.uint8),
    "specks": lambda: (noise(700, 700) < 40).astype(np.uint8),
}
FIRST_THREE = [Result(0, 0), Result(0, 1), Result(0, 2)]


@pytest.mark.parametrize("name", MASKS)
def test_contours_and_their_hulls_equal_opencv(name):
    mask = MASKS[name]()
    # OpenCV would take minutes over so many holes.
    if name != "checkerboard":
        find = Case(name, OCR_FIND_CONTOURS, [mask])
        assert_same(run_model(build_model(find)), run_oracle(find))
    contours = unpacked(*run_model(build_model(Case(name, OCR_FIND_CONTOURS, [mask]))))
    assert name not in ("checkerboard", "spiral") or len(contours) == 1

    keep_all = np.int32(0), np.int32(0), np.float32(1), np.float32(0)
    inputs = [*packed(*contours), np.ones(mask.shape, np.float32), *keep_all]
    hulls = [hull for contour in contours if len(hull := opencv_hull(contour)) >= 3]
    assert_same(run_model(build_model(Case(name, BATCH_DILATE_POLYS, inputs))), packed(*hulls))


def test_rectangle_of_a_hull_with_many_vertices():
    angles = np.linspace(0, 2 * np.pi, 5000)
    ellipse = np.stack([1500 * np.cos(angles), 300 * np.sin(angles)], axis=1) @ [[4, 1], [-1, 4]]
    polygon = np.rint(ellipse / 4).astype(np.int32)
    case = Case("ellipse", OCR_DETECTION_POST_HANDLE, [noise(2, 2, 3), *packed(polygon)])
    corners = run_model(build_model(case))[3]
    np.testing.assert_array_equal(corners, [confirmed_rectangle(polygon).corners])


@pytest.mark.parametrize("threads", [1, 3])
def test_many_lines_on_any_number_of_threads(threads):
    rng = np.random.default_rng(0)
    shapes = rng.integers(-3, 4, (40, 4, 2)) * (np.arange(40) % 2)[:, None, None]
    boxes = rng.integers(0, 400, (40, 1, 2)) + np.array(box(0, 0, 300, 20)) + shapes
    crop = Step(OCR_DETECTION_POST_HANDLE, [noise(400, 600, 3), *packed(*boxes)])
    inputs = [*FIRST_THREE, rng.integers(0, 3, 40, np.int32), np.ones(40, np.float32)]
    case = Case("lines", OCR_RECOGNITION_PRE_HANDLE, inputs, {"piece_overlap": 64}, before=[crop])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    built = build_model(case)
    results = ortops.InferenceSession(built.model, options).run(None, built.feeds)
    assert_same(results, run_python_ops(case))
