"""On each instruction set the kernels give the same bits, and read nothing outside their inputs."""

import ctypes
import mmap

import numpy as np
import pytest

import ortops
from ortops.cases import all_suites
from ortops.cases.running import assert_same, build_model
from ortops.schemas import family_of
from tests.conformance.test_simd_targets import TARGETS, support_only

SUITES = {name: suite for name, suite in all_suites().items() if family_of(suite.op) == "sampling"}
_protect = ctypes.CDLL(None).mprotect
_protect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def fenced(array, at_end):
    """A copy that starts or ends at a page which cannot be read."""
    page = mmap.PAGESIZE
    size = -(-array.nbytes // page) * page
    memory = np.frombuffer(mmap.mmap(-1, size + 2 * page), np.uint8)
    for fence in (0, page + size):
        assert _protect(memory.ctypes.data + fence, page, 0) == 0
    start = page + (size - array.nbytes) * at_end
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


@pytest.mark.parametrize("suite", SUITES.values(), ids=SUITES)
def test_same_bits_and_no_stray_reads(suite):
    drawn = [suite.draw(np.random.default_rng(seed)) for seed in range(40)]
    named = [case for case in suite.cases() if not case.error]
    # A draw of the deformable ops may have a kernel that does not fit, and then has no offsets.
    for case in named + [case for case in drawn if all(np.size(x) for x in case.inputs)]:
        built = build_model(case)
        session = ortops.InferenceSession(built.model)
        expected = session.run(None, built.feeds)
        try:
            for at_end in (False, True):
                feeds = {name: fenced(array, at_end) for name, array in built.feeds.items()}
                for bit in TARGETS:
                    support_only(1 << bit)
                    assert_same(session.run(None, feeds), expected)
        finally:
            support_only(0)
