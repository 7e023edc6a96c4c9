"""Wrong ranks, types, sizes, attributes and `value_info`, for every op and on both backends."""

import os

import pytest

from tests.hardening.programs import FAMILIES, run_program

COUNT = os.environ.get("ORTOPS_HOSTILE_CASES", "60")


@pytest.mark.parametrize("family", FAMILIES)
def test_hostile_arguments(family):
    assert not run_program("hostile", COUNT, *FAMILIES[family], megabytes=1500)
