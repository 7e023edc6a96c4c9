"""Runs the modules here that need a process of their own."""

import os
import subprocess
import sys
from pathlib import Path

from ortops.schemas import builtin_ops, family_of

ROOT = Path(__file__).parents[2]
FAMILIES = {
    family: [name for name, op in builtin_ops().items() if family_of(op) == family]
    for family in sorted(set(map(family_of, builtin_ops().values())))
}


def run_program(module, *arguments, megabytes=None, **variables):
    """What it prints. It must succeed, within `megabytes` of writable memory if that is given."""
    cap = ["prlimit", f"--data={megabytes << 20}"] if megabytes else []
    command = [*cap, sys.executable, "-m", f"tests.hardening.{module}", *arguments]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | variables
    done = subprocess.run(
        command, cwd=ROOT, env=environment, capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[:8000]
    return done.stdout
