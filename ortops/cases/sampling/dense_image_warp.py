from dataclasses import replace
from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite
from ortops.cases.oracles import TENSORFLOW
from ortops.schemas.nodes import Array
from ortops.schemas.sampling.dense_image_warp import DENSE_IMAGE_WARP, DENSE_IMAGE_WARP_GRAD

from . import _formulas
from ._images import CHANNELS, HUGE, REALS

_RAMP = np.array([[0, 10], [20, 50]], np.float32).reshape(1, 2, 2, 1)


def _in_tensorflow(image: Array, flow: Array) -> Array:
    return _formulas.in_float32(_formulas.dense_warp, [image, flow])[0].astype(image.dtype)


def _flow(*pairs: tuple[float, float]) -> Array:
    return np.array(pairs, np.float32).reshape(1, 2, 2, 2)


def random_case(
    name: str,
    shape: tuple[int, ...],
    types: Any = ("float32",) * 2,
    reach: float = 3,
    seed: Any = 0,
) -> Case:
    rng = np.random.default_rng(seed)
    flow = rng.normal(0, reach, (*shape[:3], 2))
    flow = np.where(rng.random(flow.shape) < 0.2, np.rint(flow), flow)
    return Case(
        name, DENSE_IMAGE_WARP, [rng.uniform(-1, 1, shape).astype(types[0]), flow.astype(types[1])]
    )


def _shared_cases() -> list[Case]:
    def case(name: str, image: Array, flow: Array, error: str | None = None) -> Case:
        return Case(name, DENSE_IMAGE_WARP, [image, flow], error=error)

    image, flow = random_case("", (1, 6, 7, 3)).inputs
    long = np.zeros((0, 2**24 + 1, 2, 2), np.float32)
    large = np.zeros((0, 2**16, 2**16, 2), np.float32)
    return [
        *(
            random_case(f"{t}_by_{s}_{channels}_channels", (2, 13, 23, channels), (t, s))
            for t in REALS
            for s in REALS
            for channels in ((1, 3, 4, 38) if t == s else (2,))
        ),
        random_case("narrower_than_a_vector", (3, 150, 2, 1)),
        random_case("float16_past_2048", (1, 2, 2100, 1), ("float16",) * 2, reach=0.3),
        random_case("no_images", (0, 2, 2, 3)),
        random_case("no_channels", (1, 2, 2, 0)),
        case("zero_flow", image, 0 * flow),
        case("huge_flow", image, np.resize(HUGE, flow.shape)),
        case(
            "one_row", image[:, :1], flow[:, :1], "at least 2 high and 2 wide, got the shape [1, 1"
        ),
        case("one_column", image[:, :, :1], flow[:, :, :1], "at least 2 high and 2 wide"),
        case("no_batch_axis", image[0], flow, "must have rank 4, got 3"),
        case(
            "smaller_flow",
            image,
            flow[:, 1:],
            "flow must have the shape [1, 6, 7, 2], got [1, 5, 7, 2]",
        ),
        case(
            "flow_of_three", image, image, "flow must have the shape [1, 6, 7, 2], got [1, 6, 7, 3]"
        ),
        case("long_side", long, long, "is above the limit of 16777216 a side"),
        case("too_many_pixels", large, large, "is above the limit of 2147483647 pixels"),
    ]


_MOVES = _flow((-0.5, -0.5), (0, 1), (0.25, 0), (-9, -9))
_NANS = _flow((np.nan, -0.5), (-0.5, np.nan), (np.nan, np.nan), (0.5, 0.5))
_NO_NAN = "TensorFlow makes an index of NaN"


def _warp_cases() -> list[Case]:
    def case(name: str, flow: Array, y: list[float], differs: str | None = None) -> Case:
        outputs = [np.array(y, np.float32).reshape(_RAMP.shape)]
        return Case(name, DENSE_IMAGE_WARP, [_RAMP, flow], outputs=outputs, differs=differs)

    return [
        case("two_by_two", _MOVES, [20, 0, 15, 50]),
        case("nan_flow", _NANS, [np.nan, np.nan, np.nan, 20], _NO_NAN),
        *_shared_cases(),
    ]


def gradient_of(case: Case) -> Case:
    image = case.inputs[0]
    grad = np.random.default_rng(1).uniform(-1, 1, image.shape).astype(image.dtype)
    tolerance = _formulas.summation_tolerance(*case.inputs)
    return replace(case, op=DENSE_IMAGE_WARP_GRAD, inputs=[grad, *case.inputs], tolerance=tolerance)


def _gradient_cases() -> list[Case]:
    op, ones = DENSE_IMAGE_WARP_GRAD, np.ones_like(_RAMP)
    from_nans = [ones / 4, _flow((0, np.nan), (np.nan, 0), (0, 0), (-30, -20))]
    return [
        Case("two_by_two", op, [ones, _RAMP, _MOVES]),
        Case("nan_flow", op, [ones, _RAMP, _NANS], outputs=from_nans, differs=_NO_NAN),
        Case(
            "other_grad",
            op,
            [_MOVES, _RAMP, _MOVES],
            error="grad must have the shape [1, 2, 2, 1], got [1, 2, 2, 2]",
        ),
        *map(gradient_of, _shared_cases()),
    ]


def _draw(rng: np.random.Generator) -> Case:
    shape = (*rng.integers([1, 2, 2], [4, 40, 40]).tolist(), int(rng.choice(CHANNELS)))
    return random_case("random", shape, rng.choice(REALS, 2), rng.choice([0.5, 3, 10]), rng)


WARP = Suite(DENSE_IMAGE_WARP, Oracle(TENSORFLOW, _in_tensorflow), _warp_cases, _draw)
GRADIENT = Suite(
    DENSE_IMAGE_WARP_GRAD,
    Oracle(_formulas.AUTODIFF, _formulas.differentiated(_formulas.dense_warp)),
    _gradient_cases,
    lambda rng: gradient_of(_draw(rng)),
)
