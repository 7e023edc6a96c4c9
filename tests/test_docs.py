"""The code in the README and the manual runs, and their links lead somewhere.

A page's `python` and `sh` blocks run in order, in a folder that holds what `scripts/quickstart`
makes. Its Python blocks share their names. A block that cannot run there has
`<!-- not run: the reason -->` on the line before it.
"""

import operator
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run: [^\n]+ -->\n)?```(\w*)\n(.*?)^```$", re.M | re.S)
SHELLS = ("sh", "bash")

name_of = operator.attrgetter("name")


def as_program(text):
    """One Python program for a page, in which each block keeps its line numbers."""
    lines = [""] * text.count("\n")
    for block in BLOCK.finditer(text):
        excused, language, code = block.groups()
        start = text.count("\n", 0, block.start(3))
        if language == "python" and not excused:
            lines[start : start + code.count("\n")] = code.splitlines()
        elif language in SHELLS and not excused:
            command = ["bash", "-euo", "pipefail", "-c", code]
            lines[start] = f"__import__('subprocess').run({command!r}, check=True)"
    return "\n".join(lines)


# That page's blocks are files, which test_adding_an_op.py runs.
@pytest.mark.parametrize("page", [p for p in PAGES if p.stem != "adding-an-op"], ids=name_of)
def test_code_runs(page, quickstart, tmp_path):
    for folder in (tmp_path, tmp_path / "build/quickstart"):
        shutil.copytree(quickstart, folder, dirs_exist_ok=True)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    commands = tmp_path / ".bin"
    commands.mkdir()
    for name, arguments in (("python", ""), ("ortops", "-m ortops")):
        (commands / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n')
        (commands / name).chmod(0o755)
    # TensorFlow reads a function's source when it traces it, so the program must be a file.
    (program := tmp_path / f"{page.stem}_page.py").write_text(as_program(page.read_text()))
    variables = os.environ | {"PATH": f"{commands}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([sys.executable, program], cwd=tmp_path, env=variables, check=True)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert not [target for target in targets if not (page.parent / target).exists()]
