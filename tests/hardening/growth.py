"""Runs ops at two sizes, ten times apart, and prints how their time and memory grow, as JSON.

Usage: python -m tests.hardening.growth SIZE OP... It is a program, to have its memory to itself.
"""

import ctypes
import json
import re
import sys
import time
from pathlib import Path

import ortops
from benchmarks.sized import SIZED
from ortops.cases.running import build_model
from tests.hardening.hostile import options


def memory(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def cost(case):
    """The least processor time of a run, which other processes do not add to, and peak memory."""
    built = build_model(case, "unknown", packed=True)
    ctypes.CDLL(None).malloc_trim(0)  # Otherwise the run reuses what making the case took.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, seconds = memory("VmRSS"), []
    for _ in range(3):
        session = ortops.InferenceSession(built.model, options())
        start = time.thread_time()
        session.run(None, built.feeds)
        seconds.append(time.thread_time() - start)
        del session
    return min(seconds), memory("VmHWM") - before


if __name__ == "__main__":
    size, names = int(sys.argv[1]), sys.argv[2:]
    print(json.dumps({name: [cost(SIZED[name](n)) for n in (size, 10 * size)] for name in names}))
