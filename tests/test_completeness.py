"""No op lacks one of its parts, and what is generated is current."""

import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import pages
from ortops.cases import all_suites
from ortops.python_ops import implementation_of
from ortops.schemas import builtin_ops
from ortops.schemas.registry import stem_of

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("op", builtin_ops().values(), ids=builtin_ops())
def test_op_has_all_its_parts(op):
    assert callable(implementation_of(op))
    assert f"{op.name}::Load(" in (ROOT / f"cpp/ops/{stem_of(op)}.cc").read_text()
    assert (ROOT / f"ortops/cases/{stem_of(op)}.py").exists()
    cases = all_suites()[op.name].cases()
    assert len({case.name for case in cases}) == len(cases)
    assert any(not case.error and not case.differs for case in cases)


def test_generated_pages_are_current():
    stale = [
        name for name, text in pages().items() if not name.exists() or name.read_text() != text
    ]
    assert not stale, "run: python -m docs.generate"
    assert set((ROOT / "docs/ops").iterdir()) <= set(pages())


def test_declarations_need_only_the_standard_library(tmp_path):
    command = [sys.executable, "-S", "-B", "-m", "schemas.cpp_glue", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    assert (tmp_path / "registry.cc").exists()
