"""The two gradient ops against finite differences of their forward ops."""

from dataclasses import replace

import numpy as np
import pytest

import ortops
from ortops.cases import Case
from ortops.cases.running import build_model, run_model
from ortops.cases.sampling.deformable_offsets import random_case
from ortops.schemas.sampling.deformable_offsets import DEFORMABLE_OFFSETS_GRAD
from ortops.schemas.sampling.dense_image_warp import DENSE_IMAGE_WARP, DENSE_IMAGE_WARP_GRAD

#: Between whole pixels both ops are linear in any one value, so a long step is exact.
STEP = 1 / 8


def between_pixels(moves, rng):
    return (np.floor(moves) + rng.uniform(2 * STEP, 1 - 2 * STEP, moves.shape)).astype(np.float32)


def finite_differences(case, grad):
    built = build_model(case)
    session = ortops.InferenceSession(built.model)

    def loss(name, index, step):
        moved = built.feeds[name].copy()
        moved[index] += step
        (y,) = session.run(None, built.feeds | {name: moved})
        return (y.astype(np.float64) * grad).sum()

    for name, array in built.feeds.items():
        rises = [loss(name, i, STEP) - loss(name, i, -STEP) for i in np.ndindex(array.shape)]
        yield np.reshape(rises, array.shape) / (2 * STEP)


def assert_gradients(case, gradient_op, backend):
    (y,) = run_model(build_model(case))
    grad = np.random.default_rng(2).uniform(-1, 1, y.shape).astype(np.float32)
    backward = build_model(replace(case, op=gradient_op, inputs=[grad, *case.inputs]))
    pairs = zip(run_model(backward, backend), finite_differences(case, grad), strict=True)
    for gradient, expected in pairs:
        assert np.count_nonzero(expected) > expected.size / 4
        np.testing.assert_allclose(gradient, expected, atol=2e-5)


@pytest.mark.parametrize("backend", ["native", "python"])
@pytest.mark.parametrize("channels", [1, 3, 4, 21])
def test_dense_warp(channels, backend):
    rng = np.random.default_rng(channels)
    image = rng.uniform(-1, 1, (2, 4, 5, channels)).astype(np.float32)
    flow = between_pixels(rng.normal(0, 1.5, (2, 4, 5, 2)), rng)
    assert_gradients(Case("warp", DENSE_IMAGE_WARP, [image, flow]), DENSE_IMAGE_WARP_GRAD, backend)


@pytest.mark.parametrize("backend", ["native", "python"])
@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
@pytest.mark.parametrize(("channels", "groups"), [(1, 1), (6, 2), (21, 1)])
def test_deformable_offsets(channels, groups, layout, backend):
    settings = {"ksize": (2, 3), "strides": (1, 2), "dilations": (2, 1), "pads": (1, 0, 0, 1)}
    case = random_case("sampling", (1, 4, 5, channels), layout, groups=groups, reach=1, **settings)
    x, offsets = case.inputs
    case = replace(case, inputs=[x, between_pixels(offsets, np.random.default_rng(0))])
    assert_gradients(case, DEFORMABLE_OFFSETS_GRAD, backend)
